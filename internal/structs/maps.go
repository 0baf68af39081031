package structs

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// sortedPairs is the scratch memory in which the maps of one field are sorted.
type sortedPairs struct {
	arena
	order []unsafe.Pointer
}

func (e *Encoder) encodeMap(s *shape, c *events.Column, value unsafe.Pointer) {
	m := s.value(value)
	key := s.elem.fields[0]
	e.end(c, m.Len())
	if m.Len() == 0 {
		return
	}
	room := e.pairs[s]
	if room == nil {
		room = &sortedPairs{arena: newArena(s.elem)}
		e.pairs[s] = room
	}
	defer room.reset()
	pairs := room.take(m.Len(), s.elem.size)
	order := room.order[:0]
	for entries := m.MapRange(); entries.Next(); {
		at := pairs.at(len(order))
		pair := s.elem.value(at)
		pair.Field(0).SetIterKey(entries)
		pair.Field(1).SetIterValue(entries)
		order = append(order, at)
	}
	slices.SortFunc(order, key.compare) // a pair starts with its key
	for _, pair := range order {
		e.encodeOne(s.elem, c.Items(), pair)
	}
	room.order = order
}

func (s *shape) value(at unsafe.Pointer) reflect.Value { return reflect.NewAt(s.goType, at).Elem() }

func (s *shape) isOrdered() bool {
	return s.form != pointer && s.form != instant && (s.elem == nil || s.elem.isOrdered()) &&
		!slices.ContainsFunc(s.fields, func(f field) bool { return !f.isOrdered() })
}

// compare orders two keys: arrays and structs by their first difference.
func (s *shape) compare(a, b unsafe.Pointer) (order int) {
	part := func(s *shape, offset uintptr) int { return s.compare(unsafe.Add(a, offset), unsafe.Add(b, offset)) }
	switch kind := s.stored.Kind; {
	case s.form == record:
		for i := 0; i < len(s.fields) && order == 0; i++ {
			order = part(s.fields[i].shape, s.fields[i].offset)
		}
	case s.elem != nil:
		for i := 0; i < s.length && order == 0; i++ {
			order = part(s.elem, uintptr(i)*s.elem.size)
		}
	case kind == schema.String:
		return cmp.Compare(*(*string)(a), *(*string)(b))
	case kind.IsFloat():
		return cmp.Compare(s.column(a).Float(0), s.column(b).Float(0))
	case kind.IsSigned():
		return cmp.Compare(s.column(a).Int(0), s.column(b).Int(0))
	default:
		return cmp.Compare(s.column(a).Bits(0), s.column(b).Bits(0))
	}
	return order
}

func (b binder) bindMap(s *shape, t *schema.Type, parts events.Parts) (decoder, error) {
	b.arenas = nil // a map is the caller's to keep, with all that is in it
	decodePairs, err := b.bind(s.elem, t.Elem, parts.Add(0))
	return func(c *events.Column, row int, maps run) error {
		first, n := itemsOf(c, row, maps.n)
		if n == 0 {
			return nil
		}
		pairs := allocate(s.elem, n)
		if err := decodePairs(c.Items(), first, pairs); err != nil {
			return err
		}
		for i := range maps.n {
			if start, size := itemsOf(c, row+i, 1); size > 0 {
				if err := s.fillMap(maps.at(i), run{pairs.at(start - first), size, pairs.stride}); err != nil {
					return err
				}
			}
		}
		return nil
	}, err
}

func (s *shape) fillMap(at unsafe.Pointer, pairs run) error {
	m := reflect.MakeMapWithSize(s.goType, pairs.n)
	for i := range pairs.n {
		pair := s.elem.value(pairs.at(i))
		m.SetMapIndex(pair.Field(0), pair.Field(1))
		if m.Len() <= i {
			return s.errorf("the key %#v repeats, so only a slice of pairs can hold all the values", pair.Field(0))
		}
	}
	s.value(at).Set(m)
	return nil
}
