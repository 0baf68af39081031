package layout

import (
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/serialize"
)

// mostWindows is how many windows of rows are read at once.
const mostWindows = 8

// rowReader reads a compound, or one product in the products layout.
// It reads ahead, and keeps rows until the last has been used.
type rowReader struct {
	storedArray
	decoder serialize.RowDecoder
	held    events.Range
	rows    events.Column // the rows held, as bytes
}

// windowRows returns how many rows of average size make a chunk's worth of bytes, which is the least worth reading.
func windowRows(d *hdf5io.Dataset, entry datasetEntry) int64 {
	window := int64(columnar.LargestBlock)
	if chunk := d.ChunkShape(); chunk != nil {
		window = min(max(chunk[0]*d.RowSize(), columnar.SmallestBlock), columnar.LargestBlock)
	}
	return max(1, window/(d.RowSize()+min(entry.Bytes/max(entry.Rows, 1), window)))
}

func (r *rowReader) Read(c *events.Column, entries events.Range) error {
	if err := r.blocks().CheckRange(entries); err != nil {
		return err
	}
	for row := entries.Start; row < entries.End; row++ {
		if row < r.held.Start || row >= r.held.End {
			if err := r.load(row, entries.End-row); err != nil {
				return err
			}
		}
		if err := r.decoder.Decode(c, r.rows.Bytes(int(row-r.held.Start))); err != nil {
			return columnar.Altered(r.dataset.Path(), "entry %d: %v", row, err)
		}
	}
	if entries.End == r.held.End {
		r.Release()
	}
	return nil
}

// load reads from row start on. It reads a few windows at most, so that a batch is never in memory twice.
func (r *rowReader) load(start, wanted int64) error {
	window := windowRows(r.dataset, r.entry)
	n := min(max(wanted, window), mostWindows*window, r.entry.Rows-start)

	r.held = events.Range{}
	r.rows.Reset()
	if err := r.fetch(start, n); err != nil {
		return err
	}
	if err := r.verify(start, int(n), r.rows.Bytes); err != nil {
		return err
	}
	r.held = events.Range{Start: start, End: start + n}
	return nil
}

func (r *rowReader) fetch(start, n int64) (err error) {
	rowSize := r.dataset.RowSize()
	if !r.dataset.Type().IsVarLen() {
		if err := checkCouldHold(r.dataset, n*rowSize); err != nil {
			return err
		}
		for range n {
			r.rows.End(int(rowSize))
		}
		return r.dataset.ReadAt(start, r.rows.Grow(int(n*rowSize)))
	}
	// The rows go to pooled storage of their likely size.
	r.rows.Grow(int(min(columnar.Share(r.entry.Bytes, n, r.entry.Rows)+n*rowSize, mostWindows*columnar.LargestBlock)))
	r.rows.GrowEnds(int(n))
	r.rows.Data, r.rows.Ends, err = r.dataset.ReadVarLen(start, n, r.rows.Data[:0], r.rows.Ends[:0])
	return err
}

func (r *rowReader) Release() {
	r.rows.Release()
	r.held = events.Range{}
}
