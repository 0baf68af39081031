package input

import (
	"context"
	"iter"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/root/edm"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

// Tree is the chosen part of one tree of one file.
type Tree struct {
	// Key is its index among the file's keys.
	Key   int
	Whole events.Source
	// Products are the chosen ones, in order, and Entries the chosen range.
	Products []int
	Entries  events.Range
	// HasEvents says that it is an event tree. FollowsEvents says that its entries are events, or belong to events.
	HasEvents, FollowsEvents bool
	// Group is the tree and its friends, whose entries belong together. All of them have the same slice.
	Group []*Tree
}

// Source returns the chosen part, with the types that its products have now.
func (t *Tree) Source() events.Source { return events.Select(t.Whole, t.Products, t.Entries) }

// Path returns the tree's path, with slashes.
func (t *Tree) Path() string { return JoinPath(t.Whole.Schema().Path) }

// Form returns how ROOT serializes one of the chosen products, or "" if it is not an object of a class.
func (t *Tree) Form(ctx context.Context, product int) string {
	if stored := t.Whole.Schema().Products[product].Form; stored != "" {
		return stored
	}
	own := edm.Unwrap(t.Whole)
	if product >= len(own.Schema().Products) {
		return ""
	}
	return rootio.Form(ctx, own, product, t.Entries)
}

// LeftOut names the products of a tree that a selection leaves out, in whole or in part. Each list is sorted.
type LeftOut struct {
	// Unselected are not chosen. Vacant are not either, but neither they nor their tree have an entry.
	Unselected, Vacant []string
	// Shortened are longer than their tree, and lose entries that it does not count.
	Shortened []string
}

// LeftOut returns what the chosen part lacks of the tree.
func (t *Tree) LeftOut() LeftOut {
	var found, sorted LeftOut
	whole := t.Whole.Schema()
	for i, name := range UniqueNames(whole)[:len(t.Offered())] {
		entries := whole.Products[i].Entries
		switch _, isChosen := slices.BinarySearch(t.Products, i); {
		case !isChosen && max(entries, whole.Entries) == 0:
			found.Vacant = append(found.Vacant, name)
		case !isChosen:
			found.Unselected = append(found.Unselected, name)
		case entries > whole.Entries && (t.Entries.Start > whole.Entries || t.Entries.End < entries):
			found.Shortened = append(found.Shortened, name)
		}
	}
	sorted.Add(found)
	return sorted
}

// Add adds the names of another.
func (l *LeftOut) Add(more LeftOut) {
	if !slices.Equal(l.Unselected, more.Unselected) || !slices.IsSorted(more.Unselected) {
		l.Unselected = job.Union(l.Unselected, more.Unselected)
	}
	l.Vacant = job.Union(l.Vacant, more.Vacant)
	l.Shortened = job.Union(l.Shortened, more.Shortened)
}

// UniqueNames returns the names of a tree's products, with a number after any that is repeated.
func UniqueNames(tree *schema.Tree) []string {
	return schema.UniqueNames(tree.Products, func(p schema.Product) string { return p.Name })
}

// Segments yields the baskets or chunks of all the products of a source.
func Segments(source events.Source) iter.Seq[events.Segment] {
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
