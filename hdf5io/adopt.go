package hdf5io

import "fmt"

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
	chunks := make([]Chunk, len(d.chunks))
	for i, c := range d.chunks {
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
