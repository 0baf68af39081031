package layout

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/columnar"
)

// storedArray is a dataset with what is needed to check its content. Each reader has its own.
type storedArray struct {
	dataset *hdf5io.Dataset
	entry   datasetEntry
	sums    *hdf5io.Dataset // nil when checksums are skipped
	// known has the checksums of some blocks, from knownFrom on.
	known     []byte
	knownFrom int64
}

// storedArrays has the open datasets of one product.
type storedArrays map[*columnar.Array]storedArray

func (s storedArrays) blocks(a *columnar.Array) columnar.Blocks { return s[a].blocks() }

// checksums returns the checksums of at least n blocks, from block first on. It reads ahead, since each read decodes a chunk.
func (s *storedArray) checksums(first, n int64) ([]byte, error) {
	const ahead = 32
	if first < s.knownFrom || (first+n-s.knownFrom)*checksumSize > int64(len(s.known)) {
		row := s.entry.FirstChecksum + first
		size := int(max(n, min(ahead, s.sums.Rows()-row))) * checksumSize
		s.known = slices.Grow(s.known[:0], size)[:size]
		s.knownFrom = first
		if err := s.sums.ReadAt(row, s.known); err != nil {
			s.known = nil
			return nil, err
		}
	}
	return s.known[(first-s.knownFrom)*checksumSize:], nil
}

// verify checks n blocks, from block first on, against their checksums.
func (s *storedArray) verify(first int64, n int, block func(i int) []byte) error {
	if s.sums == nil {
		return nil
	}
	sums, err := s.checksums(first, int64(n))
	if err != nil {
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

func (s *storedArray) load(dst []byte, rows events.Range) ([]byte, error) {
	size := rows.Len() * s.dataset.RowSize()
	if err := checkCouldHold(s.dataset, size); err != nil {
		return dst, err
	}
	dst = pool.Bytes.Extend(dst, int(size))
	data := dst[len(dst)-int(size):]
	if err := s.dataset.ReadAt(rows.Start, data); err != nil {
		return dst, err
	}
	return dst, s.verify(rows.Start/s.entry.BlockRows, 1, func(int) []byte { return data })
}
