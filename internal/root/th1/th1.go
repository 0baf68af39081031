// Package th1 has the arithmetic of ROOT's histograms and profiles: filling, statistics, and summing as hadd does.
//
// A [Histogram] is the form to compute with. [Histogram.Column] gives the record that is stored, and [Parse] takes
// it back. The record holds all that a later sum depends on, so a sum can be stored and continued.
// docs/histograms.md describes the record and the rules.
package th1

import (
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Histogram is a histogram or a profile of one to three axes.
type Histogram struct {
	Axes []Axis
	// Weights and Squares have the sums of weights and of squared weights. Each is one array in which the last axis
	// varies fastest, and each axis has a flow bin at both ends. Squares is nil if ROOT has not kept them.
	Weights, Squares *events.Column
	// Values and ValueSquares have the weighted sums of a profile's values and of their squares. Others have nil.
	Values, ValueSquares *events.Column
	// Fills is ROOT's number of entries.
	Fills float64
	// Sums has the first of the sums that [SumNames] names.
	Sums []float64
	// Buffer is set for as long as the limits of the axes depend on entries that may yet be added.
	Buffer *Buffer

	// FlowInSums says that Sums include the entries in flow bins.
	FlowInSums bool
	// IsAverage, ErrorOption and NormFactor are only passed on to the reader.
	IsAverage   bool
	ErrorOption string
	NormFactor  float64

	// spare is memory that Column may use for the bins without flow.
	spare []byte
}

func (h *Histogram) isProfile() bool { return h.Values != nil }

// arrays returns the places of the arrays that the histogram has.
func (h *Histogram) arrays() []**events.Column {
	all := []**events.Column{&h.Weights, &h.Squares, &h.Values, &h.ValueSquares}
	return slices.DeleteFunc(all, func(c **events.Column) bool { return *c == nil })
}

// Shape returns the number of bins on each axis, with the flow bins.
func Shape(axes []Axis) []int {
	dims := make([]int, len(axes))
	for i := range axes {
		dims[i] = axes[i].bins() + 2
	}
	return dims
}

func (h *Histogram) hasLimits() bool {
	return !slices.ContainsFunc(h.Axes, func(a Axis) bool { return !a.hasLimits() })
}

func (h *Histogram) isEmpty() bool {
	return h.Fills == 0 && !slices.ContainsFunc(h.firstUses(0), isUsed)
}

// squares returns the sums of squared weights. If the histogram has not kept them, ROOT takes all weights to have been 1.
func (h *Histogram) squares() *events.Column {
	if h.Squares != nil {
		return h.Squares
	}
	squares := copyAs(schema.Float64, h.Weights)
	if !h.isProfile() {
		cells := view[float64](squares.Data)
		for i, weight := range cells {
			cells[i] = max(weight, -weight)
		}
	}
	return squares
}

// reset empties the histogram.
func (h *Histogram) reset() {
	for _, array := range h.arrays() {
		*array = newArray((*array).Type.Kind, Shape(h.Axes))
	}
	h.Fills = 0
	clear(h.Sums)
}

// rebin moves the contents to other axes.
func (h *Histogram) rebin(axes []Axis, places []binMap) {
	for _, array := range h.arrays() {
		moved := newArray((*array).Type.Kind, Shape(axes))
		addArray(moved, *array, places)
		*array = moved
	}
	h.Axes = axes
}

// unused is the first use of a bin that holds nothing.
const unused = -1

func isUsed(firstUse int) bool { return firstUse != unused }

// firstUses returns, for each bin of an axis, the first cell of that bin that holds anything. Cells are numbered as in
// ROOT, where the first axis varies fastest.
func (h *Histogram) firstUses(axis int) []int {
	dims := Shape(h.Axes)
	first := slices.Repeat([]int{unused}, dims[axis])
	for _, array := range h.arrays() {
		for bins, row := range rows[float64](*array) {
			for i, content := range row {
				if content == 0 {
					continue
				}
				bins[len(bins)-1] = i
				cell := 0
				for j, bin := range slices.Backward(bins) {
					cell = cell*dims[j] + bin
				}
				if use := &first[bins[axis]]; *use == unused || cell < *use {
					*use = cell
				}
			}
		}
	}
	return first
}
