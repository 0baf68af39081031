package keyset

import (
	"cmp"
	"encoding/binary"
	"slices"

	"example.org/root2h5/internal/store/wholefile"
)

// blockKeys is the keys in a block, which is the unit of reading.
const blockKeys = 2048

// run is some sorted keys, in blocks. It is in memory or else in a file, and does not change once it is complete.
type run struct {
	keys int
	// lasts has the last key of each block.
	lasts  []Key
	blocks [][]Key
	file   *wholefile.Scratch
	// buffer holds the bytes of one block of the file.
	buffer []byte
}

// appendBlock adds keys that come after all the others. Only the last block may be short.
func (r *run) appendBlock(keys []Key) error {
	if len(keys) == 0 {
		return nil
	}
	offset := int64(r.keys) * keyBytes
	r.keys += len(keys)
	r.lasts = append(r.lasts, keys[len(keys)-1])
	if r.file == nil {
		r.blocks = append(r.blocks, slices.Clone(keys))
		return nil
	}
	r.buffer = r.buffer[:0]
	for _, key := range keys {
		for _, part := range key {
			r.buffer = binary.LittleEndian.AppendUint64(r.buffer, part)
		}
	}
	_, err := r.file.WriteAt(r.buffer, offset)
	return err
}

func (r *run) close() {
	if r.file != nil {
		r.file.Close()
	}
}

// cursor moves forwards through a run.
type cursor struct {
	run *run
	// rest is what is left of the block before the next.
	rest    []Key
	next    int
	storage []Key
}

// load moves to the start of a block.
func (c *cursor) load(block int) error {
	r := c.run
	c.next = block + 1
	if r.file == nil {
		c.rest = r.blocks[block]
		return nil
	}
	keys := min(blockKeys, r.keys-block*blockKeys)
	data := r.buffer[:keys*keyBytes]
	if _, err := r.file.ReadAt(data, int64(block)*blockKeys*keyBytes); err != nil {
		return err
	}
	c.storage = slices.Grow(c.storage[:0], keys)[:keys]
	for i := range keys * Parts {
		c.storage[i/Parts][i%Parts] = binary.LittleEndian.Uint64(data[8*i:])
	}
	c.rest = c.storage
	return nil
}

// fill makes rest empty only at the end of the run.
func (c *cursor) fill() error {
	if len(c.rest) > 0 || c.next == len(c.run.lasts) {
		return nil
	}
	return c.load(c.next)
}

// seek moves to the first key that is not less than one, and reports whether it is that key. It skips whole blocks.
func (c *cursor) seek(key Key) (bool, error) {
	lasts := c.run.lasts
	if c.next == 0 || compare(lasts[c.next-1], key) < 0 {
		skipped, _ := slices.BinarySearchFunc(lasts[c.next:], key, compare)
		if c.next+skipped == len(lasts) {
			return false, nil
		}
		if err := c.load(c.next + skipped); err != nil {
			return false, err
		}
	}
	i, found := slices.BinarySearchFunc(c.rest, key, compare)
	c.rest = c.rest[i:]
	return found, nil
}

// merge appends the keys of two runs, which have none in common, to an empty one.
func (r *run) merge(first, second *run) error {
	a := &cursor{run: first}
	b := &cursor{run: second}
	block := make([]Key, 0, blockKeys)
	for range first.keys + second.keys {
		if err := cmp.Or(a.fill(), b.fill()); err != nil {
			return err
		}
		if len(a.rest) == 0 || len(b.rest) > 0 && compare(b.rest[0], a.rest[0]) < 0 {
			a, b = b, a
		}
		block = append(block, a.rest[0])
		a.rest = a.rest[1:]
		if len(block) < blockKeys {
			continue
		}
		if err := r.appendBlock(block); err != nil {
			return err
		}
		block = block[:0]
	}
	return r.appendBlock(block)
}
