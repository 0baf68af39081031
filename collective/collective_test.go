package collective_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/collective"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
	"example.org/root2h5/schema"
)

func TestEqualsTheSerialFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trees, options := rapid.SliceOfN(rapid.Custom(layouttest.Tree), 1, 2).Draw(t, "trees"), layouttest.Options(t)
		options.Threads, options.EventTree = rapid.IntRange(1, 3).Draw(t, "threads"), trees[0].Tree.Path
		ranks := rapid.SampledFrom([]int{3, 2, 7, 1, 40}).Draw(t, "ranks")
		var disk layouttest.Disk
		requireAll(t, writeShares(&disk, options, layouttest.Bounds(t, trees[0].Tree, ranks), trees...), nil)
		layouttest.RequireSame(t, layouttest.File(t, options, trees...), disk.Bytes())
	})
}

func TestContinuedByOtherNumbersOfRanks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, options := layouttest.Tree(t), layouttest.Options(t)
		options.EventTree = tree.Tree.Path
		var disk layouttest.Disk
		for bounds := layouttest.Bounds(t, tree.Tree, 9); len(bounds) > 1; {
			ranks := rapid.IntRange(1, min(4, len(bounds)-1)).Draw(t, "ranks")
			requireAll(t, writeShares(&disk, options, bounds[:ranks+1], tree), nil)
			bounds = bounds[ranks:]
		}
		layouttest.RequireSame(t, layouttest.File(t, options, tree), disk.Bytes())
	})
}

func TestLibhdf5ReadsIt(t *testing.T) {
	for i, l := range layouts {
		tree, options := layouttest.Nano(1, 150), layout.Options{Layout: l, Compression: []hdf5io.Compression{layout.DefaultCompression, {}}[i%2], ChunkBytes: 128}
		var disk layouttest.Disk
		requireAll(t, writeShares(&disk, options, []int64{0, 0, 3, 70}, tree), nil)
		requireAll(t, writeShares(&disk, options, []int64{70, 71, 72, 128, 128, 150}, tree), nil)
		layouttest.RequireSameInLibhdf5(t, layouttest.File(t, options, tree), disk.Bytes())
	}
}

// narrow returns a list, a bool and another list with the same counter.
func narrow(entries int64) *eventstest.Source {
	tree := layouttest.Nano(1, entries)
	tree.Tree.Products, tree.Columns = tree.Tree.Products[:3], tree.Columns[:3]
	return tree
}

func TestManyRanks(t *testing.T) {
	tree, options := narrow(3000), layout.Options{Compression: layout.DefaultCompression, ChunkBytes: 256}
	var disk layouttest.Disk
	requireAll(t, writeShares(&disk, options, evenBounds(3000, 1024), tree), nil)
	layouttest.RequireSame(t, layouttest.File(t, options, tree), disk.Bytes())
}

func TestFragmentsOfSeveralParcels(t *testing.T) {
	tree, options := layouttest.Nano(1, 4000), layout.Options{Compression: layout.DefaultCompression}
	var disk layouttest.Disk
	requireAll(t, writeShares(&disk, options, []int64{0, 1, 3900, 4000}, tree), nil)
	layouttest.RequireSame(t, layouttest.File(t, options, tree), disk.Bytes())
}

func TestLittleTravelsAndLittleIsWasted(t *testing.T) {
	const ranks, entries, chunkBytes, datasets = 3, 30000, 4096, 6
	tree, bounds := narrow(entries), evenBounds(entries, ranks)
	for _, l := range layouts {
		options, stats := layout.Options{Layout: l, Compression: layout.DefaultCompression, ChunkBytes: chunkBytes}, make([]mpi.Stats, ranks)
		var disk layouttest.Disk
		requireAll(t, job(&disk, ranks, options, func(c mpi.Comm, w *collective.Writer) error {
			defer func() { stats[c.Rank()] = c.Stats() }()
			return layouttest.Write(w, layouttest.Slice(tree, bounds[c.Rank()], bounds[c.Rank()+1]))
		}), nil)
		serial := layouttest.File(t, options, tree)
		layouttest.RequireSame(t, serial, disk.Bytes())
		assert.Less(t, len(disk.Bytes()), len(serial)*101/100+2*ranks*os.Getpagesize())
		for _, s := range stats {
			assert.LessOrEqual(t, s.Rounds, int64(8))
			assert.Less(t, max(s.BytesSent, s.BytesReceived), int64((datasets+3)*chunkBytes))
		}
	}
}

func TestObjectsRecordsAndTitlesAreThoseOfRank0(t *testing.T) {
	write := func(w events.StoreWriter, rank int, start, end int64) error {
		tree := layouttest.Slice(narrow(9), start, end)
		tree.Tree.Title, tree.Tree.Products[0].Title = fmt.Sprint(rank), fmt.Sprint(rank)
		w.SetMeta(fmt.Sprint("rank ", rank), []byte("here"))
		if err := w.AddObject(&events.Object{Path: []string{"rank"}, Value: eventstest.ColumnOf(schema.Of(schema.Int8), rank)}); err != nil {
			return err
		}
		return layouttest.Write(w, tree)
	}
	var want, got layouttest.Disk
	require.NoError(t, write(layout.NewWriter(&want, layout.Options{}), 0, 0, 9))
	requireAll(t, job(&got, 3, layout.Options{}, func(c mpi.Comm, w *collective.Writer) error {
		return write(w, c.Rank(), 3*int64(c.Rank()), 3*int64(c.Rank()+1))
	}), nil)
	layouttest.RequireSame(t, want.Bytes(), got.Bytes())
}

