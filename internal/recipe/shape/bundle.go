package shape

import (
	"errors"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Bundle makes batch.Copy read some products of a source together, so that a view does the work that they share once.
// Copy from the source that it returns to the sink that it returns. The given sink gets the same values in its own
// groups. The products have as many entries as the tree, and the other products of their groups join them.
func Bundle(source events.Source, sink events.Sink, products []int) (events.Source, events.Sink) {
	if len(products) == 0 {
		return source, sink
	}
	const name = "\x00bundle" // no compound of a user has a NUL
	tree := *source.Schema()
	tree.Products = slices.Clone(tree.Products)
	bundled := make([]bool, len(tree.Products))
	for _, product := range products {
		bundled[product] = true
	}
	splitter := &splitter{Sink: sink, bundled: bundled}
	for _, group := range tree.Groups() {
		if slices.ContainsFunc(group, func(product int) bool { return bundled[product] }) {
			splitter.groups = append(splitter.groups, group)
			for _, product := range group {
				bundled[product] = true
				tree.Products[product].Compound = name
			}
		}
	}
	return regrouped{source, &tree}, splitter
}

type regrouped struct {
	events.Source
	tree *schema.Tree
}

func (r regrouped) Schema() *schema.Tree { return r.tree }

// splitter hands a batch of the bundle to a sink, one group at a time.
type splitter struct {
	events.Sink
	bundled []bool
	groups  [][]int
}

func (s *splitter) Append(b *events.Batch) (func() error, error) {
	if !s.bundled[b.Products[0]] {
		return s.Sink.Append(b)
	}
	var stores []func() error
	storeAll := func() (err error) {
		for _, store := range stores {
			err = errors.Join(err, store())
		}
		return err
	}
	for _, group := range s.groups {
		part := &events.Batch{Range: b.Range, Products: group}
		for _, product := range group {
			i, _ := slices.BinarySearch(b.Products, product)
			part.Columns = append(part.Columns, b.Columns[i])
		}
		store, err := s.Sink.Append(part)
		if err != nil {
			return nil, errors.Join(err, storeAll())
		}
		stores = append(stores, store)
	}
	return storeAll, nil
}
