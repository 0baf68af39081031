package rootio

import (
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/rootwire"
	"example.org/root2h5/schema"
)

// splitPointers binds a TBranchSTL: a container of pointers, written at a split level over 100. ROOT keeps neither
// sharing nor cycles there. It has a split collection for each class, and for each item the number of its class,
// from 1, or 0 for null; and so do we.
func (b *binder) splitPointers(br *branch) (*schema.Type, node) {
	if slices.ContainsFunc(br.children, func(child *branch) bool {
		return !child.isCollection() || child.firstEntry+child.entries != br.entries
	}) {
		return b.rawFamily(br, "the sub-branches of "+br.name+" do not match it")
	}
	var r recordBuilder
	class := rootwire.Number("unsigned char", "")
	r.add("@class", schema.ListOf(class.Type), &entriesNode{slot: b.slot(br), decoder: classNumbers{class}})
	outer := b.entries
	for _, child := range br.children {
		b.entries = child.entries
		t, n := b.branch(child)
		r.add(memberName(br, child), t, lateNode{child.firstEntry, n})
	}
	b.entries = outer
	return r.Type(""), r.members
}

// classNumbers decodes a TIndArray, which is a counted array of bytes.
type classNumbers struct{ item rootwire.Plan }

func (d classNumbers) Decode(c *rootwire.Cursor, col *events.Column, _ int) {
	const headerSize = 10 // a byte count, version 0 and a checksum
	c.Take(headerSize)
	n := c.Count()
	c.U8()
	col.End(n)
	d.item.Decode(c, col.Items(), n)
}

// lateNode reads a collection whose branch was made only when its first item came. It is empty before that.
type lateNode struct {
	firstEntry int64
	node
}

func (n lateNode) read(r *productReader, col *events.Column, span events.Range, in lengths) error {
	for ; span.Start < min(span.End, n.firstEntry); span.Start++ {
		appendEmpty(col)
	}
	if span.Len() == 0 {
		return nil
	}
	return n.node.read(r, col, events.Range{Start: span.Start - n.firstEntry, End: span.End - n.firstEntry}, in)
}

// appendEmpty adds an empty value to a list, or to each of the lists that a collection with companions consists of.
func appendEmpty(col *events.Column) {
	if col.Type.Kind != schema.Record {
		col.End(0)
		return
	}
	for i := range col.Children {
		appendEmpty(&col.Children[i])
	}
}
