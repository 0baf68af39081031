package collective_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/collective"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
	"example.org/root2h5/schema"
)

func TestRanksStartOverWithObjectsFromRankZero(t *testing.T) {
	options, tree := layout.Options{Compression: layout.DefaultCompression, ChunkBytes: 64}, layouttest.Nano(1, 30)
	object := &events.Object{Path: []string{"p"}, Value: eventstest.ColumnOf(schema.Of(schema.Float64, 500), make([]float64, 500))}
	annotate := func(disk *layouttest.Disk) {
		w, err := hdf5io.Reopen(disk, disk.Size())
		require.NoError(t, err)
		require.NoError(t, w.Root().SetAttr("note", "mine"))
		require.NoError(t, w.Close())
	}
	var want layouttest.Disk
	w := layout.NewWriter(&want, options)
	require.NoError(t, w.AddObject(object))
	require.NoError(t, layouttest.Write(w, tree))
	annotate(&want)

	disk := layouttest.NewDisk(layouttest.File(t, layout.Options{Layout: layout.Packed}, layouttest.Slice(tree, 0, 3)))
	annotate(disk)
	old := bytes.Clone(disk.Bytes())
	replaced, err := layout.Open(disk, disk.Size(), layout.ReadOptions{})
	require.NoError(t, err)
	options.StartOver, options.Replaces = true, replaced
	bounds := evenBounds(30, 3)
	requireAll(t, job(disk, 3, options, func(c mpi.Comm, w *collective.Writer) error {
		if c.Rank() == 0 {
			if err := w.AddObject(object); err != nil {
				return err
			}
		}
		return layouttest.Write(w, layouttest.Slice(tree, bounds[c.Rank()], bounds[c.Rank()+1]))
	}), nil)
	layouttest.RequireSame(t, want.Bytes(), disk.Bytes())
	const superblock = 48
	require.Equal(t, old[superblock:], disk.Bytes()[superblock:len(old)])
}
