package hdf5io

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"example.org/root2h5/internal/pool"
)

// slotTable has, for each variable-length member of a type, the offset of its reference and the size of an item.
// It is a string so that datatypes can be compared.
type slotTable string

const slotSize = 8

// wholeSlot is the table of a type that is just one run of bytes.
const wholeSlot slotTable = "\x00\x00\x00\x00\x01\x00\x00\x00"

func (s slotTable) len() int { return len(s) / slotSize }

// all yields each offset with its item size.
func (s slotTable) all() iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for rest := s; len(rest) > 0; rest = rest[slotSize:] {
			if !yield(int(le.Uint32([]byte(rest[:4]))), int(le.Uint32([]byte(rest[4:slotSize])))) {
				return
			}
		}
	}
}

func (m Member) appendSlots(b []byte) []byte {
	if m.VarLen {
		return append32(append32(b, m.Offset), m.itemSize())
	}
	for offset, itemSize := range m.Type.slots.all() {
		b = append32(append32(b, m.Offset+offset), itemSize)
	}
	return b
}

// storeElements puts on the heap what has a variable length, and fills stored with the elements as a chunk holds them.
func (h *heapWriter) storeElements(t Datatype, stored []byte, elements varLenRows) error {
	if !t.IsCompound() {
		return h.store(stored, elements)
	}
	count := len(elements.ends) * t.slots.len()
	items := varLenRows{data: pool.Bytes.Get(len(elements.data))[:0], ends: pool.Int64s.Get(count)[:0]}
	refs := pool.Bytes.Get(count * heapRefSize)
	defer pool.Bytes.Put(items.data)
	defer pool.Int64s.Put(items.ends)
	defer pool.Bytes.Put(refs)
	for i := range elements.ends {
		element, _ := elements.element(i)
		items.split(t, element)
		copy(stored[i*t.size:][:t.size], element)
	}
	if err := h.store(refs, items); err != nil {
		return err
	}
	for element := range slices.Chunk(stored, t.size) {
		for offset := range t.slots.all() {
			// The heap gives the size in bytes, where the element has it in items already.
			copy(element[offset+4:], refs[4:heapRefSize])
			refs = refs[heapRefSize:]
		}
	}
	return nil
}

// split adds the variable-length members of a compound element that has been checked.
func (v *varLenRows) split(t Datatype, element []byte) {
	end := int64(len(v.data))
	v.data = append(v.data, element[t.size:]...)
	for offset, itemSize := range t.slots.all() {
		end += int64(le.Uint32(element[offset:])) * int64(itemSize)
		v.ends = append(v.ends, end)
	}
}

// checkAs refuses rows that are not elements of type t.
func (v varLenRows) checkAs(t Datatype) error {
	if err := v.check(); err != nil || !t.IsCompound() {
		return err
	}
	for i := range v.ends {
		element, _ := v.element(i)
		rest := len(element) - t.size
		for offset, itemSize := range t.slots.all() {
			if rest >= 0 {
				rest -= int(le.Uint32(element[offset:])) * itemSize
			}
		}
		if rest != 0 {
			return fmt.Errorf("element %d has %d bytes, which is not what its members need", i, len(element))
		}
	}
	return nil
}

// appendCompounds is appendElements for compound elements.
func (f *File) appendCompounds(t Datatype, data []byte, ends []int64, stored []byte) ([]byte, []int64, error) {
	count := len(stored) / t.size * t.slots.len()
	refs := pool.Bytes.Get(count * heapRefSize)[:0]
	size := int64(0)
	defer pool.Bytes.Put(refs)
	for element := range slices.Chunk(stored, t.size) {
		for offset, itemSize := range t.slots.all() {
			bytes := int64(le.Uint32(element[offset:])) * int64(itemSize)
			size += bytes
			if bytes > math.MaxUint32 || size > f.size {
				return nil, nil, malformed("variable-length members larger than the file, or of 4 GiB")
			}
			refs = append(append32(refs, int(bytes)), element[offset+4:offset+heapRefSize]...)
			clear(element[offset+4 : offset+heapRefSize])
		}
	}
	items, itemEnds, err := f.appendElements(pool.Bytes.Get(int(size))[:0], pool.Int64s.Get(count)[:0], refs)
	if err != nil {
		return nil, nil, err
	}
	defer pool.Bytes.Put(items)
	defer pool.Int64s.Put(itemEnds)
	start := int64(0)
	for i := range len(stored) / t.size {
		end := itemEnds[(i+1)*t.slots.len()-1]
		data = append(append(data, stored[i*t.size:][:t.size]...), items[start:end]...)
		ends = append(ends, int64(len(data)))
		start = end
	}
	return data, ends, nil
}
