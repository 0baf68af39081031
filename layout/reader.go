package layout

import (
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
)

// NewReader returns a reader of the given products. An error in opening them comes from its Read.
func (t *source) NewReader(products []int) events.Reader {
	r := &opener{source: t, wanted: products, compounds: map[*compound]*compoundReader{}}
	return columnar.NewReader(t.entry.Schema, products, r.newProductReader)
}

// opener opens the products of one reader, in order.
type opener struct {
	*source
	wanted    []int
	compounds map[*compound]*compoundReader
}

// compoundOf returns the compound that an array of an open product is, or nil.
func (t *source) compoundOf(a *columnar.Array) *compound {
	p, _ := t.plan()
	return p.compounds[a]
}

func (t *opener) newProductReader(product int) (columnar.ProductReader, error) {
	open, err := t.products[product]()
	if err != nil {
		return nil, err
	}
	stored := storedArrays{}
	for _, a := range t.node(product).Arrays(nil) {
		stored[a], err = t.stored(open[a], t.entry.Datasets[a.Index], t.sums[product])
		if err != nil {
			return nil, err
		}
	}
	return t.file.Layout.arrangement().newReader(t, product, stored)
}

// stored gives a dataset its checksums, unless they are skipped.
func (t *source) stored(d *hdf5io.Dataset, entry datasetEntry, sums func() (*hdf5io.Dataset, error)) (s storedArray, err error) {
	s = storedArray{dataset: d, entry: entry}
	if !t.file.options.SkipChecksums {
		s.sums, err = sums()
	}
	return s, err
}
