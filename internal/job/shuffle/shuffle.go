// Package shuffle sorts the rows of a tree into piles, and puts each pile in a random order, in bounded memory.
//
// Each row gets a key that depends only on the seed and the row's number. A [Sorter] takes rows in any order, from any
// goroutine, and appends each to the bucket of its pile and of the first bits of its key. Full pages go to the [Store],
// which has a scratch file for those that do not fit in memory. In the end the buckets are joined or divided into [Block]s
// of a few megabytes, each of which is sorted in memory when it is loaded. So neither the order nor the blocks depend on
// threads or memory.
package shuffle

import (
	"context"
	"encoding/binary"
	"math/bits"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

const (
	// mostBuckets is how many buckets are filled at once, in all piles together.
	mostBuckets = 1024
	// fewestBuckets keeps the threads from waiting for each other.
	fewestBuckets = 64
	// fewestRows is about the least that is worth a bucket.
	fewestRows = 16
	// blockBytes is the size up to which buckets are joined. One of more than twice that size is divided.
	blockBytes = 4 << 20
)

// Sorter sorts the rows of one tree.
type Sorter struct {
	*Store
	tree  *schema.Tree
	codec codec
	// piles has the buckets of each pile, by the first bits of the key.
	piles [][]bucket
}

// NewSorter returns a sorter for all the rows of a tree, whose Entries have to be right.
// No more rows may be added to earlier sorters.
func (store *Store) NewSorter(tree *schema.Tree) (*Sorter, error) {
	if err := store.saveBuffers(); err != nil {
		return nil, err
	}
	s := &Sorter{Store: store, tree: tree, codec: newCodec(tree)}
	for range s.Piles {
		s.piles = append(s.piles, make([]bucket, s.bucketsPerPile()))
	}
	store.filling = s.piles
	return s, nil
}

// bucketsPerPile returns a power of two. Few buckets are faster, since their pages stay in the processor's cache.
// So if the size of the rows is known, there are only as many buckets as there will be blocks.
func (s *Sorter) bucketsPerPile() int {
	most := mostBuckets >> bits.Len(uint(s.Piles-1))
	most = max(2, min(most, 1<<bits.Len64(uint64(s.tree.Entries/fewestRows))))
	if len(s.codec.others) > 0 {
		return most
	}
	blocks := s.tree.Entries * (headerSize + s.codec.fixedWidth) / (2 * blockBytes)
	return min(most, max(fewestBuckets, 1<<bits.Len64(uint64(blocks))))
}

// key is different for each row, and its first bits are evenly spread.
func (s *Sorter) key(row int64) uint64 {
	if s.Seed == nil {
		return uint64(row) << bits.LeadingZeros64(uint64(s.tree.Entries))
	}
	return scramble(scramble(uint64(row)) ^ scramble(uint64(*s.Seed)+1))
}

// scramble is the finalizer of SplitMix64, which maps no two numbers to one.
func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Add takes some consecutive rows, with a column for each product of the tree. piles has the pile of each row as an int8,
// which is negative for a row that is in none. If it is nil, all are in the first.
func (s *Sorter) Add(rows events.Range, columns []events.Column, piles []byte) error {
	var row []byte
	for i := range int(rows.Len()) {
		pile := 0
		if piles != nil {
			pile = int(int8(piles[i]))
		}
		if pile < 0 {
			continue
		}
		key := s.key(rows.Start + int64(i))
		row = s.codec.appendRow(row[:0], key, columns, i)
		if err := pick(s.piles[pile], key, 0).add(row, s.Store); err != nil {
			return err
		}
	}
	return nil
}

// Blocks returns the rows of a pile, in order. It is called once for each pile, after all rows have been added.
func (s *Sorter) Blocks(ctx context.Context, pile int) ([]*Block, error) {
	return s.appendBlocks(ctx, nil, s.piles[pile], bitsFor(s.piles[pile]))
}

func (s *Sorter) appendBlocks(ctx context.Context, blocks []*Block, buckets []bucket, used int) ([]*Block, error) {
	for i := range buckets {
		b := &buckets[i]
		if b.rows == 0 {
			continue
		}
		size := s.loadedSize(b)
		if size > 2*blockBytes && b.rows > 1 {
			parts, err := s.divide(ctx, b, used)
			if err != nil {
				return nil, err
			}
			blocks, err = s.appendBlocks(ctx, blocks, parts, used+bitsFor(parts))
			if err != nil {
				return nil, err
			}
			continue
		}
		if len(blocks) == 0 || blocks[len(blocks)-1].Bytes+size > blockBytes {
			blocks = append(blocks, &Block{sorter: s})
		}
		blocks[len(blocks)-1].add(b)
	}
	return blocks, nil
}

// loadedSize estimates the bytes of a bucket's rows once they have their padding again.
func (s *Sorter) loadedSize(b *bucket) int64 { return max(b.size, b.rows*s.codec.fixedWidth) }

// divide sorts the rows of a bucket into smaller ones, by the next bits of their keys.
func (s *Sorter) divide(ctx context.Context, b *bucket, used int) ([]bucket, error) {
	parts := make([]bucket, min(mostBuckets, 1<<bits.Len64(uint64(s.loadedSize(b)/blockBytes))))
	err := b.drain(s.Store, func(row []byte) error {
		return pick(parts, binary.LittleEndian.Uint64(row), used).add(row, s.Store)
	})
	if err != nil {
		return nil, err
	}
	for i := range parts {
		if err := parts[i].spill(s.Store); err != nil {
			return nil, err
		}
	}
	return parts, ctx.Err()
}
