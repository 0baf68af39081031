package th1

import (
	"math"
	"slices"
)

// Buffer has entries that ROOT has put aside, and not yet in any bin.
type Buffer struct {
	// Entries has, for each entry, its weight, its coordinates, and in a profile its value.
	Entries []float64
	// Capacity is the number of entries from which ROOT chooses automatic limits.
	Capacity int
	// ValueRange is nil, or has the least and the greatest value that a profile accepts.
	ValueRange []float64
	// NoSquares says that weights other than 1 do not make the histogram keep sums of squared weights.
	NoSquares bool
}

// EntrySize returns the numbers that an entry takes in a [Buffer].
func (h *Histogram) EntrySize() int {
	if h.isProfile() {
		return len(h.Axes) + 2
	}
	return len(h.Axes) + 1
}

// Flush puts the entries of the histogram's own buffer in bins, as ROOT does before it gives any content.
func (h *Histogram) Flush(b *Buffer) error {
	switch {
	case len(b.Entries) == 0:
	case !h.hasLimits():
		if h.isEmpty() {
			h.Buffer = b
		}
		h.chooseLimits(b.Entries)
	case !slices.ContainsFunc(h.Axes, func(a Axis) bool { return !a.Extendable }):
		// The order matters: an axis that has grown downwards takes larger steps upwards.
		for axis := range h.Axes {
			least, most := h.extremes(b.Entries, axis)
			for _, x := range []float64{least, most} {
				if err := h.extend(axis, x); err != nil {
					return err
				}
			}
		}
	}
	return h.fill(b)
}

// extremes returns the least and the greatest finite coordinate of some entries, or zeros if none is finite.
func (h *Histogram) extremes(entries []float64, axis int) (least, most float64) {
	var finite []float64
	for entry := range slices.Chunk(entries, h.EntrySize()) {
		if x := entry[1+axis]; !math.IsNaN(x) && !math.IsInf(x, 0) {
			finite = append(finite, x)
		}
	}
	if len(finite) == 0 {
		return 0, 0
	}
	return slices.Min(finite), slices.Max(finite)
}

// chooseLimits fits the axes to some entries. If one axis lacks limits, ROOT chooses the limits of all axes.
func (h *Histogram) chooseLimits(entries []float64) {
	for i := range h.Axes {
		a := &h.Axes[i]
		least, most := h.extremes(entries, i)
		if least == most && a.Labels != nil {
			least = 0
			most = float64(a.bins())
		}
		low, high := automaticLimits(a.bins(), least, most)
		a.Edges = EqualEdges(a.bins(), low, high)
		a.Range = nil
	}
}

// fill adds entries one by one.
func (h *Histogram) fill(b *Buffer) error {
	var total sums
	copy(total[:], h.Sums)
	for entry := range slices.Chunk(b.Entries, h.EntrySize()) {
		weight := entry[0]
		point := entry[1 : 1+len(h.Axes)]
		value := entry[len(entry)-1]
		if b.ValueRange != nil && !(b.ValueRange[0] <= value && value <= b.ValueRange[1]) {
			continue
		}
		cell := 0
		counts := true
		for i, x := range point {
			if err := h.extend(i, x); err != nil {
				return err
			}
			a := &h.Axes[i]
			bin := a.find(x)
			cell = cell*(a.bins()+2) + bin
			counts = counts && (h.FlowInSums || 1 <= bin && bin <= a.bins())
		}
		if weight != 1 && !b.NoSquares {
			h.Squares = h.squares()
		}
		h.Fills++
		square := float64(weight * weight)
		weighted := float64(weight * value)
		weightedSquare := float64(weight * value * value)
		addToCell(h.Weights, cell, weight)
		if h.Squares != nil {
			addToCell(h.Squares, cell, square)
		}
		if counts {
			total.add(weight, square, point)
		}
		if h.isProfile() {
			addToCell(h.Values, cell, weighted)
			addToCell(h.ValueSquares, cell, weightedSquare)
			if counts {
				total.addValue(len(h.Axes), weighted, weightedSquare)
			}
		}
	}
	copy(h.Sums, total[:])
	return nil
}

// extend doubles the width of an extendable axis's bins until the axis holds x.
func (h *Histogram) extend(axis int, x float64) error {
	const maxDoublings = 64
	a := &h.Axes[axis]
	low := a.low()
	high := a.high()
	if !a.Extendable || a.Labels != nil || low <= x && x < high || !a.hasEqualBins() {
		return nil
	}
	if math.IsNaN(x) { // it goes to the overflow, after which ROOT leaves the limits alone
		for i := range h.Axes {
			h.Axes[i].Extendable = false
		}
		return nil
	}
	span := high - low
	for doublings := 0; x < low || x >= high; doublings++ {
		switch {
		case doublings > maxDoublings:
			return nil
		case x < low:
			low -= span
		default:
			high += span
		}
		span *= 2
	}
	axes := slices.Clone(h.Axes)
	axes[axis] = a.withEdges(EqualEdges(a.bins(), low, high))
	places := make([]binMap, len(axes))
	var err error
	places[axis], err = h.mapByCenter(axis, &axes[axis])
	if err != nil {
		return err
	}
	h.rebin(axes, places)
	return nil
}
