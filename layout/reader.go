package layout

import (
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
)

// NewReader returns a reader of the given products. An error in opening them comes from its Read.
func (t *source) NewReader(products []int) events.Reader {
	return &reader{tree: t, products: products, counters: map[*array]*offsetReader{}}
}

// productReader reads one product in the way of a layout.
type productReader interface {
	// read fills c, which is empty, with the entries of r.
	read(c *events.Column, r events.Range) error
	// release recycles the buffers.
	release()
}

type reader struct {
	tree     *source
	products []int
	readers  []productReader // of the products that have been opened
	counters map[*array]*offsetReader
}

func (r *reader) Read(b *events.Batch) error {
	for i, p := range r.products {
		if product := &r.tree.entry.Schema.Products[p]; b.Start < 0 || b.Start > b.End || b.End > product.Entries {
			return fmt.Errorf("product %q has %d entries, so not %d to %d", product.Name, product.Entries, b.Start, b.End)
		}
		if i == len(r.readers) {
			opened, err := r.open(p)
			if err != nil {
				return err
			}
			r.readers = append(r.readers, opened)
		}
		if err := r.readers[i].read(&b.Columns[i], b.Range); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) Close() {
	for _, p := range r.readers {
		p.release()
	}
}

func (r *reader) open(product int) (productReader, error) {
	t := r.tree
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
	stored := func(a *array) storedArray { return storedArray{open[a], t.entry.Datasets[a.index], sums} }
	p, _ := t.plan()
	n := &p.nodes[product]
	if t.file.Layout == Products {
		return newRowReader(stored(n.data), t.entry.Schema.Products[product].Type), nil
	}
	c := newColumnReader(n, stored)
	if t.entry.Schema.Products[product].Counter != "" {
		c.offsets = r.counter(n.ends, c.offsets)
	}
	return c, nil
}

// counter returns the one reader of offsets that products share, which is the first that is offered.
func (r *reader) counter(a *array, offered *offsetReader) *offsetReader {
	if first := r.counters[a]; first != nil {
		first.shared, first.rows = true, events.Range{} // it kept no copy of the rows that it has read
		return first
	}
	r.counters[a] = offered
	return offered
}
