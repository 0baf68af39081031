package rootio

import (
	"encoding/binary"
	"errors"
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/root/zip"
)

// basket is some consecutive entries of one branch, uncompressed (io/doc/TFile/ttree.md).
type basket struct {
	events.Range
	data []byte
	// offsets holds where each entry starts in data, then where the last one ends.
	// Without it, every entry takes stride bytes.
	offsets []int64
	stride  int
	// uneven says that the data does not divide into strides.
	uneven bool
	keyLen int
	// displacements, if entries have been moved since they were written, holds where each was: big-endian int32.
	displacements []byte
	// storage is the pooled buffer behind data.
	storage []byte
}

// basketHeader is what a basket adds to its key.
type basketHeader struct {
	version, entries int
	// last is where the entries end, counted from the start of the key.
	last int
	flag int
	// features are ROOT's TIOFeatures.
	features uint8
}

// storesSizes is ROOT's only I/O feature so far: a basket's table, if it has one, holds sizes in place of offsets.
const storesSizes = 1

func readBasketHeader(c *wire.Cursor) basketHeader {
	h := basketHeader{version: int(c.U16())}
	c.U32() // the buffer's size
	if c.I32() < 0 {
		h.features = c.U8()
	}
	h.entries = c.Count()
	h.last = c.Count()
	h.flag = int(c.U8())
	return h
}

func readBasketKey(c *wire.Cursor) (keyHeader, basketHeader) {
	key := readKeyHeader(c)
	if class := c.Text(); c.Err() == nil && string(class) != "TBasket" {
		c.Failf("no basket is there")
	}
	c.Text()
	c.Text()
	return key, readBasketHeader(c)
}

func embeddedEntries(embedded []byte) int {
	_, h := readBasketKey(wire.NewCursor(embedded))
	return h.entries
}

func (k *basket) release() {
	pool.Bytes.Put(k.storage)
	pool.Int64s.Put(k.offsets)
	*k = basket{}
}

// offset returns where entry i of the basket starts, which is where entry i-1 ends.
func (k *basket) offset(i int) int {
	if k.offsets == nil {
		return i * k.stride
	}
	return int(k.offsets[i])
}

// point sets a cursor to the entries [from, to) of the basket.
func (k *basket) point(c *wire.Cursor, from, to int) {
	start := k.offset(from)
	origin := k.keyLen
	if 4*from+4 <= len(k.displacements) {
		origin = int(binary.BigEndian.Uint32(k.displacements[4*from:])) - start
	}
	c.Reset(k.data, start, k.offset(to), origin)
}

// load reads a basket into k, which is empty.
func (k *basket) load(f *File, l *basketLocation) error { return k.loadAmong(f, l, &neighbours{}) }

// loadAmong is load for a basket that may have been read together with its neighbours in the file.
func (k *basket) loadAmong(f *File, l *basketLocation, near *neighbours) error {
	k.Range = l.Range
	if l.embedded != nil {
		return k.parseEmbedded(l.embedded)
	}
	size := l.stored
	if size == 0 {
		key, _, err := f.keyAt(l.at)
		if err != nil {
			return err
		}
		size = key.stored
	}
	if err := f.bytes.Check(l.at, int64(size)); err != nil {
		return err
	}
	k.storage = pool.Bytes.Get(size)
	if err := near.read(f.bytes, k.storage, l.at); err != nil {
		return err
	}
	return k.parse(l.at)
}

