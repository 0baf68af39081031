package write

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/th1"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// Bits of a histogram's fBits, of an axis's fBits, and of an axis's fBits2.
const (
	isAverageBit  = 1 << 18
	axisRangeBit  = 1 << 11
	canExtendBit  = 1 << 1
	isLabelledBit = 1 << 0
)

// errorOptions gives ROOT's number for each way to compute errors: fBinStatErrOpt, or a profile's fErrorMode.
var errorOptions = map[string]int{"poisson": 1, "poisson2": 2, "s": 1, "i": 2, "g": 3}

// cellLetters gives the last letter of a histogram's class.
var cellLetters = map[schema.Kind]string{
	schema.Int8: "C", schema.Int16: "S", schema.Int32: "I", schema.Int64: "L", schema.Float32: "F", schema.Float64: "D",
}

// histogramOf returns a TH1, TH2, TH3 or profile. Constants are ROOT's defaults.
func histogramOf(o *events.Object) (*wire.Instance, error) {
	const unset, considerOverflows, followGlobalSetting = -1111, 1, 2
	h, err := th1.Parse(&o.Value)
	if err != nil {
		return nil, err
	}
	m := wire.Members{
		"fName": o.Path[len(o.Path)-1], "fTitle": o.Title, "fBits": mustCleanUp,
		"fNcells": h.Weights.Type.Count(), "fEntries": h.Fills, "fNormFactor": h.NormFactor,
		"fLineColor": 602, "fLineStyle": 1, "fLineWidth": 1, "fFillStyle": 1001,
		"fMarkerColor": 1, "fMarkerStyle": 1, "fMarkerSize": 1, "fBarWidth": 1000,
		"fMaximum": unset, "fMinimum": unset, "fScalefactor": 1, "fStatOverflows": followGlobalSetting,
	}
	if h.IsAverage {
		m["fBits"] = mustCleanUp | isAverageBit
	}
	if h.FlowInSums {
		m["fStatOverflows"] = considerOverflows
	}
	for i, sum := range h.Sums {
		m["fTsum"+th1.SumNames[i]] = sum
	}
	for i, letter := range []string{"X", "Y", "Z"} {
		axis := th1.Axis{Edges: []float64{0, 1}}
		if i < len(h.Axes) {
			axis = h.Axes[i]
		}
		m["f"+letter+"axis"] = axisOf(strings.ToLower(letter)+"axis", &axis)
	}
	if h.Values != nil {
		return profileOf(h, m), nil
	}
	// A sum of histograms has wider cells than its class. Few programs know TH1L, so such a sum becomes a TH1D.
	kind := h.Weights.Type.Kind
	if kind == schema.Int64 && !strings.HasSuffix(o.Class, "L") {
		kind = schema.Float64
	}
	class := fmt.Sprintf("TH%d%s", len(h.Axes), cellLetters[kind])
	m[wire.HistogramArray(class)] = th1.ToROOT(kind, h.Weights)
	m["fSumw2"] = doubles(h.Squares)
	m["fBinStatErrOpt"] = errorOptions[h.ErrorOption]
	return &wire.Instance{Class: class, Members: m}, nil
}

func profileOf(h *th1.Histogram, m wire.Members) *wire.Instance {
	m["TArrayD"] = doubles(h.Values)
	m["fSumw2"] = doubles(h.ValueSquares)
	m["fBinEntries"] = doubles(h.Weights)
	m["fBinSumw2"] = doubles(h.Squares)
	m["fErrorMode"] = errorOptions[h.ErrorOption]
	return &wire.Instance{Class: []string{"TProfile", "TProfile2D", "TProfile3D"}[len(h.Axes)-1], Members: m}
}

// doubles returns the value of a TArrayD, which is empty for an array that the histogram lacks.
func doubles(array *events.Column) any {
	if array == nil {
		return nil
	}
	return th1.ToROOT(schema.Float64, array)
}

func axisOf(name string, a *th1.Axis) *wire.Instance {
	bins := len(a.Edges) - 1
	m := wire.Members{
		"fName": name, "fTitle": a.Title, "fNbins": bins, "fXmin": a.Edges[0], "fXmax": a.Edges[bins],
		"fNdivisions": 510, "fAxisColor": 1, "fLabelColor": 1, "fLabelFont": 42, "fLabelOffset": 0.005, "fLabelSize": 0.035,
		"fTickLength": 0.03, "fTitleOffset": 1, "fTitleSize": 0.035, "fTitleColor": 1, "fTitleFont": 42,
	}
	if !slices.Equal(a.Edges, th1.EqualEdges(bins, a.Edges[0], a.Edges[bins])) {
		m["fXbins"] = a.Edges
	}
	if a.Range != nil {
		m["fBits"] = axisRangeBit
		m["fFirst"] = a.Range[0]
		m["fLast"] = a.Range[1]
	}
	if a.Extendable {
		m["fBits2"] = canExtendBit
	}
	if a.Extendable && a.Labels != nil {
		m["fBits2"] = canExtendBit | isLabelledBit
	}
	if a.Labels != nil {
		m["fLabels"] = labelsOf(a.Labels)
	}
	return &wire.Instance{Class: "TAxis", Members: m}
}

// labelsOf returns the labels that are set, each with the number of its bin, from 1.
func labelsOf(labels []string) *wire.Instance {
	list := &wire.Instance{Class: "THashList"}
	for i, label := range labels {
		if label != "" {
			list.Items = append(list.Items, &wire.Instance{Class: "TObjString", Members: wire.Members{"fUniqueID": i + 1, "fString": label}})
		}
	}
	return list
}

// comparableHistogram returns a histogram with cells of float64, unless they are int64 in ROOT too. It has no buffer,
// since an export puts the entries in their bins for good.
func comparableHistogram(o *events.Object) *events.Object {
	h, err := th1.Parse(&o.Value)
	if err != nil {
		return o
	}
	if !strings.HasSuffix(o.Class, "L") {
		h.Widen()
	}
	h.Buffer = nil
	h.Sums = append(h.Sums, make([]float64, len(th1.SumNames)-len(h.Sums))...)
	h.UpdateSums()
	return &events.Object{Path: o.Path, Class: events.HistogramClass, Value: h.Column()}
}
