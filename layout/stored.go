package layout

import (
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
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
		if columnar.Checksum(block(i)) != le.Uint32(sums[i*checksumSize:]) {
			start := (first + int64(i)) * s.entry.BlockRows
			last := start + min(s.entry.BlockRows, s.entry.Rows-start) - 1
			return fmt.Errorf("%s: rows %d to %d: %w", s.dataset.Path(), start, last, ErrChecksum)
		}
	}
	return nil
}

func (s storedArray) blocks() columnar.Blocks {
	return columnar.Blocks{Path: s.dataset.Path(), Rows: s.entry.Rows, BlockRows: s.entry.BlockRows, Load: s.load}
}

// checkCouldHold refuses a size that is not worth allocating.
func checkCouldHold(d *hdf5io.Dataset, size int64) error {
	if !d.CouldHold(size) {
		return columnar.Altered(d.Path(), "%d stored bytes cannot hold %d", d.StoredSize(), size)
	}
	return nil
}

func (s *storedArray) load(rows events.Range) ([]byte, error) {
	size := rows.Len() * s.dataset.RowSize()
	if err := checkCouldHold(s.dataset, size); err != nil {
		return nil, err
	}
	data := pool.Bytes.Get(int(size))
	if err := s.dataset.ReadAt(rows.Start, data); err != nil {
		return nil, err
	}
	return data, s.verify(rows.Start/s.entry.BlockRows, 1, func(int) []byte { return data })
}
