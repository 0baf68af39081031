package hdf5io

import "fmt"

// Slab is a hyperslab: along each axis of a dataset, Count elements that begin at Start and are Stride apart.
// Each slice has an entry for each axis, but a nil Stride stands for all 1. The zero Slab selects a scalar.
type Slab struct{ Start, Count, Stride []int64 }

// axis is a selection along one axis.
type axis struct{ start, count, stride int64 }

// selection is a hyperslab that lies within its dataset.
type selection []axis

// selectSlab checks a slab, and appends its axes to room.
func selectSlab(room selection, shape []int64, s Slab) (selection, error) {
	if rank := len(shape); len(s.Start) != rank || len(s.Count) != rank || s.Stride != nil && len(s.Stride) != rank {
		return nil, fmt.Errorf("the slab does not have the %d axes of the dataset", rank)
	}
	for i, length := range shape {
		a := axis{s.Start[i], s.Count[i], 1}
		if s.Stride != nil {
			a.stride = s.Stride[i]
		}
		if !a.fits(length) {
			return nil, fmt.Errorf("axis %d: %d elements from %d in steps of %d are outside the %d that there are",
				i, a.count, a.start, a.stride, length)
		}
		if a.count < 2 {
			a.stride = 1 // it has no effect, and could overflow
		}
		room = append(room, a)
	}
	return room, nil
}

func (a axis) fits(length int64) bool {
	if a.start < 0 || a.start > length || a.count < 0 || a.stride < 1 {
		return false
	}
	return a.count == 0 || a.start < length && a.count-1 <= (length-1-a.start)/a.stride
}

// selectRows is selectSlab for whole rows. A scalar is one row.
func selectRows(room selection, shape []int64, start, rows int64) (selection, error) {
	length := int64(1)
	rowShape := shape
	if len(shape) > 0 {
		length = shape[0]
		rowShape = shape[1:]
	}
	room = append(room, axis{start, rows, 1})
	if !room[0].fits(length) {
		return nil, fmt.Errorf("%d rows from row %d are outside the %d that there are", rows, start, length)
	}
	for _, n := range rowShape {
		room = append(room, axis{0, n, 1})
	}
	return room, nil
}

func (s selection) elements() int64 {
	n := int64(1)
	for _, a := range s {
		n *= a.count
	}
	return n
}

// share is the part of a selection's axis that falls in one chunk.
type share struct {
	chunk  int64 // the chunk's number along the axis
	before int64 // the selected elements in earlier chunks
	start  int64 // where the share starts in the chunk
	count  int64
}

// shareAfter returns the share that follows so many selected elements, in chunks of the given length.
func (a axis) shareAfter(before, length int64) share {
	position := a.start + before*a.stride
	start := position % length
	return share{position / length, before, start, min(a.count-before, (length-1-start)/a.stride+1)}
}

// tiling steps through the chunks that a selection touches, in stored order.
type tiling struct {
	selection   selection // not empty
	chunkShape  []int64
	elementSize int64
	shares      []share // of the current chunk
}

// first goes to the first chunk.
func (t tiling) first() {
	for i, length := range t.chunkShape {
		t.shares[i] = t.selection[i].shareAfter(0, length)
	}
}

// next goes to the next chunk, if there is one.
func (t tiling) next() bool {
	for i := len(t.chunkShape) - 1; i >= 0; i-- {
		before := (t.shares[i].before + t.shares[i].count) % t.selection[i].count
		t.shares[i] = t.selection[i].shareAfter(before, t.chunkShape[i])
		if before > 0 {
			return true
		}
	}
	return false
}

// index returns the number of the current chunk in a dataset of the given shape.
func (t tiling) index(shape []int64) (index int64) {
	for i, length := range t.chunkShape {
		index = index*chunksAlong(shape[i], length) + t.shares[i].chunk
	}
	return index
}

func chunksAlong(length, chunkLength int64) int64 { return (length-1)/chunkLength + 1 }

// pattern returns how the current chunk goes into the result, and at which byte of each that begins.
// It keeps its steps in room.
func (t tiling) pattern(room []step) (p pattern, src, dst int64) {
	p.run = t.elementSize
	srcSize := t.elementSize
	dstSize := t.elementSize // of one step along the axis
	for i := len(t.chunkShape) - 1; i >= 0; i-- {
		s := step{t.shares[i].count, t.selection[i].stride * srcSize, dstSize}
		if len(room) == 0 && s.src == p.run && s.dst == p.run {
			p.run *= s.count
		} else if s.count > 1 {
			room = append(room, s)
		}
		src += t.shares[i].start * srcSize
		dst += t.shares[i].before * dstSize
		srcSize *= t.chunkShape[i]
		dstSize *= t.selection[i].count
	}
	p.steps = room
	return p, src, dst
}
