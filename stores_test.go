package root2h5_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5"
	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/layout"
)

func TestATreeCannotBeAddedTwice(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "x.h5"))
	require.NoError(t, err)
	defer file.Close()
	directory, err := npy.Create(filepath.Join(t.TempDir(), "x.npy"), npy.Options{})
	require.NoError(t, err)
	defer directory.Discard()

	type event struct{ X int32 }
	for _, store := range []events.StoreWriter{layout.NewWriter(file, layout.Options{}), directory} {
		for _, name := range []string{"Events", "Runs"} {
			w, err := root2h5.NewWriter[event](store.AddTree, root2h5.Tree(name))
			require.NoError(t, err)
			require.NoError(t, w.Write(&event{1}))
			require.NoError(t, w.Close())
		}
		_, err := root2h5.NewWriter[event](store.AddTree)
		require.ErrorContains(t, err, `"Events" has been added already`)
		require.Error(t, store.Close())
	}
}
