package root2h5

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/settle"
	"example.org/root2h5/internal/structs"
	"example.org/root2h5/schema"
)

// job keeps a Go type bound to a source, whose types may be known only once its data has been read.
type job struct {
	settings
	shared    *settle.Shared
	canSettle bool
	bind      func(*schema.Tree) (structs.Binding, error)

	// view is the source as it was bound, and pruned the parts of it that products lead to.
	view     *settle.View
	pruned   events.Source
	products []int
	// stalls counts the times that the source has been settled since something was last read.
	stalls int
}

// start binds a type for the first time. The job must be ended, even after an error.
func (j *job) start(ctx context.Context, source events.Source) error {
	j.shared = settle.Share(source)
	_, j.canSettle = source.(events.Settler)
	total := j.shared.View().Schema().Entries
	j.entries = events.Range{Start: min(j.entries.Start, total), End: min(j.entries.End, total)}
	return j.rebind(ctx)
}

func (j *job) end() { j.shared.Release() }

// rebind binds the type to the source's present schema. A product that does not fit is settled, if that might help.
func (j *job) rebind(ctx context.Context) error {
	const looks = 2 // a quick one, and a thorough one
	for taken := map[int]int{}; ctx.Err() == nil; {
		j.view = j.shared.View()
		tree := j.view.Schema()
		binding, err := j.bind(tree)
		if err == nil {
			j.pruned = j.view.Prune(binding.Parts)
			j.products = binding.Products
			return j.checkLengths(tree)
		}
		unfit, ok := errors.AsType[*structs.MismatchError](err)
		if !ok || !j.canSettle || taken[unfit.Product] == looks || !hasRecords(tree.Products[unfit.Product].Type) {
			return err
		}
		settled, err := j.view.Settle(ctx, []int{unfit.Product}, j.entries, j.threads)
		if err != nil {
			return err
		}
		if settled {
			taken[unfit.Product]++
		}
	}
	return ctx.Err()
}

func hasRecords(t *schema.Type) bool {
	for t.Kind == schema.List {
		t = t.Elem
	}
	return t.Kind == schema.Record
}

func (j *job) checkLengths(tree *schema.Tree) error {
	for _, index := range j.products {
		if p := &tree.Products[index]; p.Entries < j.entries.End {
			return fmt.Errorf("product %q has only %d of the tree's %d entries", p.Name, p.Entries, tree.Entries)
		}
	}
	return nil
}

// cure settles the source and binds the type anew, if that is the remedy for an error in reading some entries.
// Otherwise it returns the error.
func (j *job) cure(ctx context.Context, entries events.Range, err error) error {
	const mostStalls = 100
	if !j.canSettle || !errors.Is(err, events.ErrStaleSchema) || j.stalls == mostStalls {
		return err
	}
	settled, err := j.view.Settle(ctx, j.products, entries, j.threads)
	if err != nil {
		return err
	}
	if settled {
		j.stalls++
	}
	return j.rebind(ctx)
}

// windows yields the job's entries, each once. Each window fits the latest binding.
func (j *job) windows(ctx context.Context, source events.Source) iter.Seq2[*batch.Window, error] {
	return func(yield func(*batch.Window, error) bool) {
		defer j.end()
		err := j.start(ctx, source)
		for err == nil && j.entries.Len() > 0 {
			var w *batch.Window
			for w, err = range batch.Ordered(ctx, j.pruned, j.products, j.entries, j.batches()) {
				if err != nil {
					break
				}
				if !yield(w, nil) {
					return
				}
				j.entries.Start = w.End
				j.stalls = 0
			}
			if err != nil {
				err = j.cure(ctx, w.Range, err)
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}
