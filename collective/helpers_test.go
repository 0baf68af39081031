package collective_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/collective"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/layouttest"
	_ "example.org/root2h5/internal/testing/seeded"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
)

var layouts = []layout.Layout{layout.Columns, layout.Products, layout.Packed}

// server is a file system with close-to-open consistency, which refuses to let two ranks write to one page.
type server struct {
	*layouttest.Disk
	mu      sync.Mutex    // guards writers and the clients' writes
	writers map[int64]int // of each page
}

// client is one rank's descriptor. Its writes reach the server when it syncs, in their order.
type client struct {
	*server
	rank   int
	writes []func() error
}

func (c *client) WriteAt(p []byte, offset int64) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	size := int64(os.Getpagesize())
	for page := offset / size; page*size < offset+int64(len(p)); page++ {
		if other, ok := c.writers[page]; ok && other != c.rank {
			return 0, fmt.Errorf("ranks %d and %d write to page %d", other, c.rank, page)
		}
		c.writers[page] = c.rank
	}
	p = bytes.Clone(p)
	c.writes = append(c.writes, func() error {
		_, err := c.Disk.WriteAt(p, offset)
		return err
	})
	return len(p), nil
}

func (c *client) Sync() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; len(c.writes) > 0; c.writes = c.writes[1:] {
		if err := c.writes[0](); err != nil {
			return err
		}
	}
	return c.Disk.Sync()
}

// job runs ranks that create a file, or continue it if the disk is not empty. It returns what work did on each.
func job(disk *layouttest.Disk, ranks int, options layout.Options, work func(mpi.Comm, *collective.Writer) error) []error {
	s, size, errs := &server{Disk: disk, writers: map[int64]int{}}, disk.Size(), make([]error, ranks)
	run := func(ctx context.Context, c mpi.Comm) error {
		file, own := &client{server: s, rank: c.Rank()}, collective.Options{File: options}
		if c.Rank() > 0 {
			own.File = layout.Options{Compression: hdf5io.Compression{Codec: hdf5io.Deflate, Level: 9}, ChunkBytes: 7, Threads: options.Threads} // which must have no effect
		}
		if size == 0 {
			return work(c, collective.Create(ctx, c, file, own))
		}
		w, err := collective.Reopen(ctx, c, file, size, own)
		if err != nil {
			return err
		}
		return work(c, w)
	}
	// No rank returns its error, so it is the writer that must abort the job.
	_ = mpi.Run(context.Background(), ranks, func(c mpi.Comm) error {
		errs[c.Rank()] = run(context.Background(), c)
		return nil
	})
	return errs
}

// writeShares has rank r write the entries of each tree from bounds[r] to bounds[r+1].
func writeShares(disk *layouttest.Disk, options layout.Options, bounds []int64, trees ...*eventstest.Source) []error {
	return job(disk, len(bounds)-1, options, func(c mpi.Comm, w *collective.Writer) error {
		var shares []*eventstest.Source
		for _, tree := range trees {
			shares = append(shares, layouttest.Slice(tree, bounds[c.Rank()], bounds[c.Rank()+1]))
		}
		return layouttest.Write(w, shares...)
	})
}

func evenBounds(entries int64, ranks int) (bounds []int64) {
	for rank := range int64(ranks) + 1 {
		bounds = append(bounds, entries*rank/int64(ranks))
	}
	return bounds
}

func requireAll(t require.TestingT, errs []error, want error) {
	for rank, err := range errs {
		require.ErrorIs(t, err, want, "rank %d", rank)
	}
}
