package layouttest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
)

// Slice returns those of a tree's entries that are from start up to end.
func Slice(s *eventstest.Source, start, end int64) *eventstest.Source {
	tree := *s.Tree
	tree.Entries = min(end, tree.Entries) - min(start, tree.Entries)
	tree.Products = slices.Clone(tree.Products)
	part := &eventstest.Source{Tree: &tree}
	for i := range tree.Products {
		p := &tree.Products[i]
		from := min(start, p.Entries)
		to := min(end, p.Entries)
		p.Entries = to - from
		part.Columns = append(part.Columns, events.NewColumn(p.Type))
		part.Columns[i].AppendRows(&s.Columns[i], int(from), int(to))
	}
	return part
}

// Arranged returns a tree with the schema that a layout needs.
func Arranged(l layout.Layout, s *eventstest.Source) *eventstest.Source {
	return &eventstest.Source{Tree: l.Arrange(s.Tree), Columns: s.Columns}
}

// Write adds trees to a store, and closes it.
func Write(store events.StoreWriter, trees ...*eventstest.Source) error {
	for _, tree := range trees {
		sink, err := store.AddTree(tree.Tree)
		if err != nil {
			return err
		}
		if err := batch.Copy(context.Background(), sink, tree, batch.Options{Events: 7 + tree.Tree.Entries/5, Threads: 2}); err != nil {
			return err
		}
		if err := sink.Close(tree.Tree.Entries); err != nil {
			return err
		}
	}
	return store.Close()
}

// File returns a file of trees that was written in one go.
func File(t require.TestingT, options layout.Options, trees ...*eventstest.Source) []byte {
	var disk Disk
	require.NoError(t, Write(layout.NewWriter(&disk, options), trees...))
	return disk.Bytes()
}

// Content describes all of a file but its addresses: each link, with the attributes, chunks, filters and values behind it.
func Content(t require.TestingT, file []byte) map[string]string {
	f, err := hdf5io.Open(bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	content := map[string]string{}
	describe(t, f.Root(), content, map[int64]string{})
	return content
}

func describe(t require.TestingT, o hdf5io.Object, content map[string]string, seen map[int64]string) {
	if first, ok := seen[o.Address()]; ok {
		content[o.Path()] = "link to " + first
		return
	}
	seen[o.Address()] = o.Path()
	text := ""
	for _, name := range slices.Sorted(slices.Values(o.AttrNames())) {
		value, err := o.Attr(name)
		require.NoError(t, err)
		text += fmt.Sprintf("%s=%#v ", name, value)
	}
	switch o := o.(type) {
	case *hdf5io.Dataset:
		text += fmt.Sprintf("%v %v %v %v %x", o.Type(), o.Shape(), o.ChunkShape(), o.Filters(), values(t, o))
	case *hdf5io.Group:
		for _, name := range slices.Sorted(slices.Values(o.Names())) {
			child, err := o.Open(name)
			require.NoError(t, err)
			describe(t, child, content, seen)
		}
	}
	content[o.Path()] = text
}

func values(t require.TestingT, d *hdf5io.Dataset) any {
	if d.Type().IsVarLen() {
		data, ends, err := d.ReadVarLen(0, d.Rows(), nil, nil)
		require.NoError(t, err)
		return []any{data, ends}
	}
	data := make([]byte, d.Rows()*d.RowSize())
	require.NoError(t, d.ReadAt(0, data))
	return data
}

// RequireSame stops the test unless two files have the same [Content], and the second passes its Check.
func RequireSame(t require.TestingT, want, got []byte) {
	require.Equal(t, Content(t, want), Content(t, got))
	f, err := layout.Open(bytes.NewReader(got), int64(len(got)), layout.ReadOptions{})
	require.NoError(t, err)
	require.NoError(t, f.Check())
}

// RequireSameInLibhdf5 stops the test unless h5py finds the same values in two files, and can append to
// each dataset of the second, and unless h5dump reads the second.
func RequireSameInLibhdf5(t *testing.T, want, got []byte) {
	paths := []string{filepath.Join(t.TempDir(), "want.h5"), filepath.Join(t.TempDir(), "got.h5")}
	require.NoError(t, os.WriteFile(paths[0], want, 0o600))
	require.NoError(t, os.WriteFile(paths[1], got, 0o600))
	require.Contains(t, oracle.Run(t, "h5dump", paths[1]), "root2h5_format")
	oracle.Python(t, `
import h5py, sys
def flat(a): return [bytes(row) for row in a.ravel()] if a.dtype == object else a.tobytes()
def same(a, b):
    assert {k: repr(v) for k, v in a.attrs.items()} == {k: repr(v) for k, v in b.attrs.items()}, a.name
    if isinstance(a, h5py.Group):
        assert list(a) == list(b), a.name
        for link in a: same(a[link], b[link])
    else:
        assert (a.dtype, a.shape, a.chunks, a.compression) == (b.dtype, b.shape, b.chunks, b.compression), a.name
        assert flat(a[...]) == flat(b[...]), a.name
def grow(name, d):
    if isinstance(d, h5py.Dataset) and d.chunks and d.dtype != object and len(d):
        rows = d[...]
        d.resize(2 * len(rows), 0)
        d[len(rows):] = rows
        assert flat(d[...]) == 2 * flat(rows), name
with h5py.File(sys.argv[1], "r") as want, h5py.File(sys.argv[2], "r+") as got:
    same(want, got)
    got.visititems(grow)
`, paths...)
}
