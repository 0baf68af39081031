package root2h5

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/structs"
	"example.org/root2h5/schema"
)

// job keeps a Go type bound to a source, whose types may be known only once its data has been read.
type job struct {
	settings
	source events.Source
	bind   func(*schema.Tree) (structs.Binding, error)

	// bound has the schema that the type is bound to, and is pruned to what the type reads. It is nil until the type is
	// bound, and after the source has been settled.
	bound    events.Source
	products []int
	// looks counts, for each product, how often it has been settled because the type did not fit it.
	looks map[int]int
	// stale is the products and entries that are to be settled next.
	stale struct {
		products []int
		entries  events.Range
	}
}

func newJob(source events.Source, s settings, bind func(*schema.Tree) (structs.Binding, error)) *job {
	total := source.Schema().Entries
	s.entries = events.Range{Start: min(s.entries.Start, total), End: min(s.entries.End, total)}
	return &job{settings: s, source: source, bind: bind, looks: map[int]int{}}
}

// run binds the type if it is not bound, and calls read, which returns the entries that it failed on with any error.
// Whenever the schema turns out to be stale, run settles the source and does both again.
func (j *job) run(ctx context.Context, read func() (failed events.Range, err error)) error {
	settler, canSettle := j.source.(events.Settler)
	// Each round looks twice as far as the last, so even a tree that is full of surprises takes few rounds.
	var reach int64
	return batch.Retry(func() error {
		if j.bound == nil {
			if err := j.rebind(canSettle); err != nil {
				return err
			}
		}
		failed, err := read()
		reach = min(max(2*reach, failed.Len()), j.entries.End-failed.Start)
		j.stale.products = j.products
		j.stale.entries = events.Range{Start: failed.Start, End: failed.Start + reach}
		return err
	}, func(stale error) error {
		if !canSettle {
			return stale
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		j.bound = nil
		return settler.Settle(ctx, j.stale.products, j.stale.entries, j.threads)
	})
}

// rebind binds the type to the source's present schema. If the type does not fit a product, and might once the product
// is settled, the error is [events.ErrStaleSchema].
func (j *job) rebind(canSettle bool) error {
	const mostLooks = 2 // a quick one, and a thorough one
	tree := j.source.Schema()
	binding, err := j.bind(tree)
	unfit, isUnfit := errors.AsType[*structs.MismatchError](err)
	if isUnfit && canSettle && j.looks[unfit.Product] < mostLooks && hasRecords(tree.Products[unfit.Product].Type) {
		j.looks[unfit.Product]++
		j.stale.products = []int{unfit.Product}
		j.stale.entries = j.entries
		return fmt.Errorf("%w: %w", events.ErrStaleSchema, err)
	}
	if err != nil {
		return err
	}
	for _, index := range binding.Products {
		if p := &tree.Products[index]; p.Entries < j.entries.End {
			return fmt.Errorf("product %q has only %d of the tree's %d entries", p.Name, p.Entries, tree.Entries)
		}
	}
	j.bound = fixedSchema{events.Prune(j.source, binding.Parts), tree}
	j.products = binding.Products
	return nil
}

// fixedSchema keeps its schema when another job settles the source, so that batches always fit the binding.
type fixedSchema struct {
	events.Source
	tree *schema.Tree
}

func (s fixedSchema) Schema() *schema.Tree { return s.tree }

func hasRecords(t *schema.Type) bool {
	for t.Kind == schema.List {
		t = t.Elem
	}
	return t.Kind == schema.Record
}

// windows yields the job's entries, each once. Each window fits the latest binding.
func (j *job) windows(ctx context.Context) iter.Seq2[*batch.Window, error] {
	return func(yield func(*batch.Window, error) bool) {
		if err := ctx.Err(); err != nil {
			yield(nil, err)
			return
		}
		err := j.run(ctx, func() (events.Range, error) {
			for w, err := range batch.Ordered(ctx, j.bound, j.products, j.entries, j.batches()) {
				if err != nil {
					return w.Range, err
				}
				if !yield(w, nil) {
					break
				}
				j.entries.Start = w.End
			}
			return events.Range{}, nil
		})
		if err != nil {
			yield(nil, err)
		}
	}
}
