package layout_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// rewrite continues a file with a tree, and replace writes the tree to a new file that takes the place of the old one.
func rewrite(t *testing.T, old []byte, options layout.Options, tree *eventstest.Source) []byte {
	disk := new(layouttest.Disk)
	_, err := disk.WriteAt(old, 0)
	require.NoError(t, err)
	w, err := layout.Reopen(disk, int64(len(old)), options)
	require.NoError(t, err)
	require.NoError(t, layouttest.Write(w, tree))
	return disk.Bytes()
}

func replace(t *testing.T, old []byte, options layout.Options, tree *eventstest.Source) []byte {
	options.Replaces = open(t, old)
	require.NoError(t, options.Replaces.CheckContinuable())
	return layouttest.File(t, options, tree)
}

func TestAttributesSurviveReopenAndReplaces(t *testing.T) {
	for _, l := range layout.All() {
		first := layouttest.Arranged(l, sample())
		first.Tree.Attributes = schema.Attributes{"year": 2018, "weight": float32(2)}
		first.Tree.Products[1].Attributes = schema.Attributes{"units": "GeV/c²", "scale": 1e-3}
		var disk layouttest.Disk
		w := layout.NewWriter(&disk, layout.Options{Layout: l})
		require.NoError(t, w.SetAttributes(schema.Attributes{"seed": int64(math.MaxInt64), "title": "100%"}))
		require.NoError(t, layouttest.Write(w, first))

		second := layouttest.Arranged(l, sample())
		second.Tree.Products[1].Attributes = schema.Attributes{"scale": 1}
		for _, change := range []func(*testing.T, []byte, layout.Options, *eventstest.Source) []byte{rewrite, replace} {
			data := change(t, disk.Bytes(), layout.Options{Layout: l}, second)
			f := open(t, data)
			require.NoError(t, f.Check())
			tree := f.Trees()[0].Schema()
			assert.Equal(t, schema.Attributes{"seed": int64(math.MaxInt64), "title": "100%"}, f.Attributes())
			assert.Equal(t, schema.Attributes{"year": int64(2018), "weight": 2.0}, tree.Attributes)
			assert.Equal(t, schema.Attributes{"units": "GeV/c²", "scale": int64(1)}, tree.Products[1].Attributes)
			content := layouttest.Content(t, data)
			assert.Contains(t, content["/"], `title="100%"`)
			if l == layout.Compound {
				assert.Contains(t, content["/Events"], `scale Jet_pt=1 `)
			} else {
				assert.Contains(t, content["/Events/Jet_pt"], `scale=1 `)
			}
		}
	}
}

func TestBadAttributesAreRefused(t *testing.T) {
	for _, bad := range []schema.Attributes{
		{"": 1}, {"a": nil}, {"a": []int{1}}, {"a": "\x00"}, {"a": math.NaN()}, {"a": uint64(math.MaxUint64)}, {"root2h5_format": 2},
	} {
		require.ErrorContains(t, layout.NewWriter(new(image), layout.Options{}).SetAttributes(bad), "attribute")
		tree := sample().Tree
		tree.Products[0].Attributes = bad
		_, err := layout.NewWriter(new(image), layout.Options{}).AddTree(tree)
		require.ErrorContains(t, err, `product "event": attribute`)
	}
}

func TestAtRootLinksSurviveReopenAndReplaces(t *testing.T) {
	for _, l := range layout.All() {
		tree := layouttest.Arranged(l, sample())
		old := layouttest.File(t, layout.Options{Layout: l, AtRoot: true, EventTree: tree.Tree.Path}, eventstest.NewSource("Runs", 0), tree)
		link := "Jet_pt"
		if l == layout.Compound {
			link = "rows"
		}
		plain := layouttest.File(t, layout.Options{Layout: l}, tree)
		for _, data := range [][]byte{
			old, rewrite(t, old, layout.Options{}, tree), replace(t, old, layout.Options{Layout: l}, tree),
			rewrite(t, plain, layout.Options{AtRoot: true}, tree),
		} {
			require.NoError(t, open(t, data).CheckContinuable())
			assert.Equal(t, "link to /Events/"+link, layouttest.Content(t, data)["/"+link])
		}
	}
}

func TestAtRootRefusesAClashInEitherOrder(t *testing.T) {
	options := layout.Options{AtRoot: true, EventTree: []string{"Events"}}
	other := eventstest.NewSource("vertex", 0)
	for _, trees := range [][]*eventstest.Source{{other, sample()}, {sample(), other}} {
		require.ErrorContains(t, layouttest.Write(layout.NewWriter(new(image), options), trees...), `another object called "vertex"`)
	}
}

func TestEditedAttributesAndRootLinksAreFound(t *testing.T) {
	tree := sample()
	tree.Tree.Products[1].Attributes = schema.Attributes{"units": "GeV"}
	for _, edit := range []string{`f["Jet_pt"].attrs["units"] = "MeV"`, `del f["event"]; f["event"] = f["vertex"]`} {
		path := save(t, layouttest.File(t, layout.Options{AtRoot: true}, tree))
		oracle.Python(t, "import h5py, sys\nf = h5py.File(sys.argv[1], 'r+')\nassert f['Jet_pt'].attrs['units'] == 'GeV'\n"+edit+"\nf.close()", path)
		require.ErrorIs(t, open(t, load(t, path)).Check(), layout.ErrAltered)
	}
}
