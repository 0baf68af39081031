package rootio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/root/zip"
)

// basket is some consecutive entries of one branch, uncompressed (io/doc/TFile/ttree.md).
type basket struct {
	events.Range
	data []byte
	// starts holds where each entry starts, counted from the start of the key, as big-endian uint32. Without it, every
	// entry takes stride bytes. A decoded copy would double the memory of a NanoAOD's baskets.
	starts []byte
	stride int
	// uneven says that the data does not divide into strides.
	uneven bool
	keyLen int
	// displacements, if entries have been moved since they were written, holds where each was: big-endian int32.
	displacements []byte
	// storage is the pooled buffer behind data, and madeStarts the one behind starts if the file has them in another form.
	storage, madeStarts []byte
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
	pool.Bytes.Put(k.madeStarts)
	*k = basket{}
}

// offset returns where entry i of the basket starts, which is where entry i-1 ends.
func (k *basket) offset(i int) int {
	switch {
	case k.starts == nil:
		return i * k.stride
	case 4*i == len(k.starts):
		return len(k.data)
	}
	return int(binary.BigEndian.Uint32(k.starts[4*i:])) - k.keyLen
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
	k.starts = table[:4*n]
	entry := func(i int) uint32 { return binary.BigEndian.Uint32(table[4*i:]) }
	if h.features == storesSizes {
		k.sumSizes(n, func(i int) int64 { return int64(entry(i + 1)) }) // each entry has the size of the one before it
	} else if mask != math.MaxUint32 {
		k.makeStarts(n, func(i int) uint32 { return entry(i) & mask })
	}
	if k.offset(0) < 0 || !simd.Rises(k.starts) || k.offset(n-1) > len(k.data) {
		return errors.New("its table of offsets is out of order")
	}
	return nil
}

func (k *basket) makeStarts(entries int, start func(i int) uint32) {
	k.madeStarts = pool.Bytes.Get(4 * entries)
	for i := range entries {
		binary.BigEndian.PutUint32(k.madeStarts[4*i:], start(i))
	}
	k.starts = k.madeStarts
}

// sumSizes makes the starts from the sizes of all entries but the last. The sum stops at the largest uint32, so that
// the caller finds it past the end of the data.
func (k *basket) sumSizes(entries int, size func(i int) int64) {
	start := int64(k.keyLen)
	k.makeStarts(entries, func(i int) uint32 {
		if i > 0 {
			start = min(start+size(i-1), math.MaxUint32)
		}
		return uint32(start)
	})
}
