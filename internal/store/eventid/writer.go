package eventid

import (
	"cmp"
	"encoding/binary"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

const numberSize = 8

// Writer fills Event_IDs, and notes the run and the block.
type Writer interface {
	// Reserve returns a store function that writes any event numbers of a batch, and also calls rest.
	Reserve(b *events.Batch, rest func() error) (store func() error)
	// Lumi describes all the batches, once every store has returned.
	Lumi() Lumi
}

// productWriter is the Writer that takes the numbers from the tree's own products.
type productWriter struct {
	event, run, block identifier
	ids               columnar.ArrayWriter
	// counted is the rows so far, if the tree has no event numbers and gets those of its entries.
	// As an item of the tally, it is added to the rows of later ranks.
	counted              *int64
	firstRun, firstBlock firstValue
}

// NewWriter returns a writer of the dataset ids. The numbers come from given or, if that is nil, from the tree's products.
// A tree without such a product counts its events in counted.
func NewWriter(tree *schema.Tree, given Reader, ids columnar.ArrayWriter, counted *int64) Writer {
	if given != nil {
		return &readerWriter{read: given, ids: ids}
	}
	return &productWriter{
		event: findIdentifier(tree, eventPaths),
		run:   findIdentifier(tree, runPaths),
		block: findIdentifier(tree, blockPaths),
		ids:   ids, counted: counted,
	}
}

func (w *productWriter) Reserve(b *events.Batch, rest func() error) (store func() error) {
	if b.Len() == 0 {
		return rest
	}
	w.firstRun.note(w.run.in(b), b.Len())
	w.firstBlock.note(w.block.in(b), b.Len())
	if !slices.Contains(b.Products, max(w.event.product, 0)) {
		return rest
	}
	start := w.ids.Extend(b.Len())
	base := *w.counted
	numbers := w.event.in(b)
	if numbers == nil {
		*w.counted += b.Len()
	}
	return func() error {
		ids := pool.Bytes.Get(int(b.Len()) * numberSize)[:0]
		defer pool.Bytes.Put(ids)
		for i := range b.Len() {
			id := base + i
			if numbers != nil {
				id = numbers.Int(int(i))
			}
			ids = binary.LittleEndian.AppendUint64(ids, uint64(id))
		}
		return cmp.Or(w.ids.WriteAt(start, ids), rest())
	}
}

func (w *productWriter) Lumi() Lumi {
	lumi := lumiOf(w.firstRun, w.firstBlock)
	lumi.MadeUp = min(w.event.product, w.run.product, w.block.product) < 0
	return lumi
}

// readerWriter is the Writer that takes the numbers from a Reader. It follows the batches of the tree's first product.
type readerWriter struct {
	read Reader
	ids  columnar.ArrayWriter
	// batches has what is known of each batch, in order. Each item belongs to the store of its batch.
	batches []*Lumi
}

func (w *readerWriter) Reserve(b *events.Batch, rest func() error) (store func() error) {
	if b.Len() == 0 || !slices.Contains(b.Products, 0) {
		return rest
	}
	start := w.ids.Extend(b.Len())
	lumi := new(Lumi)
	w.batches = append(w.batches, lumi)
	return func() (err error) {
		*lumi, err = w.write(start, b.Range)
		return cmp.Or(err, rest())
	}
}

// write stores the numbers of some rows from a place in the dataset on.
func (w *readerWriter) write(start int64, rows events.Range) (all Lumi, err error) {
	const mostAtOnce = 1 << 15 // since a batch is sized for its own products alone
	var data []byte
	for from := rows.Start; from < rows.End; from += mostAtOnce {
		numbers, lumi, err := w.read(events.Range{Start: from, End: min(from+mostAtOnce, rows.End)})
		if err != nil {
			return Lumi{}, err
		}
		all = all.Then(lumi)
		data = data[:0]
		for _, number := range numbers {
			data = binary.LittleEndian.AppendUint64(data, number)
		}
		if err := w.ids.WriteAt(start+from-rows.Start, data); err != nil {
			return Lumi{}, err
		}
	}
	return all, nil
}

func (w *readerWriter) Lumi() (all Lumi) {
	for _, lumi := range w.batches {
		all = all.Then(*lumi)
	}
	return all
}
