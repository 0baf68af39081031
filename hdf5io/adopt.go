package hdf5io

import (
	"cmp"
	"fmt"
	"slices"
)

// Claim sets aside size bytes at the end of the file, for the caller to fill, and returns their address.
func (w *Writer) Claim(size int64) (address int64) { return w.out.claim(size) }

// Chunk is where a filtered chunk is stored.
type Chunk struct {
	Address int64
	Size    uint32
	// Mask has a bit for each filter that was skipped.
	Mask uint32
}

// Chunks returns, in order, the chunks of a dataset that is finished.
func (d *DatasetWriter) Chunks() []Chunk {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sortChunks()
	return exportChunks(d.chunks)
}

// Chunks returns, in order, the chunks that are stored. A dataset that takes the place of this one after [Reopen]
// can adopt those that do not change.
func (d *Dataset) Chunks() []Chunk { return exportChunks(d.chunks) }

func exportChunks(stored []chunk) []Chunk {
	chunks := make([]Chunk, len(stored))
	for i, c := range stored {
		chunks[i] = Chunk{c.address, c.size, c.mask}
	}
	return chunks
}

// Adopt appends rows whose chunks are in the file already, to a dataset that ends with a full chunk.
// If the last of them is partial, the dataset takes no more rows. It must not run at the same time as Extend.
func (d *DatasetWriter) Adopt(rows int64, chunks []Chunk) error {
	adopted := make([]chunk, len(chunks))
	first := d.Extend(0) / d.spec.ChunkRows
	for i, c := range chunks {
		adopted[i] = chunk{index: first + int64(i), address: c.Address, size: c.Size, mask: c.Mask}
	}
	return within(d.path, d.adopt(rows, adopted))
}

func (d *DatasetWriter) adopt(rows int64, chunks []chunk) error {
	end := d.Extend(0)
	step := d.spec.ChunkRows
	if end%step != 0 || rows < 0 || int64(len(chunks)) != rows/step+min(rows%step, 1) {
		return fmt.Errorf("%d chunks of %d rows cannot hold %d rows from row %d", len(chunks), step, rows, end)
	}
	if err := d.skip(rows); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.chunks = append(d.chunks, chunks...)
	d.finished = d.finished || rows%step != 0
	return nil
}

// skip appends rows that are written elsewhere.
func (d *DatasetWriter) skip(rows int64) error {
	start := d.Extend(rows)
	if err := d.file.out.err(); err != nil || rows == 0 {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.written.add(span{start, start + rows})
	return nil
}

// StoreVarLen puts elements on the heap without adding them to a dataset. The elements are given as to
// [DatasetWriter.WriteVarLenAt]. It fills raw with rows for [DatasetWriter.WriteRawAt].
func (w *Writer) StoreVarLen(t Datatype, raw, data []byte, ends []int64) error {
	elements := varLenRows{data: data, ends: ends, areStrings: t == VarString}
	if !t.IsVarLen() || len(raw) != len(ends)*t.size {
		return fmt.Errorf("%d bytes for %d variable-length elements of %v", len(raw), len(ends), t)
	}
	if err := elements.checkAs(t); err != nil {
		return err
	}
	return w.heap.storeElements(t, raw, elements)
}

// WriteRawAt is WriteAt for rows as a chunk holds them. Variable-length elements come from the [Writer.StoreVarLen] of a
// file whose bytes are copied into this one, so that its address 0 lies at base. The call changes their references in raw.
func (d *DatasetWriter) WriteRawAt(start int64, raw []byte, base int64) error {
	if err := checkWholeRows(len(raw), d.rowSize); err != nil {
		return within(d.path, err)
	}
	if d.spec.Type.IsVarLen() {
		d.spec.Type.moveRefs(raw, base)
	}
	return d.writeStored(start, raw)
}

// ReadRawAt is ReadAt for rows as a chunk holds them. A dataset that takes the place of this one after [Reopen] can give
// them to [DatasetWriter.WriteRawAt], and so takes over variable-length elements without a copy.
func (d *Dataset) ReadRawAt(start int64, dst []byte) error {
	s, err := selectRows(nil, d.shape, start, int64(len(dst))/max(d.rowSize, 1))
	if err := cmp.Or(checkWholeRows(len(dst), d.rowSize), err); err != nil {
		return within(d.path, err)
	}
	if err := d.file.reads.enter(); err != nil {
		return within(d.path, err)
	}
	defer d.file.reads.leave()
	return within(d.path, d.read(s, dst))
}

// moveRefs adds a distance to the address in each reference of some stored elements.
func (t Datatype) moveRefs(stored []byte, distance int64) {
	for element := range slices.Chunk(stored, t.size) {
		for offset := range t.slots.all() {
			ref := decodeHeapRef(element[offset:])
			if ref != (heapRef{}) {
				ref.collection += distance
				ref.put(element[offset:])
			}
		}
	}
}
