package write

import (
	"encoding/binary"
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/root/zip"
)

// basketBytes is the size at which a basket ends, uncompressed. A reader holds one basket of each branch.
const basketBytes = 512 << 10

// basket is a basket that has been written.
type basket struct {
	events.Range
	key key
}

// rows are some rows of the columns of a group.
type rows struct {
	columns  []events.Column
	from, to int
}

// basketWriter fills and writes the baskets of one branch, for consecutive entries. It belongs to one goroutine.
type basketWriter struct {
	tree   *tree
	branch *branch
	// entries are those in the open basket.
	entries events.Range
	key     key
	wire.Basket
}

// basketFields counts the bytes that a basket adds to its key (io/doc/TFile/ttree.md).
const basketFields = 19

func (t *tree) newBasketWriter(b *branch, first int64) *basketWriter {
	w := &basketWriter{tree: t, branch: b, entries: events.Range{Start: first, End: first}}
	// The key is always wide, since its length is needed before its position is known.
	w.key = key{class: "TBasket", name: b.name, title: t.key.name, directory: t.key.directory, isWide: true, extra: basketFields}
	w.Data = pool.Bytes.Get(w.key.len() + 2*basketBytes)[:w.key.len()]
	w.Starts = pool.Bytes.Get(basketBytes + 4)[:0]
	return w
}

func (w *basketWriter) release() {
	pool.Bytes.Put(w.Data)
	pool.Bytes.Put(w.Starts)
}

// add encodes some rows of the branch's column, and writes each basket that they fill.
func (w *basketWriter) add(col *events.Column, from, to int) error {
	if err := w.branch.measure(col, from, to, w.entries.End); err != nil {
		return err
	}
	for from < to {
		next, err := w.branch.encoder.Append(&w.Basket, col, from, to, basketBytes)
		w.entries.End += int64(next - from)
		if err != nil {
			return fmt.Errorf("by entry %d: %w", w.entries.End-1, err)
		}
		from = next
		if from < to {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush writes the open basket, which has at least one entry, and starts the next.
func (w *basketWriter) flush() error {
	f := w.tree.file
	k := w.key
	keyLen := k.len()
	last := len(w.Data)
	count := uint32(w.entries.Len())
	// For entries of one size this field is that size. Otherwise it is the room that ROOT needs for their positions.
	entrySize := uint32(w.branch.encoder.Width())
	if entrySize == 0 {
		entrySize = count + 1
		w.Data = binary.BigEndian.AppendUint32(w.Data, count+1)
		w.Data = binary.BigEndian.AppendUint32(append(w.Data, w.Starts...), 0)
	}
	k.size = len(w.Data) - keyLen
	if err := k.check(); err != nil {
		return fmt.Errorf("entry %d: %w", w.entries.End-1, err)
	}
	room := pool.Bytes.Get(len(w.Data) + len(w.Data)/64 + 64)
	defer pool.Bytes.Put(room)
	record, err := zip.Compress(room[:keyLen], w.Data[keyLen:], len(w.Data)-last, f.options.Compression)
	if err != nil {
		return err
	}
	k.stored = len(record) - keyLen
	k.at = f.reserve(len(record))

	const version = 3
	head := binary.BigEndian.AppendUint16(k.append(record[:0], f.date), version)
	for _, field := range []uint32{uint32(len(w.Data)), entrySize, count, uint32(last)} {
		head = binary.BigEndian.AppendUint32(head, field)
	}
	record[len(head)] = 0 // a flag: the entries follow the key
	if _, err := f.out.WriteAt(record, k.at); err != nil {
		return err
	}
	w.branch.addBasket(basket{w.entries, k})
	w.entries.Start = w.entries.End
	w.Data = w.Data[:keyLen]
	w.Starts = w.Starts[:0]
	return nil
}

// readLengths adds to a column of int32 the length of each array in a basket, whose items have a width.
func (f *File) readLengths(lengths *events.Column, b *basket, width int) error {
	keyLen := b.key.len()
	object := make([]byte, b.key.stored)
	_, err := f.out.ReadAt(object, b.key.at+int64(keyLen))
	if err == nil && b.key.stored < b.key.size {
		object, err = zip.Decompress(object, int64(b.key.size))
		defer pool.Bytes.Put(object)
	}
	if err != nil {
		return fmt.Errorf("reading back the basket at byte %d: %w", b.key.at, err)
	}
	count := int(b.Len())
	dataLen := len(object) - 4*(count+2)
	starts := object[dataLen+4:]
	binary.BigEndian.PutUint32(starts[4*count:], uint32(keyLen+dataLen))
	dst := lengths.Grow(4 * count)
	for i := range count {
		size := binary.BigEndian.Uint32(starts[4*i+4:]) - binary.BigEndian.Uint32(starts[4*i:])
		binary.LittleEndian.PutUint32(dst[4*i:], size/uint32(width))
	}
	return nil
}
