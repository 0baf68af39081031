package layout

import (
	"errors"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// A compound is stored like one serialized product: a record of its products, whose rows are in the form that
// hdf5io.DatasetWriter.WriteVarLenAt takes.

func (c *compound) headSize() int { return c.axis * c.datatype.Size() }

// Append implements [serialize.RowEncoder] for a column that has the products as its children.
func (c *compound) Append(dst []byte, column *events.Column, row int) ([]byte, error) {
	head := len(dst)
	dst = append(dst, make([]byte, c.headSize())...)
	for i, leaves := range c.leaves {
		for k := range leaves {
			dst = c.appendLeaf(dst, head, &leaves[k], &column.Children[i], row)
		}
	}
	return dst, nil
}

func (c *compound) appendLeaf(dst []byte, head int, l *leaf, column *events.Column, row int) []byte {
	from := row
	to := row + 1
	level := 0
	for step := 0; ; step++ {
		if kind := column.Type.Kind; kind == schema.List || kind.IsBytes() {
			base := column.Offset(from)
			for i := from; level > 0 && i < to; i++ {
				dst = le.AppendUint64(dst, uint64(column.Ends[i]-base))
			}
			from = int(base)
			to = int(column.Offset(to))
			le.PutUint32(dst[head+l.offset+level*refSize:], uint32((to-from)*l.scale(level)))
			level++
		}
		if step == len(l.route) {
			break
		}
		column = &column.Children[l.route[step]]
	}
	switch isEmpty := column.Type.Kind == schema.Record; {
	case level > 0 && isEmpty:
		return append(dst, make([]byte, to-from)...)
	case level > 0:
		return append(dst, column.Data[from*l.width:to*l.width]...)
	case !isEmpty:
		for i := range c.axis {
			copy(dst[head+i*c.datatype.Size()+l.offset:], column.Data[(row*c.axis+i)*l.width:][:l.width])
		}
	}
	return dst
}

// compoundDecoder is the [serialize.RowDecoder] of a column whose children are some of a compound's products.
type compoundDecoder struct {
	*compound
	// wanted has the place of each child among the products.
	wanted []int
	// items has the bytes of each slot in the current row.
	items [][]byte
}

var errLengths = errors.New("the lengths of its lists do not fit together")

func (d *compoundDecoder) Decode(column *events.Column, row []byte) error {
	rest := row[d.headSize():]
	d.items = d.items[:0]
	for _, s := range d.slots {
		size := int(le.Uint32(row[s.offset:])) * s.width
		d.items = append(d.items, rest[:size])
		rest = rest[size:]
	}
	for i, place := range d.wanted {
		for k := range d.leaves[place] {
			if !d.decodeLeaf(&d.leaves[place][k], &column.Children[i], row) {
				return errLengths
			}
		}
	}
	return nil
}

func (d *compoundDecoder) decodeLeaf(l *leaf, column *events.Column, row []byte) bool {
	level := 0
	for step := 0; ; step++ {
		if kind := column.Type.Kind; kind == schema.List || kind.IsBytes() {
			count := int(le.Uint32(row[l.offset+level*refSize:]))
			total := count / l.scale(level)
			var only [8]byte
			ends := le.AppendUint64(only[:0], uint64(total))
			if level > 0 {
				ends = d.items[l.firstSlot+level-1]
			}
			if total*l.scale(level) != count || !takeEnds(column, ends, int64(total), level < l.shared) {
				return false
			}
			level++
		}
		if step == len(l.route) {
			break
		}
		column = &column.Children[l.route[step]]
	}
	switch {
	case column.Type.Kind == schema.Record:
	case l.levels > 0:
		items := d.items[l.firstSlot+l.levels-1]
		copy(column.Grow(len(items)), items)
	default:
		data := column.Grow(d.axis * l.width)
		for i := range d.axis {
			copy(data[i*l.width:], row[i*d.datatype.Size()+l.offset:][:l.width])
		}
	}
	return true
}

// takeEnds adds stored offsets to a column, and reports whether they rise to total. If the column has those lists
// already, from an earlier leaf, takeEnds compares the offsets instead.
func takeEnds(column *events.Column, stored []byte, total int64, has bool) bool {
	n := len(stored) / 8
	if !has {
		column.GrowEnds(n)
	}
	first := len(column.Ends) - n
	base := column.Offset(first)
	last := int64(0)
	for i := range n {
		end := int64(le.Uint64(stored[8*i:]))
		if end < last || has && column.Ends[first+i] != base+end {
			return false
		}
		column.Ends[first+i] = base + end
		last = end
	}
	return last == total
}

// compoundReader reads some products of a compound together, so that each row is read once.
type compoundReader struct {
	rowReader
	record events.Column
	// handedOut counts the products that have been given their [memberReader].
	handedOut int
}

func newCompoundReader(tree *schema.Tree, c *compound, stored storedArray, products []int) *compoundReader {
	decoder := &compoundDecoder{compound: c}
	r := &compoundReader{rowReader: rowReader{storedArray: stored, decoder: decoder}}
	for _, p := range products {
		if place, found := slices.BinarySearch(c.products, p); found {
			decoder.wanted = append(decoder.wanted, place)
			r.record.Children = append(r.record.Children, events.NewColumn(tree.Products[p].Type))
		}
	}
	return r
}

// next returns the reader of the next product. The readers have to be called in that order, for the same entries.
func (r *compoundReader) next() columnar.ProductReader {
	r.handedOut++
	return memberReader{r, r.handedOut - 1}
}

type memberReader struct {
	whole *compoundReader
	index int
}

func (m memberReader) Read(c *events.Column, entries events.Range) error {
	record := &m.whole.record
	if m.index == 0 {
		record.Reset()
		if err := m.whole.Read(record, entries); err != nil {
			return err
		}
	}
	*c, record.Children[m.index] = record.Children[m.index], *c
	return nil
}

func (m memberReader) Release() {
	if m.index == 0 {
		m.whole.Release()
		m.whole.record.Release()
	}
}
