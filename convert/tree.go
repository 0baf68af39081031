package convert

import (
	"context"
	"iter"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// tree is the chosen part of one tree of one file.
type tree struct {
	key       int
	whole     events.Source
	products  []int
	entries   events.Range
	hasEvents bool
}

// source returns the chosen part, with the types that its products have now.
func (t *tree) source() events.Source { return events.Select(t.whole, t.products, t.entries) }

func (t *tree) path() string { return pathOf(t.whole.Schema().Path) }

// unselected returns the names of the products that are not chosen.
func (t *tree) unselected() (names []string) {
	for i, name := range uniqueNames(t.whole.Schema()) {
		if _, isChosen := slices.BinarySearch(t.products, i); !isChosen {
			names = append(names, name)
		}
	}
	return names
}

func uniqueNames(s *schema.Tree) []string {
	return schema.UniqueNames(s.Products, func(p schema.Product) string { return p.Name })
}

func (t *tree) settle(ctx context.Context, r Resources) error {
	if settler, ok := t.whole.(events.Settler); ok {
		return settler.Settle(ctx, t.products, t.entries, r.threads())
	}
	return nil
}

// settleForGood is for a job that cannot start over. The second look is thorough.
func (t *tree) settleForGood(ctx context.Context, r Resources) error {
	if err := t.settle(ctx, r); err != nil {
		return err
	}
	return t.settle(ctx, r)
}

// segments yields the baskets or chunks of all the products of a source.
func segments(source events.Source) iter.Seq[events.Segment] {
	return func(yield func(events.Segment) bool) {
		for product := range source.Schema().Products {
			for _, stream := range source.Streams(product) {
				for _, segment := range stream {
					if !yield(segment) {
						return
					}
				}
			}
		}
	}
}

func storedBytes(source events.Source) (total int64) {
	for segment := range segments(source) {
		total += segment.Stored
	}
	return total
}
