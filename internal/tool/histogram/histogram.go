// Package histogram bins streams of numbers in bounded memory: a [Survey] of a first pass chooses the edges, and a
// [Histogram] counts the second.
package histogram

import (
	"errors"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Histogram has bins that include their left edge. The last includes both, as in numpy.
type Histogram struct {
	// Label names the histogram in the legend of its panel.
	Label string
	// Edges rise, and are one more than Counts.
	Edges, Counts []float64
	// Names has a label for each bin, or is nil.
	Names []string
	// Below and Above count what is beyond the edges, infinities included.
	Below, Above, NaN float64
}

// SetEdges gives the histogram empty bins.
func (h *Histogram) SetEdges(edges []float64) {
	h.Edges = edges
	h.Counts = make([]float64, len(edges)-1)
}

// Fill counts some values.
func (h *Histogram) Fill(values []float64) { h.FillWeighted(values, nil) }

// FillWeighted counts each value with its weight. Without weights, each counts once.
func (h *Histogram) FillWeighted(values, weights []float64) {
	bins := len(h.Counts)
	for at, v := range values {
		weight := 1.0
		if weights != nil {
			weight = weights[at]
		}
		switch {
		case math.IsNaN(v):
			h.NaN += weight
		case v < h.Edges[0]:
			h.Below += weight
		case v > h.Edges[bins]:
			h.Above += weight
		default:
			i, onEdge := slices.BinarySearch(h.Edges[1:bins], v)
			if onEdge {
				i++
			}
			h.Counts[i] += weight
		}
	}
}

// Total returns all that was counted, within the edges or not.
func (h *Histogram) Total() float64 {
	total := h.Below + h.Above + h.NaN
	for _, n := range h.Counts {
		total += n
	}
	return total
}

// Stored returns a histogram of one axis that a file holds, and the title of that axis.
func Stored(o *events.Object) (h *Histogram, axisTitle string, err error) {
	binning := member(&o.Value, "binning")
	if o.Value.Type.Class != events.HistogramClass || len(binning.Children) != 1 {
		return nil, "", errors.New("it is not a histogram of one dimension")
	}
	axis := &binning.Children[0]
	h = &Histogram{Edges: floats(member(axis, "binedges")), Counts: floats(member(&o.Value, "weights"))}
	if len(h.Edges) != len(h.Counts)+1 || !rising(h.Edges) || slices.ContainsFunc(h.Counts, notFinite) {
		return nil, "", errors.New("its edges do not rise, or its contents are not finite")
	}
	if all := floats(member(&o.Value, events.HistogramWithFlow)); len(all) > 0 {
		h.Below = all[0]
		h.Above = all[len(all)-1]
	}
	if labels := member(axis, "labels"); labels.Type.Kind == schema.List {
		if names := texts(labels.Items()); len(names) == len(h.Counts) {
			h.Names = names
		}
	}
	if titles := texts(member(axis, "title")); len(titles) > 0 {
		axisTitle = titles[0]
	}
	return h, axisTitle, nil
}

// member returns a record without members in place of one that is absent.
func member(record *events.Column, name string) *events.Column {
	if i := slices.IndexFunc(record.Type.Fields, func(f schema.Field) bool { return f.Name == name }); i >= 0 {
		return &record.Children[i]
	}
	return &events.Column{Type: schema.RecordOf("")}
}

func floats(c *events.Column) (all []float64) {
	if c.Type.Kind.IsNumber() {
		for i := range c.Type.Count() {
			all = append(all, c.Float(i))
		}
	}
	return all
}

func texts(c *events.Column) (all []string) {
	if c.Type.Kind == schema.String {
		for i := range c.Ends {
			all = append(all, string(c.Bytes(i)))
		}
	}
	return all
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

// rising reports whether edges make at least one bin, none of them empty, over a finite range.
func rising(edges []float64) bool {
	for i := 1; i < len(edges); i++ {
		if edges[i] <= edges[i-1] || notFinite(edges[i]-edges[0]) {
			return false
		}
	}
	return len(edges) > 1
}
