package rootio

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/histogram"
	"example.org/root2h5/internal/rootwire"
	"example.org/root2h5/schema"
)

var histogramClass = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:TH([123])[CSILFD]|TProfile(?:([23])D)?)$`)
})

// histogramAxes returns the number of axes of a histogram class, or 0 for any other.
func histogramAxes(class string) int {
	match := histogramClass().FindStringSubmatch(class)
	switch {
	case match == nil:
		return 0
	case class == "TProfile":
		return 1
	}
	return int((match[1] + match[2])[0] - '0')
}

// members builds a record of one row.
type members struct {
	fields  []schema.Field
	columns []events.Column
}

func (m *members) add(name string, c events.Column) {
	m.fields, m.columns = append(m.fields, schema.Field{Name: name, Type: c.Type}), append(m.columns, c)
}

func (m *members) record(class string) events.Column {
	return events.Column{Type: schema.RecordOf(class, m.fields...), Children: m.columns}
}

func floats(values []float64, dims ...int) events.Column {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // floats always have a fixed size
	return events.Column{Type: schema.Of(schema.Float64, dims...), Data: data}
}

func flag(value byte) events.Column {
	return events.Column{Type: schema.Of(schema.Bool), Data: []byte{value}}
}

// moments are the sums that ROOT keeps while filling, from which it computes unbinned means and widths.
var moments = strings.Fields("w w2 wx wx2 wy wy2 wxy wz wz2 wxz wyz wt wt2")

// readHistogram returns a TH1, TH2, TH3 or TProfile as an LH5 histogram, with ROOT's other numbers after LH5's.
func readHistogram(v rootwire.Value, axes int) (events.Column, error) {
	if v.Has("fBuffer") && v.Get("fBuffer").Float() > 0 {
		return events.Column{}, &UnsupportedError{"it was saved with entries that are not yet in any bin"}
	}
	contents := v.Get(contentsMember(v))
	_, start, end := contents.Numbers()
	var binning members
	var grid []int // bins on each axis, with the two flow bins
	cells := 1
	for i, name := range []string{"fXaxis", "fYaxis", "fZaxis"}[:axes] {
		bins := int(v.Get(name).Get("fNbins").Int())
		if bins < 1 || bins+2 > (end-start)/cells {
			return events.Column{}, &UnsupportedError{"its axes do not match its bins"}
		}
		grid, cells = append(grid, bins+2), cells*(bins+2)
		binning.add(fmt.Sprintf("axis_%d", i), readAxis(v.Get(name), bins))
	}
	var h members
	h.add("binning", binning.record(""))
	isProfile := v.Has("fBinEntries")
	if isProfile {
		if len(v.Get("fBinEntries").Floats()) < cells {
			return events.Column{}, &UnsupportedError{"its axes do not match its bins"}
		}
		values, weights := cellsOf(contents, grid, 0), cellsOf(v.Get("fBinEntries"), grid, 0)
		h.add("weights", histogram.Means(&values, &weights))
	} else {
		h.add("weights", cellsOf(contents, grid, 1))
	}
	h.add("isdensity", flag(0))
	arrays := [][2]string{{events.HistogramWithFlow, contentsMember(v)}, {events.HistogramSquares, "fSumw2"}}
	if isProfile {
		arrays = [][2]string{
			{events.ProfileWeights, "fBinEntries"}, {events.HistogramSquares, "fBinSumw2"},
			{events.ProfileValues, contentsMember(v)}, {"sumwy2_with_flow", "fSumw2"},
		}
	}
	for _, array := range arrays {
		if v.Has(array[1]) && len(v.Get(array[1]).Floats()) >= cells {
			h.add(array[0], cellsOf(v.Get(array[1]), grid, 0))
		}
	}
	h.add("fills", floats([]float64{v.Get("fEntries").Float()}))
	var sums members
	for _, name := range moments {
		if v.Has("fTsum" + name) {
			sums.add(name, floats([]float64{v.Get("fTsum" + name).Float()}))
		}
	}
	h.add("sums", sums.record(""))
	return h.record(events.HistogramClass), nil
}

// contentsMember returns the name of the TArray that a histogram derives from.
func contentsMember(v rootwire.Value) string {
	for _, f := range v.Type().Fields {
		if strings.HasPrefix(f.Name, "TArray") {
			return f.Name
		}
	}
	return "TArray"
}

func readAxis(v rootwire.Value, bins int) events.Column {
	edges := v.Get("fXbins").Floats()
	if len(edges) != bins+1 {
		low, high := v.Get("fXmin").Float(), v.Get("fXmax").Float()
		edges = make([]float64, bins+1)
		for i := range edges {
			edges[i] = low + float64(float64(i)*((high-low)/float64(bins))) // the conversion forbids a fused multiply-add
		}
		edges[bins] = high
	}
	var axis members
	axis.add("binedges", floats(edges, len(edges)))
	axis.add("closedleft", flag(1))
	axis.add("title", textColumn(v.Get("fTitle").Text()))
	if v.Has("fLabels") && !v.Get("fLabels").Deref().IsNull() {
		axis.add("labels", readLabels(v.Get("fLabels").Deref(), bins))
	}
	return axis.record(events.AxisClass)
}

// readLabels returns a label for each bin. ROOT keeps those that are set, each with the number of its bin, from 1.
func readLabels(list rootwire.Value, bins int) events.Column {
	texts := make([]string, bins)
	for item := range list.Items() {
		label := item.Deref()
		if bin := label.Get("fUniqueID").Int(); 1 <= bin && bin <= int64(bins) {
			texts[bin-1] = label.Get("fString").Text()
		}
	}
	labels := events.NewColumn(schema.ListOf(schema.Of(schema.String)))
	labels.End(bins)
	for _, text := range texts {
		labels.Items().AppendBytes([]byte(text))
	}
	return labels
}

// cellsOf returns an array of ROOT's, in which x varies fastest, with the axes in the order x, y, z.
// It leaves out margin bins at both ends of each axis. The array has a number for each cell of the grid.
func cellsOf(array rootwire.Value, grid []int, margin int) events.Column {
	source, start, _ := array.Numbers()
	dims := slices.Clone(grid)
	for i := range dims {
		dims[i] -= 2 * margin
	}
	result := events.Column{Type: schema.Of(source.Type.Kind, dims...)}
	size := source.Type.Kind.Size()
	var copyAxis func(axis, cell, stride int)
	copyAxis = func(axis, cell, stride int) {
		if axis == len(grid) {
			result.Data = append(result.Data, source.Data[(start+cell)*size:][:size]...)
			return
		}
		for bin := margin; bin < grid[axis]-margin; bin++ {
			copyAxis(axis+1, cell+bin*stride, stride*grid[axis])
		}
	}
	copyAxis(0, 0, 1)
	return result
}
