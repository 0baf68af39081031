package structs

import (
	"errors"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// itemsOf returns where the items of n lists start, and how many they are.
func itemsOf(c *events.Column, row, n int) (first, count int) {
	first = int(c.Offset(row))
	return first, int(c.Ends[row+n-1]) - first
}

func (b binder) bindList(s *shape, t *schema.Type, parts events.Parts) (decoder, error) {
	if s.form == mapping {
		return b.bindMap(s, t, parts)
	}
	decodeItems, err := b.bind(s.elem, t.Elem, parts.Add(0))
	if inner, ok := errors.AsType[typeError](err); ok && inner.shape == s.elem {
		return nil, s.mismatch(t) // the types of the lists say more than the types of their items
	}
	if s.form == slice {
		return b.sliceDecoder(s, t.Elem, decodeItems), err
	}
	return arrayDecoder(s, decodeItems), err
}

// sliceDecoder decodes the items of all the slices at once, and then gives each slice its share.
func (b binder) sliceDecoder(s *shape, item *schema.Type, decodeItems decoder) decoder {
	load := b.itemLoader(s.elem, item, decodeItems)
	return func(c *events.Column, row int, slices run) error {
		first, n := itemsOf(c, row, slices.n)
		if n == 0 {
			return nil
		}
		holder := c // of a string's bytes
		if len(c.Children) > 0 {
			holder = c.Items()
		}
		items, err := load(holder, first, n)
		shareOut(items, c, row, slices)
		return err
	}
}

// shareOut gives each slice its part of the items, by the lengths of a column's lists from a row on.
func shareOut(items run, c *events.Column, row int, slices run) {
	first := int(c.Offset(row))
	start := first
	for i, end := range c.Ends[row : row+slices.n] {
		if size := int(end) - start; size > 0 {
			*(*sliceHeader)(slices.at(i)) = sliceHeader{items.at(start - first), size, size}
		}
		start = int(end)
	}
}

// allocator returns a function that gives n zero values, from an arena if they may borrow.
func (b binder) allocator(s *shape) func(n int) run {
	if b.arenas == nil {
		return func(n int) run { return allocate(s, n) }
	}
	room := newArena(s)
	*b.arenas = append(*b.arenas, room)
	return func(n int) run { return room.take(n, s.size) }
}

// itemLoader returns a function that gives n items of a column as Go values.
func (b binder) itemLoader(s *shape, t *schema.Type, decode decoder) func(c *events.Column, first, n int) (run, error) {
	isSame := s.form == number && s.stored.Equal(t)
	if isSame && b.arenas != nil {
		return func(c *events.Column, first, n int) (run, error) { return numbersOf(c, first, n, s.size), nil }
	}
	if isSame {
		decode = copyDecoder(s.size)
	}
	take := b.allocator(s)
	return func(c *events.Column, first, n int) (run, error) {
		items := take(n)
		return items, decode(c, first, items)
	}
}

func arrayDecoder(s *shape, decodeItems decoder) decoder {
	return func(c *events.Column, row int, arrays run) error {
		for i := range arrays.n {
			first, n := itemsOf(c, row+i, 1)
			if n != s.length {
				return s.errorf("Go's %v cannot hold a list of %d", s.goType, n)
			}
			if n == 0 {
				continue
			}
			if err := decodeItems(c.Items(), first, run{arrays.at(i), n, s.elem.size}); err != nil {
				return err
			}
		}
		return nil
	}
}
