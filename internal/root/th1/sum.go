package th1

import (
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// maxCells bounds a sum that grows, since two small histograms can lie very far apart.
const maxCells = 1 << 27

// Add adds another histogram as hadd does, but in 64 bits. The arrays of the other are neither changed nor kept.
// After an error h is unusable.
func (h *Histogram) Add(other *Histogram) error {
	switch {
	case len(h.Axes) != len(other.Axes):
		return fmt.Errorf("the histograms have %d and %d axes", len(h.Axes), len(other.Axes))
	case h.isProfile() != other.isProfile():
		return errors.New("only one of the histograms is a profile")
	}
	for i := range h.Axes {
		shareCategories(&h.Axes[i], &other.Axes[i])
	}
	h.UpdateSums()
	other.UpdateSums()
	h.widen(other)
	var err error
	switch {
	case h.awaitsLimits() && other.awaitsLimits():
		err = h.joinBuffers(other.Buffer)
	case h.awaitsLimits():
		err = h.takeLimits(other)
	case other.Buffer != nil:
		err = h.fill(other.Buffer)
	case !other.awaitsLimits():
		err = h.addBins(other)
	}
	if err != nil {
		return err
	}
	h.UpdateSums()
	return nil
}

// Sum adds two histograms that are records. It uses up a, and shares no memory with b.
func Sum(a, b *events.Column) (events.Column, error) {
	sum, err := Parse(a)
	if err != nil {
		return events.Column{}, err
	}
	addend, err := Parse(b)
	if err != nil {
		return events.Column{}, err
	}
	if err := sum.Add(addend); err != nil {
		return events.Column{}, err
	}
	return sum.Column(), nil
}

// widen readies h for a sum. It takes 64 bits, since counts overflow and float32 loses them.
func (h *Histogram) widen(other *Histogram) {
	kind := schema.Float64
	if !h.Weights.Type.Kind.IsFloat() && !other.Weights.Type.Kind.IsFloat() {
		kind = schema.Int64
	}
	if h.Weights.Type.Kind != kind {
		h.Weights = copyAs(kind, h.Weights)
	}
	if other.Squares != nil {
		h.Squares = h.squares()
	}
	h.Sums = h.Sums[:min(len(h.Sums), len(other.Sums))]
}

// awaitsLimits reports whether all the histogram's entries, if it has any, can still go into other bins.
func (h *Histogram) awaitsLimits() bool { return h.Buffer != nil || !h.hasLimits() && h.isEmpty() }

// joinBuffers chooses the limits anew, as if one histogram had been filled with the entries of both.
func (h *Histogram) joinBuffers(other *Buffer) error {
	if other == nil {
		return nil
	}
	joined := *other
	joined.Entries = nil
	if h.Buffer != nil {
		joined = *h.Buffer
	}
	joined.Entries = append(joined.Entries, other.Entries...)
	held := min(len(joined.Entries)/h.EntrySize(), joined.Capacity) * h.EntrySize()
	h.Buffer = &joined
	if held < len(joined.Entries) {
		h.Buffer = nil
	}
	h.chooseLimits(joined.Entries[:held])
	h.reset()
	return h.fill(&joined)
}

// takeLimits puts the entries of h in the bins of the other histogram, and then adds that one.
func (h *Histogram) takeLimits(other *Histogram) error {
	for i := range h.Axes {
		a := &h.Axes[i]
		if a.bins() != other.Axes[i].bins() {
			a.Labels = nil
		}
		a.Edges = slices.Clone(other.Axes[i].Edges)
		a.Range = nil
	}
	h.reset()
	if buffer := h.Buffer; buffer != nil {
		h.Buffer = nil
		if err := h.fill(buffer); err != nil {
			return err
		}
	}
	return h.addBins(other)
}

// joinedAxis is an axis of a sum, and the places on it of the bins of the two addends.
type joinedAxis struct {
	Axis
	first, second binMap
}

func (h *Histogram) addBins(other *Histogram) error {
	axes := make([]Axis, len(h.Axes))
	own := make([]binMap, len(axes))
	others := make([]binMap, len(axes))
	cells := 1.0
	for i := range axes {
		joined, err := joinAxes(h, other, i)
		if err != nil {
			return fmt.Errorf("on the %c axis, %w", "xyz"[i], err)
		}
		axes[i] = joined.Axis
		own[i] = joined.first
		others[i] = joined.second
		cells *= float64(joined.bins() + 2)
	}
	if slices.ContainsFunc(own, func(m binMap) bool { return m != nil }) {
		if cells > maxCells {
			return fmt.Errorf("it would take %g bins to cover both histograms", cells)
		}
		h.rebin(axes, own)
	}
	h.Axes = axes
	addArray(h.Weights, other.Weights, others)
	if h.Squares != nil {
		addArray(h.Squares, other.squares(), others)
	}
	if h.isProfile() {
		addArray(h.Values, other.Values, others)
		addArray(h.ValueSquares, other.ValueSquares, others)
	}
	h.Fills += other.Fills
	for i := range h.Sums {
		h.Sums[i] += other.Sums[i]
	}
	return nil
}

func joinAxes(first, second *Histogram, axis int) (joinedAxis, error) {
	a := &first.Axes[axis]
	b := &second.Axes[axis]
	if a.hasEdges(b.Edges) && slices.Equal(a.Labels, b.Labels) {
		return joinedAxis{Axis: *a}, nil
	}
	if (a.isCategorical() || b.isCategorical()) && first.isNamedByLabels(axis) && second.isNamedByLabels(axis) {
		return joinByLabel(first, second, axis), nil
	}
	return joinByPosition(first, second, axis)
}

func joinByPosition(first, second *Histogram, axis int) (joined joinedAxis, err error) {
	a := &first.Axes[axis]
	b := &second.Axes[axis]
	joined.Axis = *a
	if !a.hasEdges(b.Edges) {
		edges, err := commonEdges(a, b)
		if err != nil {
			return joined, err
		}
		joined.Axis = a.withEdges(edges)
	}
	joined.first, err = first.mapByCenter(axis, &joined.Axis)
	if err != nil {
		return joined, err
	}
	joined.second, err = second.mapByCenter(axis, &joined.Axis)
	if err != nil {
		return joined, err
	}
	joined.Labels = nil
	if err := joined.placeLabels(a.Labels, joined.first); err != nil {
		return joined, err
	}
	if b.Labels == nil || second.isEmpty() {
		return joined, nil
	}
	return joined, joined.placeLabels(b.Labels, joined.second)
}
