package hdf5io

import (
	"cmp"
	"slices"

	"example.org/root2h5/internal/pool"
)

// pendingChunk is a chunk that has only some of its rows.
type pendingChunk struct {
	index int64
	rows  int64  // how many rows have been written to it
	data  []byte // pooled, and as long as the furthest row needs
	// forcedMask, if not 0, is a filter mask that makes the chunk skip ZFP.
	forcedMask uint32
}

// fill cuts rows at the bounds of chunks, and writes each chunk that is then complete.
func (d *DatasetWriter) fill(start int64, data []byte) error {
	for len(data) > 0 {
		index := start / d.spec.ChunkRows
		first := start % d.spec.ChunkRows
		rows := min(d.spec.ChunkRows-first, int64(len(data))/d.rowSize)
		piece := data[:rows*d.rowSize]
		if err := d.fillChunk(index, first, piece); err != nil {
			return err
		}
		start += rows
		data = data[len(piece):]
	}
	return nil
}

// fillChunk puts rows in one chunk, from its row first on, and writes the chunk if it is then complete.
func (d *DatasetWriter) fillChunk(index, first int64, data []byte) error {
	rows := int64(len(data)) / d.rowSize
	if rows == d.spec.ChunkRows {
		return d.writeChunk(pendingChunk{index: index, rows: rows, data: data})
	}
	merged := d.merge(index, first, data)
	if merged.rows == d.spec.ChunkRows {
		return d.writePending(merged)
	}
	return nil
}

// merge copies a fragment into its chunk. If that completes the chunk, the caller now owns it.
func (d *DatasetWriter) merge(index, first int64, fragment []byte) pendingChunk {
	d.mu.Lock()
	defer d.mu.Unlock()
	i, found := slices.BinarySearchFunc(d.pending, index, func(p pendingChunk, index int64) int {
		return cmp.Compare(p.index, index)
	})
	if !found {
		d.pending = slices.Insert(d.pending, i, pendingChunk{index: index})
	}
	p := &d.pending[i]
	offset := int(first * d.rowSize)
	p.data = pool.Bytes.Extend(p.data, max(0, offset+len(fragment)-len(p.data)))
	copy(p.data[offset:], fragment)
	p.rows += int64(len(fragment)) / d.rowSize
	merged := *p
	if merged.rows == d.spec.ChunkRows {
		d.pending = slices.Delete(d.pending, i, i+1)
	}
	return merged
}

// writePending writes a chunk that will get no more rows, and recycles its storage.
func (d *DatasetWriter) writePending(p pendingChunk) error {
	// Only a first chunk can be cut to its length. A later one is padded.
	filled := len(p.data)
	rows := d.chunkRowsFor(p.index*d.spec.ChunkRows + p.rows)
	p.data = pool.Bytes.Extend(p.data, int(rows*d.rowSize)-filled)
	clear(p.data[filled:])
	defer pool.Bytes.Put(p.data)
	return d.writeChunk(p)
}

func (d *DatasetWriter) writeChunk(c pendingChunk) error {
	var s stages
	defer s.release()
	stored, mask := d.filterChunk(&s, c)
	address, err := d.file.chunks.write(stored)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.chunks = append(d.chunks, chunk{index: c.index, address: address, size: uint32(len(stored)), mask: mask})
	return nil
}

func (d *DatasetWriter) sortChunks() {
	slices.SortFunc(d.chunks, func(a, b chunk) int { return cmp.Compare(a.index, b.index) })
}

// writeIndex returns the address of the index of the chunks.
func (d *DatasetWriter) writeIndex(out *metadataWriter, k int) int64 {
	d.sortChunks()
	return treeWriter{out: out, rank: d.rank(), k: k, chunks: int64(len(d.chunks)), chunkRows: d.storedChunkRows()}.write(d.chunks)
}
