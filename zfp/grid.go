package zfp

import "iter"

const (
	maxDims     = 4
	blockSide   = 4
	maxBlockLen = 1 << (2 * maxDims)
)

// grid cuts an array into blocks. Its axes, unlike a shape's, start with the fastest.
type grid struct {
	dims  int
	sides [maxDims]int
}

func blocksAlong(side int) int { return (side + blockSide - 1) / blockSide }

func (g *grid) blockLen() int { return 1 << (2 * g.dims) }

// count returns the number of values and of blocks.
func (g *grid) count() (values, blocks int) {
	values = 1
	blocks = 1
	for _, side := range g.sides[:g.dims] {
		values *= side
		blocks *= blocksAlong(side)
	}
	return values, blocks
}

// padding[n] says which of n values fills each of a block's places along one axis.
var padding = [blockSide + 1][blockSide]int{1: {0, 0, 0, 0}, 2: {0, 1, 1, 0}, 3: {0, 1, 2, 0}, 4: {0, 1, 2, 3}}

// locate fills indices with the index in the array of each value of a block.
// A place beyond the array's edge repeats the index of an earlier place.
func (g *grid) locate(indices []int, block int) {
	indices[0] = 0
	done := 1
	stride := 1
	for axis, side := range g.sides[:g.dims] {
		start := block * blockSide
		if axis < g.dims-1 {
			n := blocksAlong(side)
			start = block % n * blockSide
			block /= n
		}
		from := &padding[min(side-start, blockSide)]
		for i, index := range indices[:done] {
			index += start * stride
			indices[i] = index
			indices[i+done] = index + from[1]*stride
			indices[i+2*done] = index + from[2]*stride
			indices[i+3*done] = index + from[3]*stride
		}
		done *= blockSide
		stride *= side
	}
}

// find returns the block that holds the value at an index, and its place there.
func (g *grid) find(index int) (block, place int) {
	stride := 1
	for axis, side := range g.sides[:g.dims] {
		coordinate := index % side
		index /= side
		block += coordinate / blockSide * stride
		place += coordinate % blockSide << (2 * axis)
		stride *= blocksAlong(side)
	}
	return block, place
}

func gather[W word](block []W, values []byte, indices []int) {
	for place, index := range indices {
		block[place] = load[W](values, index)
	}
}

// scatter goes backwards, so that each real value overwrites the padding made from it.
func scatter[W word](values []byte, block []W, indices []int) {
	for place := len(indices) - 1; place >= 0; place-- {
		store(values, indices[place], block[place])
	}
}

// blocks yields what locate finds for each block, in the order of the stream.
func (g *grid) blocks() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		indices := make([]int, maxBlockLen)[:g.blockLen()]
		_, count := g.count()
		for block := range count {
			g.locate(indices, block)
			if !yield(indices) {
				return
			}
		}
	}
}
