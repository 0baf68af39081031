package layout_test

import (
	"bytes"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/layout"
)

const smallCatalog = `{"layout":"columns","trees":[{"group":"/T",` +
	`"schema":{"path":["T"],"entries":2,"products":[{"name":"x","type":{"kind":"list","elem":{"kind":"uint8"}},"entries":2}]},` +
	`"datasets":[{"path":"x/cumulative_length","rows":2,"block_rows":8,"first_checksum":0},` +
	`{"path":"x/flattened_data","rows":3,"block_rows":8,"first_checksum":1}]}]}`

// readWithCatalog reads a file that has the datasets of smallCatalog, and the given catalog with a valid checksum.
func readWithCatalog(t *testing.T, catalog string) (trees []*eventstest.Source, err error) {
	var file image
	w := hdf5io.NewWriter(&file)
	group := func(parent *hdf5io.GroupWriter, name string) *hdf5io.GroupWriter {
		g, err := parent.CreateGroup(name)
		require.NoError(t, err)
		return g
	}
	dataset := func(parent *hdf5io.GroupWriter, name string, value any) hdf5io.ObjectWriter {
		d, err := parent.WriteDataset(name, value)
		require.NoError(t, err)
		return d
	}
	sum := func(data string) uint32 { return crc32.Checksum([]byte(data), crc32.MakeTable(crc32.Castagnoli)) }

	own, x := group(w.Root(), "_root2h5"), group(group(w.Root(), "T"), "x")
	dataset(x, "cumulative_length", []int64{1, 3})
	dataset(x, "flattened_data", []byte("abc"))
	dataset(group(own, "checksums"), "0", []uint32{sum("\x01\x00\x00\x00\x00\x00\x00\x00\x03\x00\x00\x00\x00\x00\x00\x00"), sum("abc")})
	require.NoError(t, dataset(own, "catalog", []byte(catalog)).SetAttr("crc32c", sum(catalog)))
	require.NoError(t, w.Root().SetAttr("root2h5_format", 1))
	require.NoError(t, w.Close())

	f, err := layout.Open(bytes.NewReader(file.data), int64(len(file.data)), layout.ReadOptions{})
	if err != nil {
		return nil, err
	}
	_ = f.Check()
	for _, tree := range f.Trees() {
		for p := range tree.Schema().Products {
			tree.Streams(p)
		}
		loaded, err := eventstest.Load(tree, 1<<62)
		if err != nil {
			return nil, err
		}
		trees = append(trees, loaded)
	}
	return trees, nil
}

func TestCatalogOfVersion1(t *testing.T) {
	trees, err := readWithCatalog(t, smallCatalog)
	require.NoError(t, err)
	want := eventstest.NewSource("T", 2)
	want.Add("x", trees[0].Tree.Products[0].Type, []byte("a"), []byte("bc"))
	eventstest.RequireEqual(t, want.Columns, trees[0].Columns)
}

func TestBadCatalogs(t *testing.T) {
	for _, test := range []struct{ old, bad, want string }{
		{`"columns"`, `"spiral"`, `layout "spiral", which needs a newer root2h5`},
		{`"schema"`, `"other"`, "no schema"},
		{`"elem"`, `"other"`, "a type is missing"},
		{`"name":"x"`, `"name":"%x"`, "invalid URL escape"},
		{`"name":"x"`, `"name":"y"`, "do not match its schema"},
		{`"block_rows":8`, `"block_rows":0`, "impossible count"},
		{`"first_checksum":1`, `"first_checksum":9223372036854775807`, "outside"},
		{`"entries":2}`, `"entries":9223372036854775807}`, "are called for"},
	} {
		_, err := readWithCatalog(t, strings.Replace(smallCatalog, test.old, test.bad, 1))
		require.ErrorContains(t, err, test.want)
	}
}

func FuzzCatalog(f *testing.F) {
	f.Add(smallCatalog)
	f.Fuzz(func(t *testing.T, catalog string) {
		trees, _ := readWithCatalog(t, catalog)
		for _, tree := range trees {
			require.NoError(t, tree.Tree.Validate())
		}
	})
}
