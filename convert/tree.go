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
	// group is the tree and its friends, whose entries belong together.
	group []*tree
	// followsEvents says that its entries are events, or belong to events.
	followsEvents bool
}

// source returns the chosen part, with the types that its products have now.
func (t *tree) source() events.Source { return events.Select(t.whole, t.products, t.entries) }

func (t *tree) path() string { return pathOf(t.whole.Schema().Path) }

// leftOut names the products of a tree that a selection leaves out, in whole or in part.
type leftOut struct {
	// Unselected are not chosen. Vacant are not either, but neither they nor their tree have an entry.
	Unselected, Vacant []string
	// Shortened are longer than their tree, and lose entries that it does not count.
	Shortened []string
}

func (t *tree) leftOut() (l leftOut) {
	whole := t.whole.Schema()
	for i, name := range uniqueNames(whole) {
		entries := whole.Products[i].Entries
		switch _, isChosen := slices.BinarySearch(t.products, i); {
		case !isChosen && max(entries, whole.Entries) == 0:
			l.Vacant = append(l.Vacant, name)
		case !isChosen:
			l.Unselected = append(l.Unselected, name)
		case entries > whole.Entries && (t.entries.Start > whole.Entries || t.entries.End < entries):
			l.Shortened = append(l.Shortened, name)
		}
	}
	return l
}

func (l *leftOut) add(more leftOut) {
	l.Unselected, l.Vacant = union(l.Unselected, more.Unselected), union(l.Vacant, more.Vacant)
	l.Shortened = union(l.Shortened, more.Shortened)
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
