package shuffle

import (
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/wholefile"
)

// pageFile is the scratch file. Its pages have one size, a power of two, since the kernel takes aligned writes twice as fast.
type pageFile struct {
	wholefile.Scratch
	size int
	end  atomic.Int64
	// spare is the bytes of pages that may still stay in memory.
	spare atomic.Int64
}

// page is some bytes in memory, or else where they were saved.
type page struct {
	data []byte
	at   int64
	size int
}

// save takes over a pooled buffer.
func (f *pageFile) save(data []byte) (page, error) {
	if f.spare.Add(-int64(f.size)) >= 0 {
		return page{data: data}, nil
	}
	defer pool.Bytes.Put(data)
	at := f.end.Add(int64(f.size)) - int64(f.size)
	_, err := f.WriteAt(data, at)
	return page{at: at, size: len(data)}, err
}

func (f *pageFile) appendPage(data []byte, p page) ([]byte, error) {
	if p.data != nil {
		return append(data, p.data...), nil
	}
	data = slices.Grow(data, p.size)[:len(data)+p.size]
	_, err := f.ReadAt(data[len(data)-p.size:], p.at)
	return data, err
}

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

func (b *bucket) add(row []byte, f *pageFile) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.rows++
	b.size += int64(len(row))
	if b.buffer == nil {
		b.buffer = pool.Bytes.Get(f.size)[:0]
	}
	for len(b.buffer)+len(row) > f.size {
		room := f.size - len(b.buffer)
		b.buffer = append(b.buffer, row[:room]...)
		row = row[room:]
		if err := b.spill(f); err != nil {
			return err
		}
		b.buffer = pool.Bytes.Get(f.size)[:0]
	}
	b.buffer = append(b.buffer, row...)
	return nil
}

// spill gives up the buffer.
func (b *bucket) spill(f *pageFile) error {
	if b.buffer == nil {
		return nil
	}
	saved, err := f.save(b.buffer)
	b.saved = append(b.saved, saved)
	b.buffer = nil
	return err
}

// appendRows appends all the rows to some data.
func (b *bucket) appendRows(data []byte, f *pageFile) (_ []byte, err error) {
	for _, p := range b.saved {
		data, err = f.appendPage(data, p)
		if err != nil {
			return nil, err
		}
	}
	return append(data, b.buffer...), nil
}

// drain gives away the rows one by one, and holds only a page or a row at a time.
func (b *bucket) drain(f *pageFile, take func(row []byte) error) error {
	err := b.spill(f)
	if err != nil {
		return err
	}
	var data []byte
	for _, p := range b.saved {
		data, err = f.appendPage(data, p)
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
