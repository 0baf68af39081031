package rootio

import (
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// splitPointers binds a TBranchSTL: a container of pointers, written at a split level over 100. ROOT keeps neither
// sharing nor cycles there. The branch has a split collection for each class, and for each item the number of its
// class, from 1, or 0 for null. The product's type has the same parts.
func (b *binder) splitPointers(br *branch) (*schema.Type, node) {
	if slices.ContainsFunc(br.children, func(child *branch) bool { return !child.isCollection() || child.end != br.end }) {
		return b.rawFamily(br, "the sub-branches of "+br.name+" do not match it")
	}
	var r recordBuilder
	class := wire.Number("unsigned char", "")
	r.add("@class", schema.ListOf(class.Type), &entriesNode{slot: b.slot(br), decoder: classNumbers{class}})
	outer := b.expected
	for _, child := range br.children {
		filled := child.filled()
		b.expected = filled
		t, n := b.branch(child)
		r.add(memberName(br, child), t, lateNode{filled, n})
	}
	b.expected = outer
	return r.Type(""), r.members
}

// classNumbers decodes a TIndArray, which is a counted array of bytes.
type classNumbers struct{ item wire.Plan }

func (d classNumbers) Decode(c *wire.Cursor, col *events.Column, _ int) {
	const headerSize = 10 // a byte count, version 0 and a checksum
	c.Take(headerSize)
	n := c.Count()
	c.U8()
	col.End(n)
	d.item.Decode(c, col.Items(), n)
}

// lateNode reads a collection whose branch was made only when its first item came. It is empty before that.
type lateNode struct {
	filled entrySet
	node
}

func (n lateNode) read(r *productReader, col *events.Column, span events.Range, in lengths) error {
	for part, present := range n.filled.split(span) {
		if !present {
			appendEmpty(col, part.Len())
		} else if err := n.node.read(r, col, part, in); err != nil {
			return err
		}
	}
	return nil
}
