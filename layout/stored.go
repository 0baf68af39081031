package layout

import (
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
)

// storedArray is a dataset with what is needed to check its content.
type storedArray struct {
	dataset *hdf5io.Dataset
	entry   datasetEntry
	sums    *hdf5io.Dataset // nil when checksums are skipped
}

// verify checks n blocks, from block first on, against their checksums.
func (s *storedArray) verify(first int64, n int, block func(i int) []byte) error {
	if s.sums == nil {
		return nil
	}
	sums := pool.Bytes.Get(n * checksumSize)
	defer pool.Bytes.Put(sums)
	if err := s.sums.ReadAt(s.entry.FirstChecksum+first, sums); err != nil {
		return err
	}
	for i := range n {
		if checksum(block(i)) != le.Uint32(sums[i*checksumSize:]) {
			start := (first + int64(i)) * s.entry.BlockRows
			last := start + min(s.entry.BlockRows, s.entry.Rows-start) - 1
			return fmt.Errorf("%s: rows %d to %d: %w", s.dataset.Path(), start, last, ErrChecksum)
		}
	}
	return nil
}

// checkRange refuses rows that offsets or the schema call for, and that the dataset does not have.
func (s *storedArray) checkRange(r events.Range) error {
	if r.End > s.entry.Rows {
		return altered(s.dataset.Path(), "it has %d rows, but %d are called for", s.entry.Rows, r.End)
	}
	return nil
}

// blockReader reads rows of numbers, a whole block at a time. It keeps a block until its last row has been read.
type blockReader struct {
	storedArray
	held events.Range
	data []byte // the rows held
}

// read passes the rows of r to use, in order and in pieces that are valid only during the call.
func (b *blockReader) read(r events.Range, use func(rows []byte)) error {
	if err := b.checkRange(r); err != nil {
		return err
	}
	width := b.dataset.RowSize()
	for row := r.Start; row < r.End; {
		if row < b.held.Start || row >= b.held.End {
			if err := b.load(row / b.entry.BlockRows); err != nil {
				return err
			}
		}
		end := min(r.End, b.held.End)
		use(b.data[(row-b.held.Start)*width : (end-b.held.Start)*width])
		if row = end; row == b.held.End {
			b.release()
		}
	}
	return nil
}

func (b *blockReader) load(block int64) error {
	b.release()
	start := block * b.entry.BlockRows
	rows := min(b.entry.BlockRows, b.entry.Rows-start)
	size := rows * b.dataset.RowSize()
	if (size-maxUnwritten)/maxDeflateRatio > b.dataset.StoredSize() {
		return altered(b.dataset.Path(), "%d stored bytes cannot hold a block of %d", b.dataset.StoredSize(), size)
	}
	b.data = pool.Bytes.Get(int(size))
	if err := b.dataset.ReadAt(start, b.data); err != nil {
		return err
	}
	if err := b.verify(block, 1, func(int) []byte { return b.data }); err != nil {
		return err
	}
	b.held = events.Range{Start: start, End: start + rows}
	return nil
}

// A block is allocated only if it is small or the file could hold it.
const (
	maxUnwritten    = 16 << 20
	maxDeflateRatio = 1032
)

func (b *blockReader) release() {
	pool.Bytes.Put(b.data)
	b.held, b.data = events.Range{}, nil
}
