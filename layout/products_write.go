package layout

import (
	"fmt"
	"sync/atomic"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/split"
	"example.org/root2h5/serialize"
)

// A batch is serialized in pieces, so that it is never in memory twice.
const (
	pieceBytes = 512 << 10
	pieceRows  = 8 << 10
)

// productsWriter stores batches in the products layout. It has one element for each product.
type productsWriter []productWriter

type productWriter struct {
	serializing
	rows, sums split.RowWriter
	bytes      *int64 // of all the rows; concurrent stores add to it
	// headSize is what the dataset itself holds of a compound's row, and isFixed says that there is no more.
	headSize int64
	isFixed  bool
}

// newProductsWriter expects a dataset for the rows of each product, and after those one for the checksums of each.
func newProductsWriter(to destination, encoders []serialize.RowEncoder) productsWriter {
	w := make(productsWriter, len(to.tree.Products))
	for i, p := range to.tree.Products {
		w[i] = productWriter{
			serializing: serializing{p.Name, encoders[i]},
			rows:        to.writers[i], sums: to.writers[len(w)+i], bytes: &to.items[i],
		}
	}
	return w
}

func (w productsWriter) Reserve(b *events.Batch) (store func() error) {
	var start int64 // the products of a group have the same rows
	for _, p := range b.Products {
		start = w[p].extend(b.Len())
	}
	return func() error {
		for i, p := range b.Products {
			if err := w[p].store(&b.Columns[i], start, b.Range); err != nil {
				return err
			}
		}
		return nil
	}
}

// serializing turns the columns of one product into rows of bytes.
type serializing struct {
	name    string
	encoder serialize.RowEncoder
}

// serialize passes the values of some entries to use, in pieces that are valid only during the call.
// First counts the rows of the pieces before.
func (s serializing) serialize(c *events.Column, entries events.Range, use func(first int64, rows *events.Column) error) error {
	n := int(entries.Len())
	data := pool.Bytes.Get(2 * pieceBytes)
	ends := pool.Int64s.Get(min(n, pieceRows))
	defer pool.Bytes.Put(data)
	defer pool.Int64s.Put(ends)
	piece := events.Column{Data: data, Ends: ends}
	for first := 0; first < n; first += len(piece.Ends) {
		piece.Data = piece.Data[:0]
		piece.Ends = piece.Ends[:0]
		if err := serialize.AppendRows(s.encoder, &piece, c, first, min(n, first+pieceRows), pieceBytes); err != nil {
			return fmt.Errorf("product %q: entry %d: %w", s.name, entries.Start+int64(first+len(piece.Ends)), err)
		}
		if err := use(int64(first), &piece); err != nil {
			return err
		}
	}
	return nil
}

func (w *productWriter) extend(rows int64) (start int64) {
	w.sums.Extend(rows)
	return w.rows.Extend(rows)
}

// store writes the rows of a column from row start of the dataset on.
func (w *productWriter) store(c *events.Column, start int64, entries events.Range) error {
	return w.serialize(c, entries, func(first int64, rows *events.Column) error { return w.writePiece(start+first, rows) })
}

func (w *productWriter) writePiece(start int64, rows *events.Column) error {
	sums := pool.Bytes.Get(len(rows.Ends) * checksumSize)
	defer pool.Bytes.Put(sums)
	putRowChecksums(sums, rows)
	if err := w.sums.WriteAt(start, sums); err != nil {
		return err
	}
	if w.isFixed {
		return w.rows.WriteAt(start, rows.Data)
	}
	atomic.AddInt64(w.bytes, rows.Total()-w.headSize*int64(len(rows.Ends)))
	return w.rows.WriteVarLenAt(start, rows.Data, rows.Ends)
}
