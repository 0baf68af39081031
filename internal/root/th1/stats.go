package th1

import (
	"slices"

	"example.org/root2h5/events"
)

// SumNames names the sums from which ROOT computes means and widths. The value of a profile is the coordinate after
// those of its axes, which is t if it has three.
var SumNames = [...]string{"w", "w2", "wx", "wx2", "wy", "wy2", "wxy", "wz", "wz2", "wxz", "wyz", "wt", "wt2"}

// coordinateSums has the index in SumNames of each coordinate's sum. The sum of its square is the next, and the sums
// of its products with the earlier coordinates follow.
var coordinateSums = [...]int{2, 4, 7, 11}

type sums [len(SumNames)]float64

// add counts a weight at a point. The conversions forbid fused multiply-adds, so that all processors agree.
func (s *sums) add(weight, square float64, point []float64) {
	s[0] += weight
	s[1] += square
	for axis, x := range point {
		i := coordinateSums[axis]
		s[i] += float64(weight * x)
		s[i+1] += float64(weight * x * x)
		for earlier, y := range point[:axis] {
			s[i+2+earlier] += float64(weight * y * x)
		}
	}
}

// addValue counts the value of a profile with some axes.
func (s *sums) addValue(axes int, weighted, weightedSquare float64) {
	s[coordinateSums[axes]] += weighted
	s[coordinateSums[axes]+1] += weightedSquare
}

func (h *Histogram) hasRange() bool {
	return slices.ContainsFunc(h.Axes, func(a Axis) bool { return a.Range != nil })
}

// UpdateSums computes the sums from the bins in the cases in which ROOT does: an axis has a range, or the sum of
// weights is 0, which is how SetBinContent marks the sums as out of date.
func (h *Histogram) UpdateSums() {
	outOfDate := len(h.Sums) > 0 && h.Sums[0] == 0 && (h.Fills > 0 || h.isProfile())
	if !outOfDate && !h.hasRange() {
		return
	}
	var total sums
	last := len(h.Axes) - 1
	size := h.Axes[last].bins() + 2
	// row converts the row that starts at a cell. An array that the histogram lacks gives zeros.
	row := func(dst []float64, array *events.Column, cell int) {
		if array != nil {
			convert(dst, array, cell)
		}
	}
	squares := make([]float64, size)
	values := make([]float64, size)
	valueSquares := make([]float64, size)
	point := make([]float64, len(h.Axes))
	start := 0
	for bins, weights := range rows[float64](h.Weights) {
		row(squares, h.Squares, start)
		row(values, h.Values, start)
		row(valueSquares, h.ValueSquares, start)
		start += size
		for i, weight := range weights {
			if weight == 0 && squares[i] == 0 && values[i] == 0 && valueSquares[i] == 0 {
				continue
			}
			bins[last] = i
			if !h.locate(bins, point) {
				continue
			}
			square := squares[i]
			if h.Squares == nil {
				square = max(weight, -weight)
			}
			total.add(weight, square, point)
			total.addValue(len(h.Axes), values[i], valueSquares[i])
		}
	}
	copy(h.Sums, total[:])
}

// locate reports whether a cell counts in the sums, and if so sets point to its center.
func (h *Histogram) locate(bins []int, point []float64) bool {
	for i, bin := range bins {
		a := &h.Axes[i]
		switch {
		case a.Range != nil:
			if bin < a.Range[0] || bin > a.Range[1] {
				return false
			}
		case !h.FlowInSums && (bin == 0 || bin > a.bins()):
			return false
		}
		point[i] = 0 // a category has no position
		if !a.isCategorical() {
			point[i] = a.center(bin)
		}
	}
	return true
}
