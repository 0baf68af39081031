package structs

import (
	"reflect"
	"unsafe"
)

// run is n values in memory, stride bytes apart: the items of a slice, or one field of each of them.
type run struct {
	first  unsafe.Pointer
	n      int
	stride uintptr
}

func (r run) at(i int) unsafe.Pointer { return unsafe.Add(r.first, uintptr(i)*r.stride) }

// field returns the same field of each value. The run is not empty.
func (r run) field(offset uintptr) run { return run{unsafe.Add(r.first, offset), r.n, r.stride} }

// packed returns the values of the given size that fill data.
func packed(data []byte, n int, size uintptr) run {
	return run{unsafe.Pointer(unsafe.SliceData(data)), n, size}
}

// sliceHeader is how Go lays out any slice.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// copyNumbers copies values that hold no pointers.
func copyNumbers(dst, src run, size uintptr) {
	switch {
	case dst.stride == size && src.stride == size:
		copyBytes(dst.first, src.first, uintptr(dst.n)*size)
	case size == 1:
		copyEach[[1]byte](dst, src)
	case size == 2:
		copyEach[[2]byte](dst, src)
	case size == 4:
		copyEach[[4]byte](dst, src)
	case size == 8:
		copyEach[[8]byte](dst, src)
	default:
		for i := range dst.n {
			copyBytes(dst.at(i), src.at(i), size)
		}
	}
}

func copyBytes(dst, src unsafe.Pointer, size uintptr) {
	copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
}

func copyEach[T any](dst, src run) {
	for i := range dst.n {
		*(*T)(dst.at(i)) = *(*T)(src.at(i))
	}
}

// allocate returns n new values of a shape.
func allocate(s *shape, n int) run {
	return run{reflect.MakeSlice(s.sliceType, n, n).UnsafePointer(), n, s.size}
}

// arena hands out zeroed values of one type, and uses their memory again after a reset.
type arena struct{ used reflect.Value }

func newArena(s *shape) arena { return arena{reflect.New(s.sliceType).Elem()} }

func (a arena) take(n int, size uintptr) run {
	start := a.used.Len()
	if room := a.used.Cap(); n > room-start {
		a.used.SetZero() // what was taken before stays where it is
		a.used.Grow(n + room)
		start = 0
	}
	a.used.SetLen(start + n)
	return run{unsafe.Add(a.used.UnsafePointer(), uintptr(start)*size), n, size}
}

func (a arena) reset() {
	a.used.Clear()
	a.used.SetLen(0)
}
