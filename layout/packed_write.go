package layout

import (
	"cmp"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/split"
	"example.org/root2h5/serialize"
)

// packedWriter stores batches in the packed layout. It has one element for each product.
type packedWriter []packedProduct

// packedProduct puts rows end to end. A row's place depends on the sizes of all earlier rows. So a piece that is
// serialized early stays in a queue, and the store that fills the gap before it writes it. No store waits for another.
type packedProduct struct {
	serializing
	data, ends split.RowWriter

	mu    sync.Mutex // guards the fields below, and the order of calls to Extend
	queue []*turn
	bytes *int64 // the last offset
}

// turn is the place of one batch in the queue.
type turn struct {
	pieces []packedPiece
	done   bool
}

// packedPiece is rows in pooled storage, and where they go.
type packedPiece struct {
	events.Column
	firstByte, firstRow, base int64
}

func newPackedWriter(to destination, encoders []serialize.RowEncoder) packedWriter {
	w := make(packedWriter, len(to.tree.Products))
	for i, n := range to.plan.nodes {
		w[i] = packedProduct{
			serializing: serializing{to.tree.Products[i].Name, encoders[i]},
			data:        to.writers[n.Data.Index], ends: to.writers[n.Ends.Index], bytes: &to.items[n.Ends.Index],
		}
	}
	return w
}

func (w packedWriter) Reserve(b *events.Batch) (store func() error) {
	turns := make([]turn, len(b.Products))
	for i, p := range b.Products {
		w[p].mu.Lock()
		w[p].queue = append(w[p].queue, &turns[i])
		w[p].mu.Unlock()
	}
	return func() (err error) {
		for i, p := range b.Products {
			err = cmp.Or(err, w[p].store(&turns[i], &b.Columns[i], b.Range))
		}
		return err
	}
}

func (w *packedProduct) store(t *turn, c *events.Column, entries events.Range) error {
	err := w.serialize(c, entries, func(_ int64, rows *events.Column) error { return w.deliver(t, rows) })
	return cmp.Or(err, w.deliver(t, nil))
}

// deliver adds rows to a turn, or with nil ends it, and writes whatever then has its place.
func (w *packedProduct) deliver(t *turn, rows *events.Column) (err error) {
	var room [2]packedPiece
	for _, piece := range w.advance(room[:0], t, rows) {
		err = cmp.Or(err, w.write(&piece))
		piece.Release()
	}
	return err
}

func (w *packedProduct) advance(placed []packedPiece, t *turn, rows *events.Column) []packedPiece {
	w.mu.Lock()
	defer w.mu.Unlock()
	t.done = rows == nil
	if !t.done {
		var piece packedPiece
		copy(piece.Grow(len(rows.Data)), rows.Data)
		copy(piece.GrowEnds(len(rows.Ends)), rows.Ends)
		t.pieces = append(t.pieces, piece)
	}
	for len(w.queue) > 0 {
		first := w.queue[0]
		for _, piece := range first.pieces {
			piece.firstByte = w.data.Extend(piece.Total())
			piece.firstRow = w.ends.Extend(int64(len(piece.Ends)))
			piece.base = *w.bytes
			*w.bytes += piece.Total()
			placed = append(placed, piece)
		}
		first.pieces = nil
		if !first.done {
			break
		}
		w.queue = w.queue[1:]
	}
	return placed
}

func (w *packedProduct) write(piece *packedPiece) error {
	const endSize = 8
	offsets := pool.Bytes.Get(len(piece.Ends) * endSize)
	defer pool.Bytes.Put(offsets)
	base := piece.base
	for i, end := range piece.Ends {
		le.PutUint64(offsets[i*endSize:], uint64(base+end))
	}
	if err := w.ends.WriteAt(piece.firstRow, offsets); err != nil || len(piece.Data) == 0 {
		return err
	}
	return w.data.WriteAt(piece.firstByte, piece.Data)
}
