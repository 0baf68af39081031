package rootio

import (
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/wire"
)

// counter reads the leaf that holds the lengths of another branch's arrays.
type counter struct {
	*slot
	// skip is the bytes before the leaf in each entry.
	skip int
	plan wire.Plan
}

// counter returns nil if the leaf is not a number at a fixed place in its entries.
func (b *binder) counter(l *leaf) *counter {
	if l == nil || l.branch == nil {
		return nil
	}
	c := &counter{plan: wire.Number("int", "")}
	for _, other := range l.branch.leaves {
		if other.counter != nil || other.isText() {
			return nil
		}
		if other.typeName() != "" {
			c.plan = other.item()
		}
		if other == l {
			break
		}
		c.skip += c.plan.Width
	}
	c.slot = b.addSlot(l.branch)
	c.isCounter = true
	return c
}

// countedSlot is the slot of a branch whose entries are arrays of items of one width, with a counter.
func (b *binder) countedSlot(br *branch, itemWidth int) *slot {
	s := b.slot(br)
	if len(br.leaves) == 1 {
		s.sizes = b.counter(br.leaves[0].counter)
		s.itemWidth = itemWidth
	}
	return s
}

// read appends the count of each entry to a slice from the pool.
func (n *counter) read(r *productReader, span events.Range, counts []int64) ([]int64, error) {
	values := events.NewColumn(n.plan.Type)
	defer values.Release()
	var c wire.Cursor
	err := r.visit(n.slot, span, func(k *basket, from, to int) {
		for i := from; i < to; i++ {
			k.point(&c, i, i+1)
			c.Take(n.skip)
			values.Reset()
			counts = pool.Int64s.Extend(counts, 1)
			// A count that cannot be read is 0, which the size of the array then contradicts.
			counts[len(counts)-1] = 0
			n.plan.Decode(&c, &values, 1)
			if c.Err() == nil {
				counts[len(counts)-1] = max(0, values.Int(0))
			}
		}
	})
	return counts, err
}

// differInSize reports whether arrays that share a counter hold different numbers of values, going by the sizes of
// their branches.
func (t *ttree) differInSize(arrays []int) bool {
	if t.products[arrays[0]].Counter == "" {
		return false
	}
	values := func(i int) int64 {
		br := t.products[i].branch
		return br.entryBytes(t.key.name) / int64(br.leaves[0].item().Width)
	}
	return slices.ContainsFunc(arrays[1:], func(i int) bool { return values(i) != values(arrays[0]) })
}

// compareLengths reads arrays that share a counter up to the first error. If their lengths differ, the reader notes
// that in the tree.
func (t *ttree) compareLengths(arrays []int) {
	r := t.NewReader(arrays)
	defer r.Close()
	var b events.Batch
	defer b.Release()
	for _, i := range arrays {
		b.Columns = append(b.Columns, events.NewColumn(t.products[i].Type))
	}
	step := t.products[arrays[0]].entriesIn(settleBytes / int64(len(arrays)))
	for start := int64(0); start < t.schema.Entries; start += step {
		b.Reset(events.Range{Start: start, End: min(start+step, t.schema.Entries)})
		if r.Read(&b) != nil {
			return
		}
	}
}

// entryBytes returns the size of all the entries of a counted array, without reading a basket. The branch's total
// also counts each basket's key, which holds the names of the branch and the tree, and each basket's table of offsets.
func (b *branch) entryBytes(treeName string) int64 {
	const keyWithoutNames, tableWithoutEntries, offsetSize = 63, 8, 4
	size := b.totalBytes
	for _, l := range b.baskets {
		if l.embedded != nil {
			key, header := readBasketKey(wire.NewCursor(l.embedded))
			size += int64(header.last - key.keyLen)
			continue
		}
		size -= int64(keyWithoutNames+len(b.name)+len(treeName)+tableWithoutEntries) + offsetSize*l.Len()
	}
	return size
}
