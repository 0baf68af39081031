package shape

import (
	"errors"
	"slices"
	"strconv"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Bundle makes batch.Copy read the products of each bundle together, so that a view does the work that they share once.
// Copy from the source that it returns to the sink that it returns. The given sink gets the same values in its own
// groups. The products of a bundle have equally many entries. A group joins the first bundle that has a product of it.
func Bundle(source events.Source, sink events.Sink, bundles [][]int) (events.Source, events.Sink) {
	if len(bundles) == 0 {
		return source, sink
	}
	tree := *source.Schema()
	tree.Products = slices.Clone(tree.Products)
	none := len(bundles)
	bundleOf := slices.Repeat([]int{none}, len(tree.Products))
	for bundle, products := range slices.Backward(bundles) {
		for _, product := range products {
			bundleOf[product] = bundle
		}
	}
	groups := make([][][]int, len(bundles)+1)
	for _, group := range tree.Groups() {
		bundle := none
		for _, product := range group {
			bundle = min(bundle, bundleOf[product])
		}
		if bundle == none {
			continue
		}
		groups[bundle] = append(groups[bundle], group)
		for _, product := range group {
			bundleOf[product] = bundle
			tree.Products[product].Compound = "\x00" + strconv.Itoa(bundle) // no compound of a user has a NUL
		}
	}
	return regrouped{source, &tree}, &splitter{sink, bundleOf, groups}
}

type regrouped struct {
	events.Source
	tree *schema.Tree
}

func (r regrouped) Schema() *schema.Tree { return r.tree }

// splitter hands a batch of a bundle to a sink, one group at a time.
type splitter struct {
	events.Sink
	// bundleOf has, by product, an index into groups, which has the sink's groups in each bundle.
	bundleOf []int
	groups   [][][]int
}

func (s *splitter) Append(b *events.Batch) (func() error, error) {
	groups := s.groups[s.bundleOf[b.Products[0]]]
	if groups == nil {
		return s.Sink.Append(b)
	}
	var stores []func() error
	storeAll := func() (err error) {
		for _, store := range stores {
			err = errors.Join(err, store())
		}
		return err
	}
	for _, group := range groups {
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
