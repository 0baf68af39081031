package root2h5_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
)

func createError[T any]() error {
	w, err := root2h5.CreateImage[T](new([]byte))
	if err == nil {
		w.Discard()
	}
	return err
}

func TestTagsHaveNoOptions(t *testing.T) {
	type weighted struct {
		W float32 `root2h5:"w,omitempty"`
	}
	for _, err := range []error{
		createError[weighted](),
		createError[struct{ Jets []weighted }](),
		createError[struct {
			W float32 `root2h5:",string"`
		}](),
		createError[struct {
			W float32 `groot:"w,omitzero"`
		}](),
	} {
		require.ErrorContains(t, err, "the only option is")
	}
	assert.NoError(t, createError[struct {
		A float32 `root2h5:"eta,phi" json:"a,omitempty"`
		B float32 `root2h5:"map<int,string>"`
	}]())
}

func TestOpenKnowsAROOTFile(t *testing.T) {
	_, err := root2h5.Open("testdata/nano.root")
	require.ErrorContains(t, err, "nano.root: it is a ROOT file, not HDF5; open it with package rootio")
}

// The file has the trees Events, Runs and Events, as the library once let a program write them.
func TestOpenDoesNotTakeOneTreeForSeveral(t *testing.T) {
	const name = "testdata/two_trees_of_one_name.h5"
	_, err := root2h5.Open(name)
	require.ErrorContains(t, err, `several trees "Events"; the option Tree chooses among ["Events~1" "Runs" "Events~2"]`)
	for tree, entries := range map[string]int64{"Events~1": 1, "Runs": 1, "Events~2": 2} {
		f, err := root2h5.Open(name, root2h5.Tree(tree))
		require.NoError(t, err)
		assert.Equal(t, entries, f.Schema().Entries)
		require.NoError(t, f.Close())
	}
}
