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
	n := t.node(product)
	stored := map[*columnar.Array]storedArray{}
	for _, a := range n.Arrays(nil) {
		stored[a], err = t.stored(open[a], t.entry.Datasets[a.Index], t.sums[product])
		if err != nil {
			return nil, err
		}
	}
	if c := t.compoundOf(n.Data); c != nil {
		if t.compounds[c] == nil {
			t.compounds[c] = newCompoundReader(t.entry.Schema, c, stored[n.Data], t.wanted)
		}
		return t.compounds[c].next(), nil
	}
	blocks := func(a *columnar.Array) columnar.Blocks { return stored[a].blocks() }
	if !t.file.Layout.IsSerialized() {
		return columnar.NewColumnReader(n, blocks), nil
	}
	decoder, err := t.newDecoder(product)
	switch {
	case err != nil:
		return nil, err
	case t.file.Layout == Packed:
		return newPackedReader(columnar.NewColumnReader(n, blocks), stored[n.Data], t.entry.Schema.Products[product].Entries, decoder), nil
	}
	return &rowReader{storedArray: stored[n.Data], decoder: decoder}, nil
}

// stored gives a dataset its checksums, unless they are skipped.
func (t *source) stored(d *hdf5io.Dataset, entry datasetEntry, sums func() (*hdf5io.Dataset, error)) (s storedArray, err error) {
	s = (storedArray{dataset: d, entry: entry})
	if !t.file.options.SkipChecksums {
		s.sums, err = sums()
	}
	return s, err
}
