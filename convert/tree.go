package convert

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
)

// tree is the chosen part of one tree.
type tree struct {
	whole     events.Source
	products  []int
	entries   events.Range
	hasEvents bool
}

// source returns the chosen part, with the types that its products have now.
func (t *tree) source() events.Source { return events.Select(t.whole, t.products, t.entries) }

func (t *tree) path() string { return pathOf(t.whole.Schema().Path) }

func (t *tree) settle(ctx context.Context, r Resources) error {
	if settler, ok := t.whole.(events.Settler); ok {
		return settler.Settle(ctx, t.products, t.entries, r.threads())
	}
	return nil
}

// untilSettled runs a job on some trees, and again whenever it finds that their types do not fit their data.
func untilSettled(ctx context.Context, trees []*tree, r Resources, job func() error) error {
	// Two rounds settle any type. More are needed only by arrays that disagree with their counter, one round for each.
	const maxRounds = 100
	for round := 0; ; round++ {
		err := job()
		if !errors.Is(err, events.ErrStaleSchema) || round == maxRounds {
			return err
		}
		for _, t := range trees {
			if err := t.settle(ctx, r); err != nil {
				return err
			}
		}
	}
}

// settleSmall settles the trees that hold little of the data, so that none of them makes a large one start over.
func settleSmall(ctx context.Context, trees []*tree, r Resources) error {
	total := storedBytes(trees...)
	for _, t := range trees {
		if len(trees) > 1 && storedBytes(t) < total/10 {
			if err := t.settle(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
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

func storedBytes(trees ...*tree) (total int64) {
	for _, t := range trees {
		for segment := range segments(t.source()) {
			total += segment.Stored
		}
	}
	return total
}

// meter adds up the progress of one pass over some trees.
type meter struct {
	Resources
	total int64
	done  atomic.Int64
}

func newMeter(r Resources, trees []*tree) *meter {
	m := &meter{Resources: r}
	if r.Progress != nil {
		m.total = storedBytes(trees...)
	}
	return m
}

// pipeline returns the options for the pass over one of the trees.
func (m *meter) pipeline(t *tree) batch.Options {
	options := m.Resources.pipeline()
	if m.Progress != nil {
		size := float64(storedBytes(t))
		options.Progress = func(share float64) { m.Progress(m.done.Add(int64(share*size)), m.total) }
	}
	return options
}
