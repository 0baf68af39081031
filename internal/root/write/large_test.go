package write

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/rootio"
)

func openROOT(t *testing.T, name string) *rootio.File {
	f, err := os.Open(name)
	require.NoError(t, err)
	t.Cleanup(func() { f.Close() })
	info, err := f.Stat()
	require.NoError(t, err)
	root, err := rootio.Open(f, info.Size(), name, rootio.Options{})
	require.NoError(t, err)
	return root
}

func treeOf(t *testing.T, f *rootio.File, name string) events.Source {
	for _, k := range f.Keys {
		if k.String() == name {
			tree, err := f.Tree(k)
			require.NoError(t, err)
			return tree
		}
	}
	require.Fail(t, "no such tree", name)
	return nil
}

// rewrite writes a fixture's tree, after a gap of some bytes, and checks that its values come back.
// It returns the file's name and the tree in it.
func rewrite(t *testing.T, fixture, name string, gap int, options Options, batchSize int64) (string, events.Source) {
	in := openROOT(t, "../../../testdata/"+fixture)
	source := treeOf(t, in, name)
	out, err := os.Create(filepath.Join(t.TempDir(), "out.root"))
	require.NoError(t, err)
	defer out.Close()
	f := New(out, options)
	list, keyLen, err := in.StreamerInfos()
	require.NoError(t, err)
	require.NoError(t, f.AddStreamers(list, keyLen))
	f.reserve(gap)
	// Without its notes, the tree is as the first release stored it.
	tree := *source.Schema()
	tree.Products = nil
	for _, p := range source.Schema().Products {
		p.Branch = ""
		tree.Products = append(tree.Products, p)
	}
	sink, err := f.AddTree(&tree)
	require.NoError(t, err)
	require.NoError(t, batch.Copy(t.Context(), sink, source, batch.Options{Events: batchSize}))
	require.NoError(t, sink.Close(tree.Entries))
	require.NoError(t, f.Close())
	assert.Empty(t, f.Flattened, fixture)

	written := treeOf(t, openROOT(t, out.Name()), name)
	m, err := NewMatch(f.catalog, source, written)
	require.NoError(t, err)
	require.Empty(t, m.Missing)
	require.NoError(t, batch.Scan(t.Context(), batch.Options{}, func(b []*events.Batch) error {
		for i, product := range b[0].Products {
			assert.True(t, b[0].Columns[i].Equal(&b[1].Columns[i]), m.Want.Schema().Products[product].Name)
		}
		return nil
	}, m.Want, m.Got))
	return out.Name(), written
}

func TestClassesNeedNoNote(t *testing.T) {
	for fixture, tree := range map[string]string{
		"classes_split99.root": "Classes", "pointers_split99.root": "Pointers", "rootclasses_split99.root": "Objects",
		"clones_pointers.root": "Events", "leaves_zlib.root": "Leaves",
	} {
		rewrite(t, fixture, tree, 0, Options{}, 0)
	}
}

func TestBasketsEndWithClustersWhateverTheBatches(t *testing.T) {
	options := Options{Trees: []TreeSize{{Path: []string{"Leaves"}, Entries: 30, Bytes: 3 * clusterBytes}}}
	for _, batchSize := range []int64{1, 3, 30} {
		_, tree := rewrite(t, "leaves_zlib.root", "Leaves", 0, options, batchSize)
		for product := range tree.Schema().Products {
			var ends []int64
			for _, basket := range tree.Streams(product)[0] {
				ends = append(ends, basket.End)
			}
			require.Equal(t, []int64{8, 16, 24, 30}, ends)
		}
	}
}

func TestFileOver4GiB(t *testing.T) {
	gap := int64(5 << 30)
	if runtime.GOOS == "windows" || int64(int(gap)) != gap {
		t.Skip("it needs a sparse file, and an int of 64 bits")
	}
	name, _ := rewrite(t, "directories.root", "outer/inner/Events", int(gap), Options{}, 0)
	t.Run("ROOT", func(t *testing.T) {
		oracle.Slow(t)
		macro := filepath.Join(t.TempDir(), "check.C")
		require.NoError(t, os.WriteFile(macro, fmt.Appendf(nil, `void check() {
			gErrorAbortLevel = kWarning;
			TFile file(%q, "UPDATE");
			if (file.Get<TTree>("outer/inner/Events")->GetEntry(0) <= 0 || TNamed("a", "b").Write() <= 0) gSystem->Exit(1);
		}`, name), 0o600))
		oracle.ROOT(t, macro)
		treeOf(t, openROOT(t, name), "outer/inner/Events")
	})
}

func TestKeyTakesAnyLengthThatHasRoom(t *testing.T) {
	shortest := (&key{class: "TGraph", name: "g"}).len()
	for length := shortest - 2; length < 600; length++ {
		k := key{class: "TGraph", name: "g", title: "a title"}
		require.Equal(t, length >= shortest, k.fitTo(length), length)
		if length >= shortest {
			require.Len(t, k.append(nil, 0), length)
		}
	}
}
