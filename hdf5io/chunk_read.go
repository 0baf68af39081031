package hdf5io

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.org/root2h5/internal/pool"
)

// readIndex checks the shape of a chunk and lists the chunks.
func (d *Dataset) readIndex() error {
	rank, dims := len(d.shape), d.layout.chunk
	if rank == 0 || len(dims) != rank+1 || dims[rank] != int64(d.datatype.size) {
		return malformed("chunks of shape %v in a dataset of %v and shape %v", dims, d.datatype, d.shape)
	}
	if size, ok := byteSize(d.datatype, dims[:rank]); !ok || size == 0 || size > math.MaxUint32 {
		return malformed("chunks of shape %v", dims[:rank])
	}
	if !slices.Equal(dims[1:rank], d.shape[1:]) {
		return unsupported("chunks that do not hold whole rows")
	}
	if d.layout.place.address == undefined {
		return nil
	}
	tree := treeReader{file: d.file, rank: rank, chunkRows: dims[0]}
	if err := tree.read(d.layout.place.address, anyLevel, 0, math.MaxInt64); err != nil {
		return err
	}
	d.chunks = tree.chunks
	var err error
	d.storedSize, err = disjointSize(d.chunks)
	return err
}

// disjointSize adds up the sizes of chunks. They must not overlap: a damaged address
// that leads to another chunk would pass that chunk's checksum.
func disjointSize(chunks []chunk) (int64, error) {
	byAddress := slices.Clone(chunks)
	slices.SortFunc(byAddress, func(a, b chunk) int { return cmp.Compare(a.address, b.address) })
	var size, end int64
	for _, c := range byAddress {
		if c.address < end {
			return 0, malformed("chunks overlap at byte %d", c.address)
		}
		size, end = size+int64(c.size), c.address+int64(c.size)
	}
	return size, nil
}

func (d *Dataset) readChunks(start int64, dst []byte) error {
	chunkRows := d.layout.chunk[0]
	for len(dst) > 0 {
		first := start % chunkRows
		rows := min(chunkRows-first, int64(len(dst))/d.rowSize)
		piece := dst[:rows*d.rowSize]
		i, found := slices.BinarySearchFunc(d.chunks, start-first, func(c chunk, row int64) int {
			return cmp.Compare(c.row, row)
		})
		if !found {
			fillWith(piece, d.fill)
		} else if err := d.readChunk(piece, d.chunks[i], first*d.rowSize); err != nil {
			return at(fmt.Sprint("chunk ", start/chunkRows), d.chunks[i].address, err)
		}
		start, dst = start+rows, dst[len(piece):]
	}
	return nil
}

// readChunk fills dst with the bytes of a chunk from an offset on.
func (d *Dataset) readChunk(dst []byte, c chunk, offset int64) error {
	var room [3]filter
	applied := d.pipeline.without(c.mask, room[:0])
	size, storedSize := d.layout.chunk[0]*d.rowSize, int64(c.size)
	if size/maxDeflateRatio > storedSize || len(applied) == 0 && size != storedSize {
		return malformed("%d bytes stored for %d", storedSize, size)
	}
	if len(applied) == 0 {
		return d.file.readInto(dst, c.address+offset)
	}
	stored, err := d.file.readPooled(extent{c.address, storedSize})
	defer pool.Bytes.Put(stored)
	if err != nil {
		return err
	}
	if int64(len(dst)) == size {
		return applied.undo(dst, stored)
	}
	whole := pool.Bytes.Get(int(size))
	defer pool.Bytes.Put(whole)
	if err := applied.undo(whole, stored); err != nil {
		return err
	}
	copy(dst, whole[offset:])
	return nil
}
