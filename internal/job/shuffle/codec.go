package shuffle

import (
	"encoding/binary"
	"iter"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// A row is its key and its whole size, in 8 bytes each, then its products of a fixed size, and then the others.
const headerSize = 16

// shortestTrimmed is the width from which a product is saved without the padding at its end.
const shortestTrimmed = 32

// codec turns rows of columns into bytes, and back.
type codec struct {
	fixed  []fixedProduct
	others []int
	// fixedWidth is the bytes of a row's fixed products, with their padding.
	fixedWidth int64
}

type fixedProduct struct{ index, width int }

func newCodec(tree *schema.Tree) (c codec) {
	for i, p := range tree.Products {
		if p.Type.Kind.IsNumber() {
			c.fixed = append(c.fixed, fixedProduct{i, p.Type.Width()})
			c.fixedWidth += int64(p.Type.Width())
		} else {
			c.others = append(c.others, i)
		}
	}
	return c
}

func (c codec) appendRow(data []byte, key uint64, columns []events.Column, row int) []byte {
	start := len(data)
	data = binary.LittleEndian.AppendUint64(data, key)
	data = binary.LittleEndian.AppendUint64(data, 0)
	for _, p := range c.fixed {
		data = appendFixed(data, columns[p.index].Data[row*p.width:][:p.width])
	}
	for _, product := range c.others {
		data = appendValues(data, &columns[product], row, row+1)
	}
	binary.LittleEndian.PutUint64(data[start+8:], uint64(len(data)-start))
	return data
}

// appendFixed writes one value. Of a wide one, it leaves out the last words of 8 bytes that repeat the word before.
func appendFixed(data, value []byte) []byte {
	if len(value) < shortestTrimmed {
		return append(data, value...)
	}
	kept := len(value)
	last := binary.LittleEndian.Uint64(value[kept-8:])
	for kept >= 16 && binary.LittleEndian.Uint64(value[kept-16:]) == last {
		kept -= 8
	}
	return append(binary.AppendUvarint(data, uint64(kept)), value[:kept]...)
}

// takeFixed fills a value with what appendFixed wrote, and returns the data after it.
func takeFixed(value, data []byte) []byte {
	if len(value) < shortestTrimmed {
		return data[copy(value, data):]
	}
	kept, size := binary.Uvarint(data)
	at := copy(value[:kept], data[size:])
	last := binary.LittleEndian.Uint64(value[at-8:])
	for rest := value[at:]; len(rest) >= 8; rest = rest[8:] {
		binary.LittleEndian.PutUint64(rest, last)
	}
	return data[size+at:]
}

// appendValues writes some values of a column: the lengths of any lists or strings, and then all their items.
func appendValues(data []byte, c *events.Column, start, end int) []byte {
	switch kind := c.Type.Kind; {
	case kind.IsNumber():
		width := c.Type.Width()
		return append(data, c.Data[start*width:end*width]...)
	case kind == schema.Record:
		for i := range c.Children {
			data = appendValues(data, &c.Children[i], start, end)
		}
		return data
	}
	for i := start; i < end; i++ {
		data = binary.AppendUvarint(data, uint64(c.Ends[i]-c.Offset(i)))
	}
	if c.Type.Kind.IsBytes() {
		return append(data, c.Data[c.Offset(start):c.Offset(end)]...)
	}
	return appendValues(data, c.Items(), int(c.Offset(start)), int(c.Offset(end)))
}

// rowsIn yields the whole rows that some data starts with, each with its header.
func rowsIn(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(data) >= headerSize {
			size := binary.LittleEndian.Uint64(data[8:])
			if size > uint64(len(data)) || !yield(data[:size]) {
				return
			}
			data = data[size:]
		}
	}
}

// decode fills empty columns with the rows at some places.
func (c codec) decode(columns []events.Column, data []byte, places []place) {
	for _, p := range c.fixed {
		columns[p.index].Grow(len(places) * p.width)
	}
	for i, place := range places {
		row := data[place.at+headerSize:]
		for _, p := range c.fixed {
			row = takeFixed(columns[p.index].Data[i*p.width:][:p.width], row)
		}
		for _, product := range c.others {
			row = takeValues(&columns[product], row, 1)
		}
	}
}

// takeValues appends to a column the n values that appendValues wrote, and returns the data after them.
func takeValues(c *events.Column, data []byte, n int) []byte {
	switch kind := c.Type.Kind; {
	case kind.IsNumber():
		return data[copy(c.Grow(n*c.Type.Width()), data):]
	case kind == schema.Record:
		for i := range c.Children {
			data = takeValues(&c.Children[i], data, n)
		}
		return data
	}
	before := c.Total()
	total := before
	ends := c.GrowEnds(n)
	for i := range ends {
		length, size := binary.Uvarint(data)
		data = data[size:]
		total += int64(length)
		ends[i] = total
	}
	if c.Type.Kind.IsBytes() {
		return data[copy(c.Grow(int(total-before)), data):]
	}
	return takeValues(c.Items(), data, int(total-before))
}
