package layout

import (
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/serialize"
)

// packedReader reads one product in the packed layout, where it is stored like a column of strings.
type packedReader struct {
	columnar.ProductReader
	decoder serialize.RowDecoder
	path    string
	// window is how many rows are read at once, so that a batch is never in memory twice.
	window int64
	rows   events.Column
}

func newPackedReader(bytes columnar.ProductReader, data storedArray, entries int64, decoder serialize.RowDecoder) *packedReader {
	rowBytes := packedEnd.Width() + int(min(data.entry.Rows/max(entries, 1), pieceBytes))
	return &packedReader{ProductReader: bytes, decoder: decoder, path: data.dataset.Path(), window: int64(max(1, pieceBytes/rowBytes))}
}

func (r *packedReader) Read(c *events.Column, entries events.Range) error {
	defer r.rows.Release()
	for start := entries.Start; start < entries.End; start += r.window {
		r.rows.Reset()
		if err := r.ProductReader.Read(&r.rows, events.Range{Start: start, End: min(start+r.window, entries.End)}); err != nil {
			return err
		}
		for i := range r.rows.Ends {
			if err := r.decoder.Decode(c, r.rows.Bytes(i)); err != nil {
				return columnar.Altered(r.path, "entry %d: %v", start+int64(i), err)
			}
		}
	}
	return nil
}
