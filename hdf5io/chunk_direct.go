package hdf5io

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"example.org/root2h5/internal/pool"
)

// ReadChunk appends a chunk to dst as it is stored, undoing no filter and checking no checksum. Chunks are numbered with
// the last axis varying fastest. The mask has a bit for each filter that the chunk skipped, the lowest for the first.
// If the chunk was never written, the error matches [fs.ErrNotExist].
func (d *Dataset) ReadChunk(dst []byte, index int64) (_ []byte, mask uint32, err error) {
	c, found := d.findChunk(index)
	if !found {
		return dst, 0, within(d.path, &kindError{fmt.Sprint("no chunk ", index), fs.ErrNotExist})
	}
	if err := d.file.reads.enter(); err != nil {
		return dst, 0, within(d.path, err)
	}
	defer d.file.reads.leave()
	stored, err := d.file.readPooled(extent{c.address, int64(c.size)})
	defer pool.Bytes.Put(stored)
	if err != nil {
		return dst, 0, within(d.path, err)
	}
	return append(dst, stored...), c.mask, nil
}

func (d *Dataset) findChunk(index int64) (chunk, bool) {
	i, found := slices.BinarySearchFunc(d.chunks, index, func(c chunk, index int64) int { return cmp.Compare(c.index, index) })
	if !found {
		return chunk{}, false
	}
	return d.chunks[i], true
}

// AppendChunk appends rows that are one chunk which is filtered already, apart from the filters in the mask.
// It is [DatasetWriter.Adopt] for bytes, and OnChunk is not called. A partial chunk is padded to a whole one
// before it is filtered, and cannot be the first.
func (d *DatasetWriter) AppendChunk(rows int64, stored []byte, mask uint32) error {
	switch {
	case len(stored) == 0 || len(stored) > maxChunkSize:
		return within(d.path, errors.New("a stored chunk is empty or not under 2 GiB"))
	case d.Extend(0) == 0 && rows < d.spec.ChunkRows:
		return within(d.path, errors.New("the first chunk is partial: give the dataset chunks of its length"))
	}
	address, err := d.file.out.write(stored)
	if err != nil {
		return within(d.path, err)
	}
	return d.Adopt(rows, []Chunk{{address, uint32(len(stored)), mask}})
}
