package layout

import (
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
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
	name    string
	entries int64
	codec   *serialize.MsgPack
	array   *arrayWriter
	sums    *hdf5io.DatasetWriter
}

func newProductsWriter(tree *schema.Tree, arrays []arrayWriter, sums *hdf5io.DatasetWriter) productsWriter {
	w := make(productsWriter, len(tree.Products))
	for i, p := range tree.Products {
		w[i] = productWriter{p.Name, p.Entries, serialize.NewMsgPack(p.Type), &arrays[i], sums}
		// One checksum for each row is too many to hold, so they get their place now and are written with the rows.
		arrays[i].entry.FirstChecksum = sums.Extend(p.Entries)
	}
	return w
}

func (w productsWriter) reserve(b *events.Batch) (store func() error, err error) {
	var start int64 // the products of a group have the same rows
	for _, p := range b.Products {
		if start = w[p].array.extend(b.Len()); start+b.Len() > w[p].entries {
			return nil, fmt.Errorf("product %q got more than its %d entries", w[p].name, w[p].entries)
		}
	}
	return func() error {
		for i, p := range b.Products {
			if err := w[p].store(&b.Columns[i], start, int(b.Len())); err != nil {
				return err
			}
		}
		return nil
	}, nil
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
		le.PutUint32(sums[i*checksumSize:], checksum(rows.Bytes(i)))
	}
	if err := w.sums.WriteAt(w.array.entry.FirstChecksum+start, sums); err != nil {
		return err
	}
	w.array.noteBytes(len(data))
	return w.array.dataset.WriteVarLenAt(start, data, ends)
}