func TestAnyFailedWriteFailsAllAndLeavesOldOrNew(t *testing.T) {
	for _, l := range layouts {
		tree, options := narrow(12), layout.Options{Layout: l, Compression: layout.DefaultCompression, ChunkBytes: 48}
		old := layouttest.File(t, options, layouttest.Slice(tree, 0, 2))
		after := layouttest.Content(t, layouttest.File(t, options, tree))
		requireOldOrNew := func(file []byte) {
			if !bytes.HasPrefix(file, old) {
				require.Equal(t, after, layouttest.Content(t, file))
			}
		}
		for n := 1; ; n++ {
			disk := layouttest.NewDisk(old)
			disk.FailAt = n
			errs := writeShares(disk, options, []int64{2, 4, 8, 12}, tree)
			requireOldOrNew(disk.Bytes())
			if errs[0] != nil {
				requireAll(t, errs, layouttest.ErrInjected)
				continue
			}
			requireAll(t, errs, nil)
			require.Equal(t, after, layouttest.Content(t, disk.Bytes()))
			for file := range disk.Crashes() {
				requireOldOrNew(file)
			}
			break
		}
	}
}

func TestOneRanksMistakeFailsAll(t *testing.T) {
	tree := narrow(5)
	for want, mistake := range map[string]func(w *collective.Writer) error{
		"is not what rank 0 writes next": func(w *collective.Writer) error { return layouttest.Write(w, layouttest.Nano(1, 1)) },
		"rank 0 adds another tree":       func(w *collective.Writer) error { return w.Close() },
		columnar.ErrTreeOpen.Error(): func(w *collective.Writer) error {
			_, err := w.AddTree(tree.Tree)
			return errors.Join(err, w.Close())
		},
		"5 rows of a dataset were appended, and 0 stored": func(w *collective.Writer) error {
			sink, err := w.AddTree(tree.Tree)
			if err != nil {
				return err
			}
			_, err = sink.Append(&events.Batch{Range: events.Range{End: 5}, Products: []int{1}, Columns: tree.Columns[1:2]})
			return errors.Join(err, sink.Close(5))
		},
	} {
		var disk layouttest.Disk
		for _, err := range job(&disk, 3, layout.Options{}, func(c mpi.Comm, w *collective.Writer) error {
			if c.Rank() == 1 {
				return mistake(w)
			}
			return layouttest.Write(w, tree)
		}) {
			require.ErrorContains(t, err, want)
		}
		require.Empty(t, disk.Bytes())
	}
}

func TestFileThatCannotBeReopenedFailsAll(t *testing.T) {
	errs := writeShares(layouttest.NewDisk([]byte("not HDF5")), layout.Options{}, []int64{0, 1, math.MaxInt64}, narrow(2))
	requireAll(t, errs, hdf5io.ErrMalformed)
}

func TestSpoolDirectory(t *testing.T) {
	dir, tree := t.TempDir(), narrow(5)
	write := func(dir string) error {
		var disk layouttest.Disk
		return mpi.Run(t.Context(), 2, func(c mpi.Comm) error {
			options := collective.Options{File: layout.Options{Layout: layout.Products, ChunkBytes: 32}, SpoolDir: dir}
			return layouttest.Write(collective.Create(t.Context(), c, &disk, options), tree)
		})
	}
	require.ErrorIs(t, write(filepath.Join(dir, "absent")), fs.ErrNotExist)
	require.NoError(t, write(dir))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

// BenchmarkTraffic writes the same 20,000 entries of 1,500 products from more and more ranks.
func BenchmarkTraffic(b *testing.B) {
	const entries = 20000
	tree := layouttest.Nano(30, entries)
	for _, ranks := range []int{1, 2, 8, 32, 128, 1024} {
		b.Run(fmt.Sprint("ranks=", ranks), func(b *testing.B) {
			stats, bounds := make([]mpi.Stats, ranks), evenBounds(entries, ranks)
			var disk *layouttest.Disk
			for b.Loop() {
				disk = new(layouttest.Disk)
				require.NoError(b, mpi.Run(b.Context(), ranks, func(c mpi.Comm) error {
					defer func() { stats[c.Rank()] = c.Stats() }()
					w := collective.Create(b.Context(), c, disk, collective.Options{File: layout.Options{Compression: layout.DefaultCompression, Threads: 1}})
					return layouttest.Write(w, layouttest.Slice(tree, bounds[c.Rank()], bounds[c.Rank()+1]))
				}))
			}
			reportTraffic(b, stats)
			b.ReportMetric(float64(disk.Size())/1e6, "file-MB")
		})
	}
}

func reportTraffic(b *testing.B, stats []mpi.Stats) {
	var rounds, messages, sent, most int64
	for _, s := range stats {
		rounds, messages, sent = max(rounds, s.Rounds), messages+s.MessagesSent, sent+s.BytesSent
		most = max(most, s.BytesReceived)
	}
	b.ReportMetric(float64(rounds), "rounds")
	b.ReportMetric(float64(messages), "messages")
	b.ReportMetric(float64(sent)/1e6, "sent-MB")
	b.ReportMetric(float64(most)/1e6, "most-received-MB")
}
