package structs

import (
	"slices"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// numbersOf returns n values of a column of numbers, without a copy.
func numbersOf(c *events.Column, row, n int, size uintptr) run {
	return packed(c.Data[:len(c.Data):len(c.Data)][row*int(size):(row+n)*int(size)], n, size)
}

func bindNumbers(s *shape, t *schema.Type) (decoder, error) {
	from := t.Kind
	to := s.stored.Kind
	switch {
	case !slices.Equal(s.stored.Dims, t.Dims) || !to.Holds(from) || from == schema.Bool && to != schema.Bool:
		return nil, s.mismatch(t)
	case from == to:
		return copyDecoder(s.size), nil
	}
	widen := wideners[from](to)
	count := t.Count()
	width := uintptr(t.Width())
	return func(c *events.Column, row int, values run) error {
		widen(values, numbersOf(c, row, values.n, width), count)
		return nil
	}, nil
}

func copyDecoder(size uintptr) decoder {
	return func(c *events.Column, row int, values run) error {
		copyNumbers(values, numbersOf(c, row, values.n, size), size)
		return nil
	}
}

// widener converts values of count numbers each.
type widener func(dst, src run, count int)

var wideners = [...]func(to schema.Kind) widener{
	schema.Int8: widenerOf[int8], schema.Int16: widenerOf[int16], schema.Int32: widenerOf[int32],
	schema.Uint8: widenerOf[uint8], schema.Uint16: widenerOf[uint16], schema.Uint32: widenerOf[uint32],
	schema.Float32: widenerOf[float32],
}

type numeric interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | float32 | float64
}

// widenerOf serves unsigned targets as it does signed ones: what they get is never negative, so the bits are the same.
func widenerOf[From numeric](to schema.Kind) widener {
	switch to {
	case schema.Int16, schema.Uint16:
		return widen[From, int16]
	case schema.Int32, schema.Uint32:
		return widen[From, int32]
	case schema.Int64, schema.Uint64:
		return widen[From, int64]
	case schema.Float32:
		return widen[From, float32]
	}
	return widen[From, float64]
}

func widen[From, To numeric](dst, src run, count int) {
	for i := range dst.n {
		wide := unsafe.Slice((*To)(dst.at(i)), count)
		for j, narrow := range unsafe.Slice((*From)(src.at(i)), count) {
			wide[j] = To(narrow)
		}
	}
}
