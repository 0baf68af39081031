package layout

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// RowWriter takes the rows of one dataset, as an [hdf5io.DatasetWriter] does.
type RowWriter interface {
	Extend(rows int64) (start int64)
	WriteAt(start int64, data []byte) error
	WriteVarLenAt(start int64, data []byte, ends []int64) error
}

// Tally counts what a tree has been given.
type Tally struct {
	Entries int64
	// Products has the entries of each product.
	Products []int64
	// Items has, for each dataset of offsets, its last one, and for each of variable-length rows, their bytes.
	// For the other datasets it has 0.
	Items []int64
	// Lumi is for the tree that is also /Lumi.
	Lumi Lumi
}

// Add adds the counts of more entries of the same tree.
func (t *Tally) Add(more Tally) {
	t.Entries += more.Entries
	t.Lumi = t.Lumi.then(more.Lumi)
	for i, n := range more.Products {
		t.Products[i] += n
	}
	for i, n := range more.Items {
		t.Items[i] += n
	}
}

// Encoder turns the batches of a tree into rows of its datasets. It allows the concurrency of an [events.Sink].
type Encoder struct {
	ledger  *columnar.Ledger
	losses  map[int]Loss
	reserve reserver
	// items is what reserve has counted for the Tally, which began at itemsBefore.
	items, itemsBefore []int64
	lumi               idWriter // nil unless the tree is also /Lumi
}

// reserver places a batch in the way of a layout, and returns the function that stores it.
type reserver func(b *events.Batch) (store func() error)

// destination is where a layout puts the batches of a tree.
type destination struct {
	tree *schema.Tree
	plan *plan
	// writers has one writer for each of the plan's arrays, and after those one for each array's row checksums, if any.
	writers []RowWriter
	// items is the Items of the tree's tally, which the layout adds to.
	items      []int64
	serializer Serializer
}

// NewEncoder returns an encoder whose rows go elsewhere than to a file: to the writer that it gets, in order,
// for each of the datasets of an [OpenTree] with these Options. Its offsets count from 0.
func NewEncoder(tree *schema.Tree, options Options, writer func(hdf5io.DatasetSpec) RowWriter) (*Encoder, error) {
	ledger, err := columnar.NewLedger(tree)
	if err != nil {
		return nil, err
	}
	p, err := options.plan(ledger.Tree)
	if err != nil {
		return nil, err
	}
	var writers []RowWriter
	for _, spec := range options.datasetSpecs(p) {
		writers = append(writers, writer(spec))
	}
	return newEncoder(ledger, p, options, writers, make([]int64, len(writers)))
}

func newEncoder(ledger *columnar.Ledger, p *plan, options Options, writers []RowWriter, items []int64) (*Encoder, error) {
	tree := ledger.Tree
	e := &Encoder{ledger: ledger, losses: p.losses, items: slices.Clone(items), itemsBefore: items}
	if p.ids != nil && options.EventIDs != nil {
		e.lumi = &givenIDWriter{read: options.EventIDs, ids: writers[p.ids.Index]}
	} else if p.ids != nil {
		e.lumi = newLumiWriter(tree, writers[p.ids.Index], &e.items[p.ids.Index])
	}
	to := destination{tree: tree, plan: p, writers: writers, items: e.items, serializer: options.ChosenSerializer()}
	var err error
	e.reserve, err = options.Layout.arrangement().newReserver(to)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Append reserves the rows of a batch, which holds one of the tree's groups.
// The function that it returns serializes and writes them, and does not change the batch.
func (e *Encoder) Append(b *events.Batch) (store func() error, err error) {
	if err := e.ledger.Count(b); err != nil {
		return nil, fmt.Errorf("tree %q: %w", e.ledger.Tree.Path, err)
	}
	store = e.reserveRounded(b)
	if e.lumi != nil {
		store = e.lumi.reserve(b, store)
	}
	return store, nil
}

// Close returns what the encoder was given, once every store has returned.
func (e *Encoder) Close(entries int64) (Tally, error) {
	if _, err := e.ledger.Close(entries); err != nil {
		return Tally{}, fmt.Errorf("tree %q: %w", e.ledger.Tree.Path, err)
	}
	tally := Tally{Entries: entries}
	if e.lumi != nil {
		tally.Lumi = e.lumi.lumi()
	}
	for _, p := range e.ledger.Tree.Products {
		tally.Products = append(tally.Products, p.Entries)
	}
	for i, items := range e.items {
		tally.Items = append(tally.Items, items-e.itemsBefore[i])
	}
	return tally, nil
}

// treeSink is the [events.Sink] of a tree that one process writes.
type treeSink struct {
	*Encoder
	tree   *OpenTree
	closed bool
}

// Close writes the partial chunks, once every store has returned.
func (s *treeSink) Close(entries int64) error {
	first := !s.closed
	s.closed = true
	tally, err := s.Encoder.Close(entries)
	if err == nil {
		return s.tree.Close(tally)
	}
	if first {
		s.tree.file.err = err
	}
	return err
}
