package array

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"example.org/root2h5/internal/codec/simd"
)

// Selection chooses items from the list of each row. One selection serves all the members of a collection.
type Selection struct {
	// Lengths has the length that the list of each row must have.
	Lengths []int64
	// Positions are those of the chosen items in their lists, or Blank.
	Positions []int64
	// Ends divides the positions among the rows. If it is nil, each row has one, and gives an item in place of a list.
	Ends  []int64
	Arena *Arena

	// The members of a collection mostly share their ends and rows, so the work for one is kept for the next.
	last    layout
	rows    []int64
	misfits []int
}

// layout identifies where the items of an array of lists are stored.
type layout struct{ ends, rows, itemRows *int64 }

// Apply returns the chosen items of some lists, and the rows whose list has the wrong length. Those rows give blanks.
func (s *Selection) Apply(lists Array) (chosen Array, misfits []int) {
	items := lists.Children[0]
	this := layout{unsafe.SliceData(lists.Ends), unsafe.SliceData(lists.Rows), unsafe.SliceData(items.Rows)}
	if s.rows == nil || this != s.last {
		s.last = this
		s.locate(&lists)
	}
	items.Rows = s.rows
	items.Len = len(s.rows)
	if s.Ends == nil {
		return items, s.misfits
	}
	return ListOf(s.Ends, items), s.misfits
}

// Span returns which of the positions belong to a row.
func (s *Selection) Span(row int) (start, end int64) {
	if s.Ends == nil {
		return int64(row), int64(row) + 1
	}
	return Bounds(s.Ends, row)
}

// locate finds the stored row of each chosen item.
func (s *Selection) locate(lists *Array) {
	s.rows = s.Arena.Int64s(len(s.Positions))
	s.misfits = nil
	for row, length := range s.Lengths {
		first, end := lists.Bounds(row)
		fits := end-first == length
		if !fits {
			s.misfits = append(s.misfits, row)
		}
		from, to := s.Span(row)
		rows := s.rows[from:to]
		for i, position := range s.Positions[from:to] {
			if fits && position != Blank {
				rows[i] = first + position
			} else {
				rows[i] = Blank
			}
		}
	}
	if stored := lists.Children[0].Rows; stored != nil {
		gather(s.rows, stored, s.rows, Blank)
	}
}

// Lengths returns the length of each list.
func (a Array) Lengths(arena *Arena) []int64 {
	lengths := arena.Int64s(a.Len)
	for i := range lengths {
		start, end := a.Bounds(i)
		lengths[i] = end - start
	}
	return lengths
}

// Matching selects from lists of integers the items that equal their row's wanted integer. That is how a table of links
// is searched, once for each row, so it looks at the stored bytes and expands no repeated list.
// The wanted function gives the integer's bits, or false if no item can equal it.
func Matching(lists Array, wanted func(row int) (integer uint64, ok bool), arena *Arena) *Selection {
	s := &Selection{Lengths: lists.Lengths(arena), Ends: arena.Int64s(lists.Len), Arena: arena}
	items := lists.Children[0].Numbers(arena)
	size := int64(items.Type.Width())
	s.Positions = arena.Int64s(lists.Len)[:0]
	for row := range lists.Len {
		if integer, ok := wanted(row); ok {
			start, end := lists.Bounds(row)
			s.reserve(int(end - start))
			s.Positions = appendMatches(s.Positions, items.Data[start*size:end*size], size, integer)
		}
		s.Ends[row] = int64(len(s.Positions))
	}
	return s
}

// reserve makes room for n more positions.
func (s *Selection) reserve(n int) {
	if n > cap(s.Positions)-len(s.Positions) {
		s.Positions = append(s.Arena.Int64s(2 * (len(s.Positions) + n))[:0], s.Positions...)
	}
}

func appendMatches(positions []int64, data []byte, size int64, integer uint64) []int64 {
	var wanted [8]byte
	binary.LittleEndian.PutUint64(wanted[:], integer)
	switch size {
	case 1:
		return appendEqual(positions, words[[1]byte](data), [1]byte(wanted[:]))
	case 2:
		return appendEqual(positions, words[[2]byte](data), [2]byte(wanted[:]))
	case 4:
		return appendFound(positions, data, uint32(integer))
	}
	return appendEqual(positions, words[[8]byte](data), wanted)
}

func appendEqual[T word](positions []int64, items []T, wanted T) []int64 {
	for i, item := range items {
		if item == wanted {
			positions = append(positions, int64(i))
		}
	}
	return positions
}

// appendFound is appendEqual for integers of 32 bits, which most tables of links have.
func appendFound(positions []int64, data []byte, wanted uint32) []int64 {
	for first := 0; 4*first < len(data); first += simd.MostFound {
		for found := simd.Find(data[4*first:], wanted); found != 0; found &= found - 1 {
			positions = append(positions, int64(first+bits.TrailingZeros64(found)))
		}
	}
	return positions
}
