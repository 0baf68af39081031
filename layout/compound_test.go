package layout_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// everyShape has each kind of leaf within up to three lists, some of them empty.
func everyShape() *eventstest.Source {
	s := eventstest.NewSource("Shapes", 3)
	add := func(t *schema.Type, a, b any) {
		for range 4 {
			s.Add(fmt.Sprint("p", len(s.Columns)), t, a, b, a)
			t, a, b = schema.ListOf(t), values{b, a, a}, values{}
		}
	}
	add(schema.Of(schema.Bool), true, false)
	add(schema.Of(schema.Uint64), 1, 2)
	add(schema.Of(schema.Float32, 3), values{1, 2, 3}, values{4, 5, 6})
	add(schema.Of(schema.Bool, 2), values{true, false}, values{false, true})
	add(schema.Of(schema.Int16, 2, 1), values{1, -2}, values{3, 4})
	add(schema.Of(schema.String), "a\x00b", "")
	add(schema.RecordOf(""), values{}, values{})
	return s
}

func TestH5pyReadsCompoundsAsItReadsColumns(t *testing.T) {
	trees := append(randomTrees(), sample(), everyShape())
	var arranged []*eventstest.Source
	for _, tree := range trees {
		arranged = append(arranged, layouttest.Arranged(layout.Compound, tree))
	}
	compounds := save(t, write(t, layout.Options{Layout: layout.Compound, Compression: layout.DefaultCompression}, 2, arranged...))
	require.Contains(t, oracle.Run(t, "h5dump", "-w0", "-d", "/Events/rows", compounds), "(50, 30.5)")
	oracle.Python(t, prelude+`
def column(node, i):
    if isinstance(node, h5py.Dataset): return np.asarray(node[i]).tobytes()
    if "cumulative_length" not in node: return {k: column(m, i) for k, m in node.items()} or b"\0"
    ends = node["cumulative_length"]
    return [column(node["flattened_data"], j) for j in range(ends[i - 1] if i else 0, ends[i])]
def member(v, dtype, node):
    if dtype == object:
        return [np.asarray(item).tobytes() for item in v.reshape(-1, *getattr(node["flattened_data"], "shape", ())[1:])]
    if not dtype.names: return np.asarray(v).tobytes()
    if "cumulative_length" not in dtype.names: return {k: member(v[k], dtype[k], node[k]) for k in dtype.names}
    ends, items = [0, *v["cumulative_length"]], member(*(x["flattened_data"] for x in (v, dtype, node)))
    return [items[a:b] for a, b in zip(ends, ends[1:])]
columns, compared = h5py.File(sys.argv[2]), 0
def compare(path, d):
    global compared
    if isinstance(d, h5py.Dataset) and d.dtype.names:
        rows = d[...]
        for name in d.dtype.names:
            node = columns[d.parent.name][name]
            for i in range(len(rows)):
                got, want = member(rows[name][i], d.dtype[name], node), column(node, i)
                assert got == want, (path, name, d.dtype[name], got, want)
                compared += 1
f.visititems(compare)
assert compared > 100, compared
`, compounds, save(t, write(t, layout.Options{}, 2, trees...)))
}

func TestPaddedCollectionIsAStructuredArray(t *testing.T) {
	s := eventstest.NewSource("Events", 2)
	s.Add("Jet_pt", schema.Of(schema.Float32, 2), values{1, 2}, values{3, 0}).Compound = "jets"
	s.Add("met", schema.Of(schema.Float32), 7, 8)
	s.Add("Jet_xy", schema.Of(schema.Int8, 2, 2), values{1, 2, 3, 4}, values{5, 6, 0, 0}).Compound = "jets"
	s.Add("Jet_valid", schema.Of(schema.Bool, 2), values{true, true}, values{true, false}).Compound = "jets"
	data := write(t, layout.Options{}, 1, s)
	got, err := check(data, layout.ReadOptions{})
	require.NoError(t, err)
	eventstest.RequireEqual(t, s.Columns, got[0].Columns)
	oracle.Python(t, prelude+`
jets = f["Events/jets"]
same((jets.shape, jets.dtype.names, f["Events/met"][...].tolist()), ((2, 2), ("Jet_pt", "Jet_xy", "valid"), [7, 8]))
same(jets["Jet_pt"][jets["valid"]].tolist(), [1, 2, 3])
same(jets["Jet_xy"].tolist(), [[[1, 2], [3, 4]], [[5, 6], [0, 0]]])
`, save(t, data))
}

func TestSomeProductsOfACompoundInAnyOrder(t *testing.T) {
	want := layouttest.Arranged(layout.Compound, sample())
	tree, products := open(t, write(t, layout.Options{Layout: layout.Compound}, 2, want)).Trees()[0], []int{6, 1, 6, 0}
	b := events.NewBatch(tree.Schema(), products)
	b.Reset(events.Range{End: 3})
	require.NoError(t, tree.NewReader(products).Read(b))
	for i, p := range products {
		assert.True(t, want.Columns[p].Equal(&b.Columns[i]), "product %d", p)
	}
}

func TestEditedCompoundIsNoticed(t *testing.T) {
	path := save(t, write(t, layout.Options{Layout: layout.Compound}, 2, layouttest.Arranged(layout.Compound, wide(2, 5))))
	oracle.Python(t, `
import h5py, sys
with h5py.File(sys.argv[1], "r+") as f:
    d = next(iter(f["_root2h5/checksums"][k] for k in f["_root2h5/checksums"] if "_" in k))
    d[0] ^= 1`, path)
	_, err := check(load(t, path), layout.ReadOptions{})
	require.ErrorIs(t, err, layout.ErrChecksum)
}

func TestCompoundThatIsTooWide(t *testing.T) {
	tree := layout.Compound.Arrange(wide(4000, 1).Tree)
	require.ErrorIs(t, layout.Compound.Check(tree), hdf5io.ErrTooWide)
	_, err := layout.NewWriter(new(image), layout.Options{Layout: layout.Compound}).AddTree(tree)
	require.ErrorIs(t, err, hdf5io.ErrTooWide)
	tree.Products = slices.Clone(tree.Products[:1000])
	require.NoError(t, layout.Compound.Check(tree))
}
