package shuffle

import (
	"math/bits"
	"slices"
	"sync/atomic"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/wholefile"
)

// smallestPage is the least that a bucket saves at a time, whatever the memory.
const smallestPage = 512

// Options say how to sort.
type Options struct {
	Piles int
	// Seed decides the order. With nil, the rows of a pile keep their order.
	Seed *int64
	// Memory is the bytes for buffers, and Dir is where the scratch file goes.
	Memory int64
	Dir    string
}

// Store holds the rows of any number of trees until it is closed: in memory while they fit, and then in a scratch file.
type Store struct {
	Options
	scratch wholefile.Scratch
	// pageSize is a power of two, since the kernel takes aligned writes twice as fast.
	pageSize int
	// end is the size of the scratch file, and held the bytes of the pages that are in memory.
	end, held atomic.Int64
	// filling has the buckets of the latest sorter. Each may need a page of memory for its buffer.
	filling [][]bucket
}

// NewStore returns an empty store.
func NewStore(options Options) *Store {
	s := &Store{Options: options, scratch: wholefile.Scratch{Dir: options.Dir}}
	s.pageSize = 1 << (bits.Len64(uint64(max(options.Memory/mostBuckets, smallestPage))) - 1)
	return s
}

// Close frees the scratch file. Blocks can no longer be loaded.
func (s *Store) Close() { s.scratch.Close() }

// saveBuffers makes pages of the latest sorter's buffers.
func (s *Store) saveBuffers() error {
	piles := s.filling
	s.filling = nil
	for _, buckets := range piles {
		for i := range buckets {
			if err := buckets[i].spill(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// page is some bytes in memory, or else where they were saved.
type page struct {
	data []byte
	at   int64
	size int
}

// save takes over a pooled buffer, whose capacity is a power of two.
func (s *Store) save(data []byte) (page, error) {
	room := s.Memory
	for _, buckets := range s.filling {
		room -= int64(len(buckets) * s.pageSize)
	}
	if s.held.Add(int64(cap(data))) <= room {
		return page{data: data}, nil
	}
	s.held.Add(-int64(cap(data)))
	defer pool.Bytes.Put(data)
	at := s.end.Add(int64(s.pageSize)) - int64(s.pageSize)
	_, err := s.scratch.WriteAt(data, at)
	return page{at: at, size: len(data)}, err
}

func (s *Store) appendPage(data []byte, p page) ([]byte, error) {
	if p.data != nil {
		return append(data, p.data...), nil
	}
	data = slices.Grow(data, p.size)[:len(data)+p.size]
	_, err := s.scratch.ReadAt(data[len(data)-p.size:], p.at)
	return data, err
}
