package hdf5io

import (
	"math/bits"
	"sort"
)

// Specification III.G, "Fractal Heap". Its space is a table of blocks, whose size doubles from row to row.
// A direct block holds objects, and a larger one is indirect: a table of its own.

const (
	fractalHeaderSize = 146
	blockPrefixSize   = 13 // signature, version and the address of the header

	fractalBlockChecksums = 0x02

	managedObject = 0x00
	hugeObject    = 0x10 // too large for a block, and kept apart
)

var hugeObjectRecords = recordType{1, 24}

// fractalHeap is a heap whose blocks have been read.
type fractalHeap struct {
	structure
	checksums            bool
	offsetSize           int
	width                int64
	firstSize, maxDirect int64
	blocks               []directBlock    // sorted by offset
	huge                 map[int64]extent // by key
}

type directBlock struct {
	offset int64 // in the space of the heap
	data   []byte
}

func (f *File) readFractalHeap(address int64) (*fractalHeap, error) {
	h := &fractalHeap{structure: f.structure()}
	err := h.load(address)
	h.structure = f.structure() // from here on it counts objects
	return h, at("fractal heap", address, err)
}

func (h *fractalHeap) load(address int64) error {
	filtersSize := h.cursor(extent{address + 7, 2})
	if filtersSize.u16() != 0 {
		return unsupported("filtered fractal heap") // whose header is longer
	}
	c := h.checked(extent{address, fractalHeaderSize}, "FRHP")
	c.version("fractal heap", 0, 0)
	c.take(4) // the sizes of an ID and of the filters
	h.checksums = c.u8()&fractalBlockChecksums != 0
	c.take(12) // the largest managed object and the next huge key
	hugeIndex := c.i64()
	c.take(80) // free space and statistics
	h.width = int64(c.u16())
	h.firstSize = c.i64()
	h.maxDirect = c.i64()
	h.offsetSize = (c.u16() + 7) / 8
	c.u16() // the rows that the root starts with
	root := c.i64()
	rows := c.u16()
	if h.width == 0 || h.firstSize <= 0 || h.offsetSize > 8 || h.firstRowBits()+rows > 62 {
		c.fail(malformed("%d rows of %d blocks, from %d bytes up", rows, h.width, h.firstSize))
	}
	if c.err == nil && hugeIndex != undefined {
		c.err = h.readHugeIndex(hugeIndex)
	}
	switch {
	case c.err != nil || root == undefined:
		return c.err
	case rows == 0:
		return h.readDirect(extent{root, h.firstSize}, 0)
	}
	return h.readIndirect(root, 0, rows)
}

func floorLog2(n int64) int { return bits.Len64(uint64(n)) - 1 }

func (h *fractalHeap) firstRowBits() int { return floorLog2(h.width) + floorLog2(h.firstSize) }

func (h *fractalHeap) readHugeIndex(address int64) error {
	records, err := h.file.readRecords(address, hugeObjectRecords)
	h.huge = make(map[int64]extent, len(records))
	for _, record := range records {
		c := cursor{rest: record}
		place := extent{c.i64(), c.i64()}
		h.huge[c.i64()] = place
	}
	return err
}

// checkPrefix decodes what follows the signature of a block.
func (h *fractalHeap) checkPrefix(c *cursor, offset int64) {
	c.version("fractal heap block", 0, 0)
	c.i64()
	if c.number(h.offsetSize) != offset {
		c.fail(malformed("the block for offset %d is another", offset))
	}
}

func (h *fractalHeap) readIndirect(address, offset int64, rows int) error {
	if rows < 1 {
		return malformed("an indirect block with no rows")
	}
	size := blockPrefixSize + int64(h.offsetSize) + int64(rows)*h.width*addressSize + checksumSize
	c := h.checked(extent{address, size}, "FHIB")
	h.checkPrefix(&c, offset)
	for i := int64(0); c.err == nil && len(c.rest) > 0; i++ {
		child := extent{c.i64(), h.firstSize << max(0, i/h.width-1)}
		switch {
		case child.address == undefined:
		case child.size <= h.maxDirect:
			c.err = h.readDirect(child, offset)
		default:
			c.err = h.readIndirect(child.address, offset, min(rows-1, floorLog2(child.size)-h.firstRowBits()+1))
		}
		offset += child.size
	}
	return c.err
}

func (h *fractalHeap) readDirect(place extent, offset int64) error {
	c := h.cursor(place)
	block := directBlock{offset, c.rest}
	c.signature("FHDB")
	h.checkPrefix(&c, offset)
	if h.checksums {
		// The checksum covers the whole block, with zeros in its own place.
		field := c.rest
		want := uint32(c.u32())
		if c.err == nil {
			clear(field[:checksumSize])
			if lookup3(block.data) != want {
				return errChecksum
			}
		}
	}
	h.blocks = append(h.blocks, block)
	return c.err
}

// object returns the bytes that an ID of up to 8 bytes stands for.
func (h *fractalHeap) object(id []byte) ([]byte, error) {
	c := cursor{rest: id}
	switch kind := c.u8(); kind {
	case managedObject:
		offset := c.number(h.offsetSize)
		return h.managed(offset, c.number(len(c.rest)))
	case hugeObject:
		if place, ok := h.huge[c.number(len(c.rest))]; ok {
			return h.read(place)
		}
	}
	// The only other kind is for objects that fit in their ID, which no link or attribute does.
	return nil, malformed("no object %x in the fractal heap", id)
}

func (h *fractalHeap) managed(offset, size int64) ([]byte, error) {
	if i := sort.Search(len(h.blocks), func(i int) bool { return h.blocks[i].offset > offset }); i > 0 {
		block := h.blocks[i-1]
		if start := offset - block.offset; size <= int64(len(block.data))-start {
			return block.data[start:][:size], h.count(size)
		}
	}
	return nil, malformed("no %d bytes at offset %d of the fractal heap", size, offset)
}
