package columnar

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// ProductReader reads one product.
type ProductReader interface {
	// Read fills c, which is empty, with the entries of r.
	Read(c *events.Column, r events.Range) error
	// Release recycles the buffers.
	Release()
}

// NewReader returns a reader of some products of a tree, which opens each at its first Read.
func NewReader(tree *schema.Tree, products []int, open func(product int) (ProductReader, error)) events.Reader {
	return &reader{tree: tree, products: products, open: open, counters: map[string]*offsetReader{}}
}

type reader struct {
	tree     *schema.Tree
	products []int
	open     func(product int) (ProductReader, error)
	readers  []ProductReader // of the products that have been opened
	counters map[string]*offsetReader
}

func (r *reader) Read(b *events.Batch) error {
	for i, p := range r.products {
		product := &r.tree.Products[p]
		if err := CheckRange(product, b.Range); err != nil {
			return err
		}
		if i == len(r.readers) {
			opened, err := r.open(p)
			if err != nil {
				return err
			}
			if c, ok := opened.(*columnReader); ok && product.SharesLengths() {
				c.offsets = r.counter(product.Counter, c.offsets)
			}
			r.readers = append(r.readers, opened)
		}
		if err := r.readers[i].Read(&b.Columns[i], b.Range); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) Close() {
	for _, p := range r.readers {
		p.Release()
	}
}

// counter returns the one reader of offsets that products share, which is the first that is offered.
func (r *reader) counter(name string, offered *offsetReader) *offsetReader {
	if first := r.counters[name]; first != nil {
		first.shared = true
		first.rows = events.Range{} // it kept no copy of the rows that it has read
		return first
	}
	r.counters[name] = offered
	return offered
}
