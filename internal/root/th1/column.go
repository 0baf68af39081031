package th1

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// The members that a histogram or an axis has only if it has that setting.
const (
	extendableName  = "extendable"
	rangeName       = "range"
	flowInSumsName  = "flow_in_sums"
	isAverageName   = "is_average"
	errorOptionName = "error_option"
	normFactorName  = "norm_factor"
)

// Column returns the histogram as an LH5 histogram, with ROOT's other numbers after LH5's. The two share their arrays.
func (h *Histogram) Column() events.Column {
	binning := newRecord("", len(h.Axes))
	for i := range h.Axes {
		binning.add(fmt.Sprintf("axis_%d", i), h.Axes[i].Column())
	}
	r := newRecord(events.HistogramClass, 7)
	r.add("binning", &binning.Column)
	r.add("weights", h.contents())
	r.add("isdensity", boolColumn(false))
	if h.isProfile() {
		r.add(events.ProfileWeights, h.Weights)
	} else {
		r.add(events.HistogramWithFlow, h.Weights)
	}
	r.add(events.HistogramSquares, h.Squares)
	r.add(events.ProfileValues, h.Values)
	r.add(events.ProfileSquares, h.ValueSquares)
	r.add("fills", floatColumn([]float64{h.Fills}))
	sums := newRecord("", len(h.Sums))
	for i := range h.Sums {
		sums.add(SumNames[i], floatColumn(h.Sums[i:]))
	}
	r.add("sums", &sums.Column)
	r.addFlag(flowInSumsName, h.FlowInSums)
	r.addFlag(isAverageName, h.IsAverage)
	if h.ErrorOption != "" {
		r.add(errorOptionName, textColumn(h.ErrorOption))
	}
	if h.NormFactor != 0 {
		r.add(normFactorName, floatColumn([]float64{h.NormFactor}))
	}
	if h.Buffer != nil {
		r.add("buffer", h.Buffer.column(h.EntrySize()))
	}
	return r.Column
}

// Parse is the inverse of [Histogram.Column]. The histogram shares the column's arrays, so adding to it changes them.
func Parse(c *events.Column) (*Histogram, error) {
	var p parser
	binning := member(c, "binning")
	if !p.require(binning != nil && 1 <= len(binning.Children) && len(binning.Children) <= 3, "binning") {
		return nil, p.err
	}
	h := &Histogram{
		Fills:       p.float(c, "fills"),
		FlowInSums:  p.flag(c, flowInSumsName),
		IsAverage:   p.flag(c, isAverageName),
		ErrorOption: p.text(c, errorOptionName),
		NormFactor:  p.float(c, normFactorName),
	}
	for i := range binning.Children {
		h.Axes = append(h.Axes, p.axis(&binning.Children[i]))
	}
	dims := Shape(h.Axes)
	h.Squares = p.array(c, events.HistogramSquares, dims)
	h.Values = p.array(c, events.ProfileValues, dims)
	h.Weights = p.array(c, events.HistogramWithFlow, dims)
	if h.isProfile() {
		h.Weights = p.array(c, events.ProfileWeights, dims)
		h.ValueSquares = p.array(c, events.ProfileSquares, dims)
		p.require(h.ValueSquares != nil, events.ProfileSquares)
	}
	p.require(h.Weights != nil, "array of weights with flow")
	sums := member(c, "sums")
	for _, name := range SumNames {
		if member(sums, name) == nil {
			break
		}
		h.Sums = append(h.Sums, p.float(sums, name))
	}
	if buffer := member(c, "buffer"); buffer != nil {
		h.Buffer = p.buffer(buffer, h.EntrySize())
	}
	if contents := member(c, "weights"); contents != nil {
		h.spare = contents.Data
	}
	return h, p.err
}

// contents returns the contents of the bins as ROOT gives them, without the flow bins. A profile's are means.
func (h *Histogram) contents() *events.Column {
	dims := Shape(h.Axes)
	inner := make([]int, len(dims))
	for i := range dims {
		inner[i] = dims[i] - 2
	}
	t := schema.Of(h.Weights.Type.Kind, inner...)
	if h.isProfile() {
		t.Kind = schema.Float64
	}
	data := slices.Grow(h.spare[:0], t.Width())
	bins := inner[len(inner)-1]
	size := t.Kind.Size()
	if !h.isProfile() {
		for cell := range innerRows(dims) {
			data = append(data, h.Weights.Data[cell*size:][:bins*size]...)
		}
		return &events.Column{Type: t, Data: data}
	}
	data = data[:t.Width()]
	means := view[float64](data)
	weights := make([]float64, bins)
	for cell := range innerRows(dims) {
		convert(means[:bins], h.Values, cell)
		convert(weights, h.Weights, cell)
		for i, weight := range weights {
			means[i] /= weight
			if weight == 0 {
				means[i] = 0
			}
		}
		means = means[bins:]
	}
	return &events.Column{Type: t, Data: data}
}

// Column returns the axis as LH5 has it.
func (a *Axis) Column() *events.Column {
	r := newRecord(events.AxisClass, 3)
	r.add("binedges", floatColumn(a.Edges, len(a.Edges)))
	r.add("closedleft", boolColumn(true))
	r.add("title", textColumn(a.Title))
	if a.Labels != nil {
		texts := textColumn(a.Labels...)
		labels := events.Column{Type: schema.ListOf(texts.Type), Children: []events.Column{*texts}}
		labels.End(len(a.Labels))
		r.add("labels", &labels)
	}
	r.addFlag(extendableName, a.Extendable)
	if a.Range != nil {
		r.add(rangeName, intColumn(a.Range, 2))
	}
	return &r.Column
}

func (p *parser) axis(c *events.Column) Axis {
	a := Axis{Title: p.text(c, "title"), Edges: p.floats(c, "binedges", 0), Extendable: p.flag(c, extendableName)}
	if p.require(a.bins() > 0, "binedges") {
		a.Labels = p.texts(c, "labels", a.bins())
	}
	for _, bin := range p.floats(c, rangeName, 2) {
		a.Range = append(a.Range, int(bin))
	}
	return a
}

func (b *Buffer) column(entrySize int) *events.Column {
	r := newRecord("", 2)
	r.add("entries", floatColumn(b.Entries, len(b.Entries)/entrySize, entrySize))
	r.add("capacity", intColumn([]int{b.Capacity}))
	if b.ValueRange != nil {
		r.add("value_range", floatColumn(b.ValueRange, 2))
	}
	r.addFlag("no_sumw2", b.NoSquares)
	return &r.Column
}

func (p *parser) buffer(c *events.Column, entrySize int) *Buffer {
	b := &Buffer{
		Entries:    p.floats(c, "entries", 0),
		Capacity:   int(p.float(c, "capacity")),
		ValueRange: p.floats(c, "value_range", 2),
		NoSquares:  p.flag(c, "no_sumw2"),
	}
	p.require(len(b.Entries) > 0 && len(b.Entries)%entrySize == 0 && b.Capacity > 0, "buffer")
	return b
}