// parse reads the record in k.storage, which lay at the given position of the file: a key, and then the entries and
// their offsets, perhaps compressed.
func (k *basket) parse(at int64) error {
	var c wire.Cursor
	c.Reset(k.storage, 0, len(k.storage), 0)
	key, h := readBasketKey(&c)
	if c.Err() != nil {
		return c.Err()
	}
	if key.at != at {
		return fmt.Errorf("its key says that it is at byte %d", key.at)
	}
	if key.keyLen > key.stored || key.stored > len(k.storage) {
		return errors.New("its size is not what its branch says")
	}
	body := k.storage[key.keyLen:key.stored]
	if len(body) < key.size {
		stored := k.storage
		defer pool.Bytes.Put(stored)
		var err error
		k.storage, err = zip.Decompress(body, int64(key.size))
		if err != nil {
			return err
		}
		body = k.storage
	}
	c.Reset(body, 0, len(body), 0)
	k.keyLen = key.keyLen
	k.data = c.Take(h.last - key.keyLen)
	var table []byte
	if c.Left() > 0 {
		table = c.Take(4 * c.Count())
	}
	if c.Left() > 0 {
		k.displacements = c.Take(4 * c.Count())
	}
	if c.Err() != nil {
		return c.Err()
	}
	return k.index(h, table, ^uint32(0))
}

// parseEmbedded reads a basket that is part of its tree's record: a key, the offsets, then a copy of its buffer.
func (k *basket) parseEmbedded(embedded []byte) error {
	const noTableFlag, displacedFlag, packedFlag = 80, 40, 20
	c := wire.NewCursor(embedded)
	key, h := readBasketKey(c)
	var table []byte
	mask := ^uint32(0)
	if h.flag < noTableFlag && h.flag%10 != 2 {
		table = c.Take(4 * c.Count())
		if h.flag > displacedFlag {
			k.displacements = c.Take(4 * c.Count())
		} else if h.flag > packedFlag {
			mask >>= 8
		}
	}
	if h.version < 2 {
		c.U32()
	}
	c.Take(key.keyLen)
	k.keyLen = key.keyLen
	k.data = c.Take(h.last - key.keyLen)
	if c.Err() != nil {
		return c.Err()
	}
	h.features &^= storesSizes
	return k.index(h, table, mask)
}

// index finds where the entries start, from a table of big-endian offsets or sizes, if there is one.
func (k *basket) index(h basketHeader, table []byte, mask uint32) error {
	n := h.entries
	switch {
	case h.features&^storesSizes != 0:
		return fmt.Errorf("it has the I/O features %#x of a later ROOT: %w", h.features, errors.ErrUnsupported)
	case int64(n) < k.Len():
		return fmt.Errorf("it has %d entries, and its branch says %d", n, k.Len())
	case len(table) == 0:
		k.stride = len(k.data) / n
		k.uneven = len(k.data)%n != 0
		return nil
	case len(table) < 4*n:
		return errors.New("its table of offsets is too short")
	}
	k.offsets = pool.Int64s.Get(n + 1)
	ordered := true
	if h.features == storesSizes {
		sumSizes(k.offsets[:n], table)
	} else {
		ordered = readOffsets(k.offsets[:n], table, mask, int64(k.keyLen))
	}
	k.offsets[n] = int64(len(k.data))
	if !ordered || k.offsets[n-1] > k.offsets[n] {
		return errors.New("its table of offsets is out of order")
	}
	return nil
}

// readOffsets decodes a table of offsets, and reports whether they rise from 0. It takes two at a time,
// because NanoAOD has nearly as many offsets as values.
func readOffsets(offsets []int64, table []byte, mask uint32, keyLen int64) (ordered bool) {
	var previous, backwards int64
	for len(offsets) >= 2 && len(table) >= 8 {
		pair := binary.BigEndian.Uint64(table)
		a := int64(uint32(pair>>32)&mask) - keyLen
		b := int64(uint32(pair)&mask) - keyLen
		backwards |= (a - previous) | (b - a)
		offsets[0] = a
		offsets[1] = b
		previous = b
		offsets = offsets[2:]
		table = table[8:]
	}
	if len(offsets) > 0 {
		offsets[0] = int64(binary.BigEndian.Uint32(table)&mask) - keyLen
		backwards |= offsets[0] - previous
	}
	return backwards >= 0
}

// sumSizes reads a table in which each entry has the size of the one before it.
func sumSizes(offsets []int64, table []byte) {
	offsets[0] = 0
	for i := 1; i < len(offsets); i++ {
		offsets[i] = offsets[i-1] + int64(binary.BigEndian.Uint32(table[4*i:]))
	}
}
