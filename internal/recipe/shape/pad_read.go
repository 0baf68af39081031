package shape

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// padder reads one padded product.
type padder struct {
	input
	list  *list
	check lengthCheck
}

func (p *padder) read(c *events.Column, entries events.Range) error {
	if err := p.load(entries); err != nil {
		return err
	}
	lists := &p.Columns[0]
	pad(c, lists.Items(), &p.list.filler, lists.Ends)
	return p.check.compare(lists, entries)
}

func (p *padder) close() {
	p.input.close()
	p.check.close()
}

func pad(dst, items, filler *events.Column, ends []int64) {
	if dst.Type.Kind == schema.Record {
		for i := range dst.Children {
			pad(&dst.Children[i], &items.Children[i], &filler.Children[i], ends)
		}
		return
	}
	row := int64(dst.Type.Width())
	width := int64(items.Type.Width())
	out := dst.Grow(len(ends) * int(row))
	tile(out, filler.Data)
	start := int64(0)
	for _, end := range ends {
		copy(out[:row], items.Data[start*width:end*width])
		out = out[row:]
		start = end
	}
}

// validReader reads the mask of a collection, from the lengths of one of its lists.
type validReader struct{ input }

func (v validReader) read(c *events.Column, entries events.Range) error {
	if err := v.load(entries); err != nil {
		return err
	}
	row := int64(c.Type.Width())
	start := int64(0)
	out := c.Grow(int(entries.Len() * row))
	clear(out)
	for _, end := range v.Columns[0].Ends {
		for i := range min(row, end-start) {
			out[i] = 1
		}
		out = out[row:]
		start = end
	}
	return nil
}
