package layout

import (
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
)

// NewReader returns a reader of the given products. An error in opening them comes from its Read.
func (t *source) NewReader(products []int) events.Reader {
	return columnar.NewReader(t.entry.Schema, products, t.newProductReader)
}

func (t *source) newProductReader(product int) (columnar.ProductReader, error) {
	open, err := t.products[product]()
	if err != nil {
		return nil, err
	}
	var sums *hdf5io.Dataset
	if !t.file.options.SkipChecksums {
		if sums, err = t.sums[product](); err != nil {
			return nil, err
		}
	}
	stored := func(a *columnar.Array) storedArray { return storedArray{open[a], t.entry.Datasets[a.Index], sums} }
	n := t.node(product)
	if t.file.Layout == Products {
		return newRowReader(stored(n.Data), t.entry.Schema.Products[product].Type), nil
	}
	return columnar.NewColumnReader(n, func(a *columnar.Array) columnar.Blocks { return stored(a).blocks() }), nil
}
