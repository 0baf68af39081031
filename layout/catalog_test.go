package layout_test

import (
	"bytes"
	"errors"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/fuzzing"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

const smallCatalog = `{"layout":"columns","trees":[{"group":"/T",` +
	`"schema":{"path":["T"],"entries":2,"products":[{"name":"x","type":{"kind":"list","elem":{"kind":"uint8"}},"entries":2}]},` +
	`"datasets":[{"path":"x/cumulative_length","rows":2,"block_rows":8,"first_checksum":0},` +
	`{"path":"x/flattened_data","rows":3,"block_rows":8,"first_checksum":1}]}]}`

func sum(data string) uint32 { return crc32.Checksum([]byte(data), crc32.MakeTable(crc32.Castagnoli)) }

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

// withCatalog returns a copy of a file that has another catalog, with a valid checksum.
func withCatalog(t *testing.T, file []byte, catalog string) *layouttest.Disk {
	disk := layouttest.NewDisk(file)
	w, err := hdf5io.Reopen(disk, disk.Size())
	require.NoError(t, err)
	own, err := w.Root().Group("_root2h5")
	require.NoError(t, err)
	require.NoError(t, own.Remove("catalog"))
	d, err := own.WriteDataset("catalog", []byte(catalog))
	require.NoError(t, err)
	require.NoError(t, errors.Join(d.SetAttr("crc32c", sum(catalog)), w.Close()))
	return disk
}

func catalogOf(t testing.TB, file []byte) string {
	f, err := hdf5io.Open(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	d, err := f.Root().Dataset("_root2h5/catalog")
	require.NoError(t, err)
	text, err := d.Value()
	require.NoError(t, err)
	return string(text.([]byte))
}

func FuzzCatalog(f *testing.F) {
	var files [][]byte
	var catalogs []string
	for i, l := range append(layouts, layout.Compound) {
		options, tree := layout.Options{Layout: l, ChunkBytes: 32, EventTree: []string{"Events"}}, sample()
		tree.Tree.Products, tree.Columns = tree.Tree.Products[:7], tree.Columns[:7]
		if l == layout.Columns {
			options.Lossy = []layout.LossyProduct{{Tree: tree.Tree.Path, Name: "vertex", Loss: layout.Loss{Mode: "zfp:rate=", Value: 8}}}
		}
		var disk layouttest.Disk
		w := layout.NewWriter(&disk, options)
		value := schema.RecordOf("", field("a", schema.Of(schema.Int32, 1)), field("b", schema.ListOf(schema.Of(schema.String))))
		require.NoError(f, w.AddObject(parameter(value, values{values{1}, values{"x"}}, "d", "p")))
		require.NoError(f, layouttest.Write(w, layouttest.Arranged(l, tree)))
		files, catalogs = append(files, disk.Bytes()), append(catalogs, catalogOf(f, disk.Bytes()))
		f.Add(uint8(i), true, []byte("\x00\x00\x01\x00"), "")
	}
	f.Add(uint8(0), false, []byte{}, smallCatalog)
	f.Fuzz(func(t *testing.T, from uint8, skipChecksums bool, edits []byte, other string) {
		fuzzing.LimitAllocation(t, 256<<20)
		i := int(from) % len(files)
		if len(other) < len(smallCatalog)/2 {
			other = catalogs[i]
		}
		useEveryWay(t, withCatalog(t, files[i], layouttest.EditJSON(other, edits)), layout.ReadOptions{SkipChecksums: skipChecksums})
	})
}

// useEveryWay checks, reads and continues a file. Each may fail, but what is read has to be well formed.
func useEveryWay(t *testing.T, disk *layouttest.Disk, options layout.ReadOptions) {
	f, err := layout.Open(disk, disk.Size(), options)
	if err != nil {
		return
	}
	for _, stored := range f.Objects() {
		if o, err := stored.Read(); err == nil {
			eventstest.RequireWellFormed(t, &o.Value, 1)
		}
	}
	var trees []*eventstest.Source
	for _, tree := range f.Trees() {
		require.NoError(t, tree.Schema().Validate())
		for p := range tree.Schema().Products {
			tree.Streams(p)
		}
		if loaded, err := eventstest.Load(tree, 1<<62); err == nil {
			for p := range loaded.Columns {
				eventstest.RequireWellFormed(t, &loaded.Columns[p], loaded.Tree.Products[p].Entries)
			}
			trees = append(trees, loaded)
		}
	}
	if w, err := layout.Reopen(disk, disk.Size(), layout.Options{}); err == nil {
		_ = layouttest.Write(w, trees...)
	}
}
