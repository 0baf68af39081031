package rootio

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// leafTypes gives the C++ types of leaves, signed and unsigned.
var leafTypes = map[string][2]string{
	"TLeafO": {"bool", "bool"}, "TLeafB": {"char", "unsigned char"}, "TLeafS": {"short", "unsigned short"},
	"TLeafI": {"int", "unsigned int"}, "TLeafL": {"Long64_t", "ULong64_t"}, "TLeafG": {"long", "unsigned long"},
	"TLeafF": {"float", "float"}, "TLeafD": {"double", "double"},
	"TLeafF16": {"Float16_t", "Float16_t"}, "TLeafD32": {"Double32_t", "Double32_t"}, "TLeafC": {"char*", "char*"},
}

func (l *leaf) typeName() string {
	if l.unsigned {
		return leafTypes[l.class][1]
	}
	return leafTypes[l.class][0]
}

func (l *leaf) isText() bool { return l.class == "TLeafC" }

// dims returns the fixed axes of a leaf, which only its title has: x[n][2][3].
func (l *leaf) dims() []int {
	var dims []int
	left := l.length
	for _, bracket := range strings.Split(l.title, "[")[1:] {
		inside, _, _ := strings.Cut(bracket, "]")
		if d, err := strconv.Atoi(strings.TrimSpace(inside)); err == nil && d > 0 && left%d == 0 {
			dims = append(dims, d)
			left /= d
		}
	}
	if left != 1 {
		return []int{l.length}
	}
	return dims
}

// item returns the plan for the leaf's value or, if it has a counter, for one of them.
func (l *leaf) item() wire.Plan {
	if l.isText() {
		return wire.Text
	}
	// Any range comes after the axes: x[2][3]/d[0,1,12].
	return wire.Number(l.typeName(), l.title[max(0, strings.LastIndexByte(l.title, '[')):], l.dims()...)
}

// declaration returns the leaf's type as C++ has it.
func (l *leaf) declaration() string {
	if l.isText() {
		return l.typeName()
	}
	text := l.typeName()
	if l.counter != nil {
		text += "[" + l.counter.name + "]"
	}
	for _, d := range l.dims() {
		text += "[" + strconv.Itoa(d) + "]"
	}
	return text
}

// leaves binds a plain branch: one leaf is a value, and a leaf list is a record.
func (b *binder) leaves(br *branch) (*schema.Type, node) {
	if i := slices.IndexFunc(br.leaves, func(l *leaf) bool { return l.typeName() == "" }); i >= 0 {
		return b.raw(br, fmt.Sprintf("the file does not say what a %s holds", br.leaves[i].class))
	}
	if len(br.leaves) != 1 {
		return b.leafList(br)
	}
	l := br.leaves[0]
	item := l.item()
	switch {
	case l.isText():
		return item.Type, &entriesNode{slot: b.slot(br), decoder: leafText{}}
	case l.counter == nil:
		return item.Type, &entriesNode{slot: b.slot(br), decoder: item.Codec, width: item.Width}
	}
	return schema.ListOf(item.Type), &countedNode{b.countedSlot(br, item.Width), item}
}

// leafText decodes a TLeafC, for which some versions of ROOT write nothing at all if it is empty.
type leafText struct{}

func (leafText) Decode(c *wire.Cursor, col *events.Column, _ int) {
	if c.Left() == 0 {
		col.End(0)
	} else {
		wire.Text.Decode(c, col, 1)
	}
}

// countedNode reads a branch with one counted leaf. The sizes of its entries give their lengths,
// so the counter's branch is not read.
type countedNode struct {
	*slot
	item wire.Plan
}

func (n *countedNode) read(r *productReader, col *events.Column, span events.Range, _ lengths) error {
	c := &r.cursor
	width := int64(n.item.Width)
	return r.visit(n.slot, span, func(k *basket, from, to int) {
		k.point(c, from, to)
		base := col.Total()
		start := int64(k.offset(from))
		ends := col.GrowEnds(to - from)
		isWhole := true
		done := 0
		if shift := bits.TrailingZeros64(uint64(width)); width == 1<<shift && k.starts != nil {
			done = len(ends) - 1 // the table may not have the end of the last
			isWhole = simd.Divide(ends[:done], k.starts[4*(from+1):], int64(k.keyLen)+start-base<<shift, shift)
		}
		for i := done; i < len(ends); i++ {
			size := int64(k.offset(from+i+1)) - start
			isWhole = isWhole && size%width == 0
			ends[i] = base + size/width
		}
		if !isWhole {
			c.Failf("an entry is not a whole number of %d-byte values", width)
		}
		n.item.Decode(c, col.Items(), int(col.Total()-base))
	})
}

// leafListNode reads a branch with several leaves.
type leafListNode struct {
	*slot
	leaves []listedLeaf
}

type listedLeaf struct {
	item wire.Decoder
	// A counted leaf has its counter among the earlier leaves, or else in another branch.
	ownCounter int
	counter    *counter
}

func (b *binder) leafList(br *branch) (*schema.Type, node) {
	var record wire.Record
	n := &leafListNode{}
	for i, l := range br.leaves {
		item := l.item()
		listed := listedLeaf{item: item.Codec, ownCounter: -1}
		if l.isText() {
			listed.item = leafText{}
		} else if l.counter != nil {
			if j := slices.Index(br.leaves[:i], l.counter); j >= 0 && record.Fields[j].Type.Kind.IsNumber() {
				listed.ownCounter = j
			} else {
				listed.counter = b.counter(l.counter)
			}
			if listed.ownCounter < 0 && listed.counter == nil {
				return b.raw(br, fmt.Sprintf("the counter of leaf %s cannot be read before it", l.name))
			}
			item.Type = schema.ListOf(item.Type)
		}
		record.Add(l.name, item.Type)
		n.leaves = append(n.leaves, listed)
	}
	n.slot = b.slot(br)
	return record.Type(""), n
}

func (n *leafListNode) read(r *productReader, col *events.Column, span events.Range, _ lengths) error {
	counts := make([][]int64, len(n.leaves))
	for i, l := range n.leaves {
		if l.counter != nil {
			var err error
			counts[i], err = l.counter.read(r, span, nil)
			if err != nil {
				return err
			}
			defer pool.Int64s.Put(counts[i])
		}
	}
	c := &r.cursor
	done := 0
	return r.visit(n.slot, span, func(k *basket, from, to int) {
		for entry := from; entry < to; entry++ {
			k.point(c, entry, entry+1)
			for i := 0; i < len(n.leaves) && c.Err() == nil; i++ {
				l := &n.leaves[i]
				values := &col.Children[i]
				count := 1
				if l.counter != nil {
					count = int(counts[i][done])
				} else if l.ownCounter >= 0 {
					counter := &col.Children[l.ownCounter]
					count = int(max(0, counter.Int(len(values.Ends)*counter.Type.Count())))
				}
				if values.Type.Kind == schema.List {
					values.End(count)
					values = values.Items()
				}
				l.item.Decode(c, values, count)
			}
			done++
			c.ExpectEnd()
			if c.Err() != nil {
				return
			}
		}
	})
}
