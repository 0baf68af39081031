package shuffle

import (
	"math/bits"
	"slices"
	"sync"

	"example.org/root2h5/internal/pool"
)

// bucket holds the rows whose keys begin alike, end to end and in no order. A row may go on in the next page.
type bucket struct {
	mu    sync.Mutex // guards all, while rows are added
	saved []page
	// buffer has the bytes after the saved pages, in pooled storage.
	buffer     []byte
	rows, size int64
}

// pick returns the bucket for a key, of which so many first bits have been used already. The buckets are a power of two.
func pick(buckets []bucket, key uint64, used int) *bucket {
	return &buckets[key<<used>>(64-bitsFor(buckets))]
}

func bitsFor(buckets []bucket) int { return bits.TrailingZeros(uint(len(buckets))) }

func (b *bucket) add(row []byte, s *Store) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rows++
	b.size += int64(len(row))
	for len(b.buffer)+len(row) > s.pageSize {
		room := s.pageSize - len(b.buffer)
		b.extend(row[:room])
		row = row[room:]
		if err := b.spill(s); err != nil {
			return err
		}
		b.buffer = pool.Bytes.Get(s.pageSize)[:0]
	}
	b.extend(row)
	return nil
}

// extend lets the first buffer grow as it fills, since the buckets of a small tree get far less than a page.
func (b *bucket) extend(data []byte) {
	end := len(b.buffer)
	b.buffer = pool.Bytes.Extend(b.buffer, len(data))
	copy(b.buffer[end:], data)
}

// spill gives up the buffer.
func (b *bucket) spill(s *Store) error {
	if b.buffer == nil {
		return nil
	}
	saved, err := s.save(b.buffer)
	b.saved = append(b.saved, saved)
	b.buffer = nil
	return err
}

// appendRows appends all the rows to some data.
func (b *bucket) appendRows(data []byte, s *Store) (_ []byte, err error) {
	for _, p := range b.saved {
		data, err = s.appendPage(data, p)
		if err != nil {
			return nil, err
		}
	}
	return append(data, b.buffer...), nil
}

// drain gives away the rows one by one, and holds only a page or a row at a time.
func (b *bucket) drain(s *Store, take func(row []byte) error) error {
	err := b.spill(s)
	if err != nil {
		return err
	}
	var data []byte
	for _, p := range b.saved {
		data, err = s.appendPage(data, p)
		if err != nil {
			return err
		}
		taken := 0
		for row := range rowsIn(data) {
			if err := take(row); err != nil {
				return err
			}
			taken += len(row)
		}
		data = slices.Delete(data, 0, taken)
	}
	b.saved = nil
	return nil
}
