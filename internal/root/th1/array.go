package th1

import (
	"iter"
	"math"
	"slices"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// number is the type of a cell.
type number interface {
	int8 | int16 | int32 | int64 | float32 | float64
}

// IsCellKind reports whether a histogram can have cells of a kind.
func IsCellKind(kind schema.Kind) bool { return kind.IsSigned() || kind.IsFloat() }

// view returns the numbers in a column's data, without a copy.
func view[T number](data []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(T(0))))
}

func newArray(kind schema.Kind, dims []int) *events.Column {
	t := schema.Of(kind, dims...)
	return &events.Column{Type: t, Data: make([]byte, t.Width())}
}

// convert fills dst with the cells of an array, from start on.
func convert[T number](dst []T, src *events.Column, start int) {
	switch src.Type.Kind {
	case schema.Int8:
		convertSlice(dst, view[int8](src.Data)[start:])
	case schema.Int16:
		convertSlice(dst, view[int16](src.Data)[start:])
	case schema.Int32:
		convertSlice(dst, view[int32](src.Data)[start:])
	case schema.Int64:
		convertSlice(dst, view[int64](src.Data)[start:])
	case schema.Float32:
		convertSlice(dst, view[float32](src.Data)[start:])
	default:
		convertSlice(dst, view[float64](src.Data)[start:])
	}
}

func convertSlice[To, From number](dst []To, src []From) {
	for i, x := range src[:len(dst)] {
		dst[i] = To(x)
	}
}

// copyAs returns a copy of an array as Int64 or Float64.
func copyAs(kind schema.Kind, src *events.Column) *events.Column {
	dst := newArray(kind, src.Type.Dims)
	if kind == schema.Int64 {
		convert(view[int64](dst.Data), src, 0)
	} else {
		convert(view[float64](dst.Data), src, 0)
	}
	return dst
}

// rows yields an array's rows along its last axis, each with its bin on every other axis. The last of the bins is
// the caller's to set. Both slices are reused.
func rows[T number](array *events.Column) iter.Seq2[[]int, []T] {
	return func(yield func([]int, []T) bool) {
		dims := array.Type.Dims
		last := len(dims) - 1
		bins := make([]int, len(dims))
		row := make([]T, dims[last])
		for i := range array.Type.Count() / len(row) {
			rest := i
			for axis, size := range slices.Backward(dims[:last]) {
				bins[axis] = rest % size
				rest /= size
			}
			convert(row, array, i*len(row))
			if !yield(bins, row) {
				return
			}
		}
	}
}

// binMap gives the new number of each bin of an axis, from the underflow to the overflow. Nil moves no bin.
type binMap []int

func (m binMap) of(bin int) int {
	if m == nil {
		return bin
	}
	return m[bin]
}

// addArray adds src to dst, with a map for each axis.
func addArray(dst, src *events.Column, places []binMap) {
	switch dst.Type.Kind {
	case schema.Int8:
		addCells[int8](dst, src, places)
	case schema.Int16:
		addCells[int16](dst, src, places)
	case schema.Int32:
		addCells[int32](dst, src, places)
	case schema.Int64:
		addCells[int64](dst, src, places)
	case schema.Float32:
		addCells[float32](dst, src, places)
	default:
		addCells[float64](dst, src, places)
	}
}

func addCells[T number](dst, src *events.Column, places []binMap) {
	cells := view[T](dst.Data)
	last := len(places) - 1
	for bins, row := range rows[T](src) {
		start := 0
		for axis, bin := range bins[:last] {
			start = (start + places[axis].of(bin)) * dst.Type.Dims[axis+1]
		}
		sums := cells[start:]
		if places[last] == nil {
			for i, x := range row {
				sums[i] += x
			}
			continue
		}
		for i, bin := range places[last] {
			sums[bin] += row[i]
		}
	}
}

// addToCell adds as ROOT's Fill does: an integer drops the fraction of x, and stops at the largest of its type.
func addToCell(array *events.Column, cell int, x float64) {
	switch array.Type.Kind {
	case schema.Int8:
		addSaturating(&view[int8](array.Data)[cell], x, math.MaxInt8)
	case schema.Int16:
		addSaturating(&view[int16](array.Data)[cell], x, math.MaxInt16)
	case schema.Int32:
		addSaturating(&view[int32](array.Data)[cell], x, math.MaxInt32)
	case schema.Int64:
		addSaturating(&view[int64](array.Data)[cell], x, math.MaxInt64)
	case schema.Float32:
		view[float32](array.Data)[cell] += float32(x)
	default:
		view[float64](array.Data)[cell] += x
	}
}

func addSaturating[T int8 | int16 | int32 | int64](cell *T, x float64, largest T) {
	switch sum := float64(*cell) + math.Trunc(x); {
	case sum >= float64(largest):
		*cell = largest
	case sum > -float64(largest):
		*cell = T(int64(*cell) + int64(x))
	default:
		*cell = -largest
	}
}

// FromROOT returns a copy of an array of ROOT's, in which the first axis varies fastest, as an array of a Histogram.
// The data has at least a number for each cell.
func FromROOT(kind schema.Kind, data []byte, dims []int) *events.Column {
	array := newArray(kind, dims)
	switch size := kind.Size(); {
	case len(dims) == 1:
		copy(array.Data, data)
	case size == 1:
		transpose[int8](array, data)
	case size == 2:
		transpose[int16](array, data)
	case size == 4:
		transpose[int32](array, data)
	default:
		transpose[int64](array, data)
	}
	return array
}

// transpose exchanges the first and the last axis. It takes a few rows at a time, which then stay in the cache.
func transpose[T number](array *events.Column, data []byte) {
	const band = 16
	dst := view[T](array.Data)
	src := view[T](data)
	dims := array.Type.Dims
	nx := dims[0]
	nz := dims[len(dims)-1]
	ny := len(dst) / (nx * nz)
	for y := range ny {
		for z0 := 0; z0 < nz; z0 += band {
			for x := range nx {
				row := dst[(x*ny+y)*nz:]
				for z := z0; z < min(z0+band, nz); z++ {
					row[z] = src[(z*ny+y)*nx+x]
				}
			}
		}
	}
}

// innerRows yields the first cell of each row of an array, leaving out the flow bins.
func innerRows(dims []int) iter.Seq[int] {
	return func(yield func(int) bool) {
		last := len(dims) - 1
		count := 1
		for _, size := range dims[:last] {
			count *= size - 2
		}
		for row := range count {
			cell := 1
			stride := dims[last]
			for _, size := range slices.Backward(dims[:last]) {
				cell += (row%(size-2) + 1) * stride
				row /= size - 2
				stride *= size
			}
			if !yield(cell) {
				return
			}
		}
	}
}

// ToROOT is the inverse of [FromROOT]. The copy has cells of a kind: the array's own, or Float64.
func ToROOT(kind schema.Kind, array *events.Column) *events.Column {
	if kind != array.Type.Kind {
		array = copyAs(kind, array)
	}
	dims := slices.Clone(array.Type.Dims)
	slices.Reverse(dims)
	return FromROOT(kind, array.Data, dims)
}

// Widen replaces the histogram's arrays by copies that have cells of float64.
func (h *Histogram) Widen() {
	for _, array := range h.arrays() {
		*array = copyAs(schema.Float64, *array)
	}
	h.spare = nil
}
