package layout

import (
	"fmt"
	"sync/atomic"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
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
	name       string
	codec      *serialize.MsgPack
	rows, sums RowWriter
	bytes      *int64 // of all the rows; concurrent stores add to it
}

// newProductsWriter takes a writer for the rows of each product and then one for the checksums of each.
// It counts the bytes of each product's rows in bytes.
func newProductsWriter(tree *schema.Tree, writers []RowWriter, bytes []int64) productsWriter {
	w := make(productsWriter, len(tree.Products))
	for i, p := range tree.Products {
		w[i] = productWriter{p.Name, serialize.NewMsgPack(p.Type), writers[i], writers[len(w)+i], &bytes[i]}
	}
	return w
}

func (w productsWriter) Reserve(b *events.Batch) (store func() error) {
	var start int64 // the products of a group have the same rows
	for _, p := range b.Products {
		start = w[p].rows.Extend(b.Len())
		w[p].sums.Extend(b.Len())
	}
	return func() error {
		for i, p := range b.Products {
			if err := w[p].store(&b.Columns[i], start, int(b.Len())); err != nil {
				return err
			}
		}
		return nil
	}
}

// store writes the rows of a column from row start of the dataset on.
func (w *productWriter) store(c *events.Column, start int64, rows int) (err error) {
	data, ends := pool.Bytes.Get(2 * pieceBytes)[:0], pool.Int64s.Get(min(rows, pieceRows))[:0]
	defer pool.Bytes.Put(data)
	defer pool.Int64s.Put(ends)
	for row := range rows {
		if data, err = w.codec.Append(data, c, row); err != nil {
			return fmt.Errorf("product %q: entry %d: %w", w.name, start+int64(len(ends)), err)
		}
		ends = append(ends, int64(len(data)))
		if len(data) < pieceBytes && len(ends) < pieceRows && row < rows-1 {
			continue
		}
		if err := w.writePiece(start, data, ends); err != nil {
			return err
		}
		start, data, ends = start+int64(len(ends)), data[:0], ends[:0]
	}
	return nil
}

func (w *productWriter) writePiece(start int64, data []byte, ends []int64) error {
	sums := pool.Bytes.Get(len(ends) * checksumSize)
	defer pool.Bytes.Put(sums)
	rows := events.Column{Data: data, Ends: ends}
	for i := range ends {
		le.PutUint32(sums[i*checksumSize:], columnar.Checksum(rows.Bytes(i)))
	}
	if err := w.sums.WriteAt(start, sums); err != nil {
		return err
	}
	atomic.AddInt64(w.bytes, int64(len(data)))
	return w.rows.WriteVarLenAt(start, data, ends)
}
