package layout

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/eventid"
	"example.org/root2h5/internal/store/split"
	"example.org/root2h5/schema"
)

// encoder turns the batches of a tree into rows of its datasets. It allows the concurrency of an [events.Sink].
type encoder struct {
	ledger  *columnar.Ledger
	losses  map[int]Loss
	reserve reserver
	// items is what reserve has counted for the split.Tally, which began at itemsBefore.
	items, itemsBefore []int64
	ids                eventid.Writer // nil unless the tree is also /Lumi
}

// reserver places a batch in the way of a layout, and returns the function that stores it.
type reserver func(b *events.Batch) (store func() error)

// destination is where a layout puts the batches of a tree.
type destination struct {
	tree *schema.Tree
	plan *plan
	// writers has one writer for each of the plan's arrays, and after those one for each array's row checksums, if any.
	writers []split.RowWriter
	// items is the Items of the tree's tally, which the layout adds to.
	items      []int64
	serializer Serializer
}

func newEncoder(tree *schema.Tree, p *plan, options Options, writers []split.RowWriter, items []int64) (*encoder, error) {
	ledger, err := columnar.NewLedger(tree)
	if err != nil {
		return nil, err
	}
	e := &encoder{ledger: ledger, losses: p.losses, items: slices.Clone(items), itemsBefore: items}
	if p.ids != nil {
		e.ids = eventid.NewWriter(tree, options.EventIDs, writers[p.ids.Index], &e.items[p.ids.Index])
	}
	to := destination{tree: ledger.Tree, plan: p, writers: writers, items: e.items, serializer: options.serializer()}
	e.reserve, err = options.Layout.arrangement().newReserver(to)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Append reserves the rows of a batch, which holds one of the tree's groups.
// The function that it returns serializes and writes them, and does not change the batch.
func (e *encoder) Append(b *events.Batch) (store func() error, err error) {
	if err := e.ledger.Count(b); err != nil {
		return nil, fmt.Errorf("tree %q: %w", e.ledger.Tree.Path, err)
	}
	store = e.reserveRounded(b)
	if e.ids != nil {
		store = e.ids.Reserve(b, store)
	}
	return store, nil
}

// Close returns what the encoder was given, once every store has returned.
func (e *encoder) Close(entries int64) (split.Tally, error) {
	if _, err := e.ledger.Close(entries); err != nil {
		return split.Tally{}, fmt.Errorf("tree %q: %w", e.ledger.Tree.Path, err)
	}
	tally := split.Tally{Entries: entries}
	if e.ids != nil {
		tally.Lumi = e.ids.Lumi()
	}
	for _, p := range e.ledger.Tree.Products {
		tally.Products = append(tally.Products, p.Entries)
	}
	for i, items := range e.items {
		tally.Items = append(tally.Items, items-e.itemsBefore[i])
	}
	return tally, nil
}
