package hdf5io

import (
	"fmt"

	"example.org/root2h5/internal/pool"
)

// read fills dst, which has the size of the selection, with little-endian elements.
func (d *Dataset) read(s selection, dst []byte) error {
	if len(dst) == 0 {
		return nil
	}
	var shares [maxRank]share
	var steps [maxRank]step
	// Data that is not chunked reads as one chunk.
	t := tiling{selection: s, chunkShape: d.shape, elementSize: int64(d.datatype.size), shares: shares[:]}
	if d.layout.class == layoutChunked {
		t.chunkShape = d.layout.chunk[:len(d.shape)]
	}
	t.first()
	for more := true; more; more = t.next() {
		p, from, to := t.pattern(steps[:0])
		if err := d.readPart(p, dst[to:], t.index(d.shape), from); err != nil {
			return err
		}
	}
	d.datatype.toLittleEndian(dst)
	return nil
}

// readPart copies a pattern that begins at an offset in the chunk of that index.
func (d *Dataset) readPart(p pattern, dst []byte, index, offset int64) error {
	c, stored := d.findChunk(index)
	switch {
	case stored:
		if err := d.readChunk(p, dst, c, offset); err != nil {
			return at(fmt.Sprint("chunk ", index), c.address, err)
		}
	case d.layout.class == layoutCompact:
		p.copy(dst, d.layout.data[offset:])
	case d.layout.class == layoutContiguous && d.layout.place.address != undefined:
		return p.gather(dst, d.file, d.layout.place.address+offset)
	default:
		p.fill(dst, d.fill)
	}
	return nil
}

func (d *Dataset) readChunk(p pattern, dst []byte, c chunk, offset int64) error {
	var room [4]filter
	applied := d.pipeline.without(c.mask, room[:0])
	size := d.chunkSize
	storedSize := int64(c.size)
	if size/applied.maxRatio() > storedSize || len(applied) == 0 && size != storedSize {
		return malformed("%d bytes stored for %d", storedSize, size)
	}
	if len(applied) == 0 {
		return p.gather(dst, d.file, c.address+offset)
	}
	stored, err := d.file.readPooled(extent{c.address, storedSize})
	defer pool.Bytes.Put(stored)
	if err != nil {
		return err
	}
	if p.run == size {
		return applied.undo(dst[:size], stored)
	}
	whole := pool.Bytes.Get(int(size))
	defer pool.Bytes.Put(whole)
	if err := applied.undo(whole, stored); err != nil {
		return err
	}
	p.copy(dst, whole[offset:])
	return nil
}
