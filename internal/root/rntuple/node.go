package rntuple

import (
	"errors"
	"fmt"
	"math"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/schema"
)

// node reads the values of one field. It holds no state, and is safe for concurrent use.
type node interface {
	// read appends the values of s, which lie in the reader's cluster, to col.
	read(r *productReader, col *events.Column, s span) error
}

// slot is the index of a view among those of a product, and of its cursor in a reader.
type slot int

type numberNode struct{ values slot }

func (n numberNode) read(r *productReader, col *events.Column, s span) error {
	c, err := r.cursor(n.values, s)
	if err != nil {
		return err
	}
	return c.readNumbers(col, s)
}

// listNode reads collections, and also strings and opaque values, whose items are in the same column as their ends.
type listNode struct {
	offsets slot
	items   node
}

func (n *listNode) read(r *productReader, col *events.Column, s span) error {
	c, err := r.cursor(n.offsets, s)
	if err != nil {
		return err
	}
	items, err := c.readEnds(col, s)
	if err != nil {
		return err
	}
	if col.Type.Kind == schema.List {
		col = col.Items()
	}
	return n.items.read(r, col, items)
}

// lengthsNode reads offsets as the lengths of their collections.
type lengthsNode struct{ offsets slot }

func (n lengthsNode) read(r *productReader, col *events.Column, s span) error {
	c, err := r.cursor(n.offsets, s)
	if err != nil {
		return err
	}
	var lists events.Column
	defer lists.Release()
	if _, err := c.appendEnds(&lists, s); err != nil {
		return err
	}
	size := col.Type.Kind.Size()
	dst := col.Grow(len(lists.Ends) * size)
	var start int64
	for i, end := range lists.Ends {
		switch length := end - start; {
		case size == 8:
			le.PutUint64(dst[8*i:], uint64(length))
		case length > math.MaxUint32:
			return c.wrap(fmt.Errorf("a length of %d does not fit in 32 bits", length))
		default:
			le.PutUint32(dst[4*i:], uint32(length))
		}
		start = end
	}
	return nil
}

// arrayNode reads fixed arrays: of numbers as numbers, and of anything else as lists.
type arrayNode struct {
	field  *field
	items  node
	asList bool
}

func (n *arrayNode) read(r *productReader, col *events.Column, s span) error {
	length := n.field.length
	if length > 0 && s.end > math.MaxInt64/length {
		return n.field.wrap(errors.New("too many items to count"))
	}
	items := span{s.start * length, s.end * length}
	if !n.asList {
		return n.items.read(r, col, items)
	}
	if err := n.items.read(r, col.Items(), items); err != nil {
		return err
	}
	appendLengths(col, s.len(), length)
	return nil
}

// appendLengths ends n values of one length.
func appendLengths(col *events.Column, n, length int64) {
	end := col.Total()
	ends := col.GrowEnds(int(n))
	for i := range ends {
		end += length
		ends[i] = end
	}
}

// recordNode has a node for each member.
type recordNode []node

func (n recordNode) read(r *productReader, col *events.Column, s span) error {
	for i, member := range n {
		if err := member.read(r, &col.Children[i], s); err != nil {
			return err
		}
	}
	return nil
}

// maxHollowValues bounds the values that are read at once of a field without pages, which no bytes vouch for.
const maxHollowValues = 1 << 26

// hollowNode reads values that have no content: records without members, empty arrays, and unknown fields.
type hollowNode struct {
	field *field
	// bounded is false where each entry has one value.
	bounded bool
}

func (n hollowNode) read(_ *productReader, col *events.Column, s span) error {
	if n.bounded && s.len() > maxHollowValues {
		return n.field.wrap(rootfile.Limitf("%d values without content, and the limit is %d", s.len(), maxHollowValues))
	}
	if col.Type.Kind != schema.Record {
		appendLengths(col, s.len(), 0)
	}
	return nil
}

// variantNode reads each alternative as a list of at most one value.
type variantNode struct {
	switches     slot
	alternatives []node
}

func (n *variantNode) read(r *productReader, col *events.Column, s span) error {
	c, err := r.cursor(n.switches, s)
	if err != nil {
		return err
	}
	var raw events.Column
	defer raw.Release()
	if err := c.appendTo(&raw, s); err != nil {
		return err
	}
	for data := raw.Data; len(data) > 0; data = data[switchSize:] {
		if position, tag := parseSwitch(data); position >= math.MaxInt64 || uint64(tag) > uint64(len(n.alternatives)) {
			return c.wrap(fmt.Errorf("there is no value %d of alternative %d", position, tag-1))
		}
	}
	for i := range n.alternatives {
		if err := n.readAlternative(r, &col.Children[i], raw.Data, i); err != nil {
			return err
		}
	}
	return nil
}

// parseSwitch returns a tag that counts the alternatives from 1, and is 0 for a variant without a value.
func parseSwitch(data []byte) (position uint64, tag uint32) {
	return le.Uint64(data), le.Uint32(data[8:])
}

// readAlternative reads values that follow one another, as ROOT writes all, in one step.
func (n *variantNode) readAlternative(r *productReader, list *events.Column, switches []byte, alternative int) error {
	var pending span
	flush := func() error {
		if pending.len() == 0 {
			return nil
		}
		return n.alternatives[alternative].read(r, list.Items(), pending)
	}
	total := list.Total()
	ends := list.GrowEnds(len(switches) / switchSize)
	for i := range ends {
		if position, tag := parseSwitch(switches[i*switchSize:]); int(tag) == alternative+1 {
			if int64(position) != pending.end {
				if err := flush(); err != nil {
					return err
				}
				pending = span{int64(position), int64(position)}
			}
			pending.end++
			total++
		}
		ends[i] = total
	}
	return flush()
}
