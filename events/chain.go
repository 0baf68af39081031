package events

import "context"

// Chain is a Source that is other sources end to end, such as one tree of many files. It can be read like any source,
// but whoever reads all of it is faster going link by link, which opens each file once.
type Chain interface {
	Source
	// EachLink calls use with each link in turn, and the entry of the chain at which that starts. A link has the chain's
	// products, and is valid during the call.
	EachLink(ctx context.Context, use func(first int64, link Source) error) error
}

// AllProducts returns the indices of a source's products.
func AllProducts(source Source) []int {
	products := make([]int, len(source.Schema().Products))
	for i := range products {
		products[i] = i
	}
	return products
}
