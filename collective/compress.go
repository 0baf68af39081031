package collective

import (
	"cmp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/split"
)

// compress makes this rank's chunks from its spool and the fragments that it has received. Rank 0 writes to the file's
// own datasets, which keep any partial chunk for the tree to finish. The others write to a part, and return its pieces.
func (s *share) compress(part *part, at places, tails [][]tail) ([]split.Piece, error) {
	threads := cmp.Or(s.writer.options.File.Threads, runtime.GOMAXPROCS(0))
	pieces := make([]split.Piece, len(s.spool.datasets))
	// Datasets are open a few at a time, so that few chunks are, but the threads share even a single one.
	var datasets errgroup.Group
	datasets.SetLimit(threads)
	r := replayer{peers: s.peers, finish: s.finish, slots: make(chan struct{}, threads)}
	for i, d := range s.spool.datasets {
		datasets.Go(func() (err error) {
			defer clear(tails[i])
			if s.tree != nil {
				return r.replay(s.tree.Dataset(i), d, 0, tails[i])
			}
			if given := s.fragmentRows(at, i); given < d.rows {
				pieces[i], err = r.makePiece(part, i, d, at.Start[i], given, tails[i])
			}
			return err
		})
	}
	err := datasets.Wait()
	return slices.DeleteFunc(pieces, func(p split.Piece) bool { return p.Rows == 0 }), err
}

// replayer moves rows from the spool to datasets.
type replayer struct {
	peers  peers
	finish func(*hdf5io.DatasetWriter) error
	// slots has an element for each thread that is at work.
	slots chan struct{}
}

// makePiece makes the chunks of rows that are at start in the file, without those that were given to another rank.
func (r replayer) makePiece(part *part, index int, d *spooled, start, given int64, tails []tail) (p split.Piece, err error) {
	p.Dataset = index
	spec := d.spec
	first := (start + given) / spec.ChunkRows
	last := (start + d.rows - 1) / spec.ChunkRows
	p.Checksums = make([]uint32, last-first+1)
	skipped := min(first, 1)
	spec.OnChunk = func(chunk int64, rows []byte) { p.Checksums[chunk-skipped] = columnar.Checksum(rows) }
	to, err := part.newDataset(index, spec, skipped)
	if err != nil {
		return p, err
	}
	if err := r.replay(to, d, given, tails); err != nil {
		return p, err
	}
	r.slots <- struct{}{}
	err = r.finish(to)
	<-r.slots
	p.Rows = to.Extend(0) - skipped*spec.ChunkRows
	p.Chunks = to.Chunks()[skipped:]
	p.WorstError = to.WorstError()
	return p, err
}

// replay appends the spooled rows from first on, and then the tails.
func (r replayer) replay(to *hdf5io.DatasetWriter, d *spooled, first int64, tails []tail) error {
	var writes errgroup.Group
	write := func(do func() error) {
		r.slots <- struct{}{}
		writes.Go(func() error {
			defer func() { <-r.slots }()
			return r.peers.check(do())
		})
	}
	// Reads end with chunks, which are then compressed where they lie.
	step := d.spec.ChunkRows * max(1, columnar.LargestBlock/(d.spec.ChunkRows*d.rowSize))
	for next := first; next < d.rows && r.peers.failure(nil) == nil; {
		from := next
		rows := min(d.rows-next, step-to.Extend(0)%d.spec.ChunkRows)
		start := to.Extend(rows)
		write(func() error { return d.copyRows(to, start, from, rows) })
		next += rows
	}
	for _, t := range tails {
		start := to.Extend(int64(len(t.rows)) / d.rowSize)
		write(func() error { return to.WriteRawAt(start, t.rows, t.heapAddress) })
	}
	return r.peers.failure(writes.Wait())
}

func (d *spooled) copyRows(to *hdf5io.DatasetWriter, start, from, rows int64) error {
	data := pool.Bytes.Get(int(rows * d.rowSize))
	defer pool.Bytes.Put(data)
	if err := d.read(from, data); err != nil {
		return err
	}
	return to.WriteRawAt(start, data, d.spool.heapAddress)
}
