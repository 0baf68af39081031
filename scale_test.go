//go:build !race

// The race detector makes pools drop their buffers, and large graphs slow.

package root2h5_test

import (
	"path/filepath"
	"runtime/debug"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
)

func TestWriteAllocatesNothingForEachEvent(t *testing.T) {
	const n = 200_000
	for _, l := range layouts {
		w, err := root2h5.Create[collision](filepath.Join(t.TempDir(), "events.h5"), root2h5.Layout(l))
		require.NoError(t, err)
		event := &collisions(3)[2]
		allocations := testing.AllocsPerRun(1, func() {
			for range n {
				_ = w.Write(event)
			}
		})
		require.NoError(t, w.Close())
		t.Logf("%v: %v allocations", l, allocations)
		assert.Less(t, allocations, n/100.0, "only batches and chunks allocate")
	}
}

func TestEventsAllocatesNothingForEachEvent(t *testing.T) {
	const n = 200_000
	for _, l := range layouts {
		f := stored(t, collisions(n), root2h5.Layout(l))
		allocations := testing.AllocsPerRun(1, func() {
			read, err := loop[collision](t.Context(), f)
			require.NoError(t, err)
			require.Equal(t, n, read)
		})
		t.Logf("%v: %v allocations", l, allocations)
		assert.Less(t, allocations, n/100.0, "only batches and chunks allocate")
	}
}

func TestMillionLinks(t *testing.T) {
	const n = 1_000_000
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	head := new(link)
	for last := head; last.Value < n-1; last = last.Next {
		last.Next = &link{Value: last.Value + 1, Prev: last}
	}
	for _, l := range layouts {
		at := readAll[one[*link]](t, stored(t, []one[*link]{{head}}, root2h5.Layout(l)))[0].V
		for at.Next != nil && at.Next.Prev == at && at.Next.Value == at.Value+1 {
			at = at.Next
		}
		assert.EqualValues(t, n-1, at.Value)
	}
}

// The three node types of Mark C. Miller's talk "Object Serialization with HDF5".
type (
	listNode struct {
		Offsets [3]int32
		A, B    float32
		Next    *listNode
	}
	treeNode struct {
		MemberA, MemberB int32
		Coords           [3]float64
		Left, Right      *treeNode
		List             *listNode
	}
	treeListNode struct {
		Name       [32]byte
		Val1       int32
		Val2       float64
		Val3       float32
		Next, Prev *treeListNode
		Tree       *treeNode
	}
)

func TestGraphTakesLittleMoreThanItsData(t *testing.T) {
	var size uintptr
	var grow func(depth int32) *treeNode
	grow = func(depth int32) *treeNode {
		if depth == 0 {
			return nil
		}
		node := &treeNode{MemberA: depth, MemberB: int32(size), Coords: [3]float64{0.1, 0.2, 0.3}, Left: grow(depth - 1), Right: grow(depth - 1)}
		size += unsafe.Sizeof(*node)
		for i := range int32(4) {
			node.List = &listNode{Offsets: [3]int32{i, depth, int32(size)}, A: 0.1, B: 0.2, Next: node.List}
			size += unsafe.Sizeof(*node.List)
		}
		return node
	}
	var head *treeListNode
	for size < 20e6 {
		node := &treeListNode{Name: [32]byte{'a'}, Val1: int32(size), Next: head, Tree: grow(5)}
		if size += unsafe.Sizeof(*node); head != nil {
			head.Prev = node
		}
		head = node
	}
	for _, l := range layouts {
		image, err := writeImage([]one[*treeListNode]{{head}}, root2h5.Compression("none"), root2h5.Layout(l))
		require.NoError(t, err)
		t.Logf("%v: %d bytes for %d", l, len(image), size)
		assert.Less(t, float64(len(image)), 1.2*float64(size))
	}
}
