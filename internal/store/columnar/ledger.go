package columnar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Mistakes in the order of calls to a store.
var (
	ErrTreeOpen   = errors.New("a tree has not been closed")
	errTreeClosed = errors.New("the tree is closed")
)

// Ledger checks and counts the batches that an events.Sink is given. It allows the same concurrency.
type Ledger struct {
	// Tree has the entries that each product has been given so far.
	Tree *schema.Tree
	// groups has, for the first product of each of the tree's groups, the group.
	groups map[int][]int
	closed bool
}

// NewLedger checks a schema, and starts to count in a copy of it.
func NewLedger(tree *schema.Tree) (*Ledger, error) {
	counted := *tree
	counted.Entries = 0
	counted.Products = slices.Clone(tree.Products)
	for i := range counted.Products {
		counted.Products[i].Entries = 0
	}
	if err := cmp.Or(counted.Validate(), normalizeAttributes(&counted)); err != nil {
		return nil, fmt.Errorf("tree %q: %w", tree.Path, err)
	}
	l := &Ledger{Tree: &counted, groups: map[int][]int{}}
	for _, group := range counted.Groups() {
		l.groups[group[0]] = group
	}
	return l, nil
}

func normalizeAttributes(tree *schema.Tree) (err error) {
	tree.Attributes, err = tree.Attributes.Normalized()
	if err != nil {
		return err
	}
	for i := range tree.Products {
		p := &tree.Products[i]
		p.Attributes, err = p.Attributes.Normalized()
		if err != nil {
			return fmt.Errorf("product %q: %w", p.Name, err)
		}
	}
	return nil
}

// Count adds a batch's entries, unless it is not a well-formed batch of one of the tree's groups.
func (l *Ledger) Count(b *events.Batch) error {
	if l.closed {
		return errTreeClosed
	}
	if len(b.Products) == 0 || len(b.Columns) != len(b.Products) || !slices.Equal(b.Products, l.groups[b.Products[0]]) {
		return fmt.Errorf("products %v are not one of the tree's groups", b.Products)
	}
	for i, p := range b.Products {
		product := &l.Tree.Products[p]
		c := &b.Columns[i]
		if c.Type != product.Type && !c.Type.Equal(product.Type) || !holds(c, b.Len()) {
			return fmt.Errorf("product %q: the column is not %d values of %v", product.Name, b.Len(), product.Type)
		}
	}
	for _, p := range b.Products {
		l.Tree.Products[p].Entries += b.Len()
	}
	return nil
}

// holds reports whether every part of a column has the length that n values need.
func holds(c *events.Column, n int64) bool {
	switch kind := c.Type.Kind; {
	case kind.IsNumber():
		return int64(len(c.Data)) == n*int64(c.Type.Width())
	case kind.IsBytes():
		return int64(len(c.Ends)) == n && int64(len(c.Data)) == c.Total()
	case kind == schema.List:
		return int64(len(c.Ends)) == n && holds(c.Items(), c.Total())
	}
	for i := range c.Children {
		if !holds(&c.Children[i], n) {
			return false
		}
	}
	return n >= 0
}

// Close gives the tree its entries. Unless it is the first call, it changes nothing.
func (l *Ledger) Close(entries int64) (first bool, err error) {
	if l.closed {
		return false, errTreeClosed
	}
	l.closed = true
	l.Tree.Entries = entries
	return true, l.Tree.Validate()
}

// CheckRange refuses entries that a product does not have.
func CheckRange(product *schema.Product, r events.Range) error {
	if r.Start < 0 || r.Start > r.End || r.End > product.Entries {
		return fmt.Errorf("product %q has %d entries, so not %d to %d", product.Name, product.Entries, r.Start, r.End)
	}
	return nil
}
