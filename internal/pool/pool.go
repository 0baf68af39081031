// Package pool recycles large slices, so that the hot path allocates nothing once it is warm.
package pool

import (
	"math/bits"
	"sync"
	"unsafe"
)

// Slices hands out slices whose capacity is a power of two. It is safe for concurrent use.
// T must hold no pointers: recycled slices are not cleared.
type Slices[T any] struct {
	classes [bits.UintSize]sync.Pool
}

// The pools that the whole process shares.
var (
	Bytes  Slices[byte]
	Int64s Slices[int64]
)

const smallestClass = 6

// Get returns n elements of arbitrary content.
func (p *Slices[T]) Get(n int) []T {
	class := max(smallestClass, bits.Len(uint(max(n, 1)-1)))
	// A pointer to the first element fits in an interface without an allocation; a slice does not.
	if first, ok := p.classes[class].Get().(*T); ok {
		return unsafe.Slice(first, 1<<class)[:n]
	}
	return make([]T, n, 1<<class)
}

// Put takes over s, which nothing may use afterwards. A nil slice is ignored.
func (p *Slices[T]) Put(s []T) {
	if class := bits.Len(uint(cap(s))) - 1; class >= smallestClass {
		p.classes[class].Put(unsafe.SliceData(s))
	}
}

// Extend lengthens s by n elements of arbitrary content. If s has to move, its old storage is recycled.
func (p *Slices[T]) Extend(s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s[:len(s)+n]
	}
	return p.move(s, n)
}

func (p *Slices[T]) move(s []T, n int) []T {
	grown := p.Get(len(s) + n)
	copy(grown, s)
	p.Put(s)
	return grown
}
