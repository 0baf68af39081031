package rootio

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// Limits on what a few bytes of a file can make us allocate: an axis or an empty THn has only the number of its bins.
const (
	maxAxisBins   = 1 << 24
	maxEmptyCells = 1 << 27
)

func readEfficiency(v wire.Value) (events.Column, error) {
	efficiency := kept.Record(kept.EfficiencyClass)
	for _, names := range [][2]string{{"fPassedHistogram", "passed"}, {"fTotalHistogram", "total"}} {
		h := v.Get(names[0]).Deref()
		if histogramAxes(h.Class()) == 0 || h.Type().Kind != schema.Record {
			return efficiency, errShape
		}
		histogram, err := readHistogram(h, histogramAxes(h.Class()))
		if err != nil {
			return efficiency, err
		}
		kept.Add(&efficiency, names[1], histogram)
	}
	return efficiency, nil
}

// startTHn returns a record with what THn and THnSparse share, and the number of bins on each axis with the flow bins.
func startTHn(class string, v wire.Value) (h events.Column, dims []int, err error) {
	h = kept.Record(class)
	binning := kept.Record("")
	room := maxAxisBins
	for i, axis := range listed(v, "fAxes") {
		bins := int(axis.Get("fNbins").Int())
		if bins < 1 || bins > room {
			return h, nil, errAxesMismatch
		}
		room -= bins
		read := readAxis(axis, bins)
		kept.Add(&binning, fmt.Sprint("axis_", i), *read.Column())
		dims = append(dims, bins+2)
	}
	if len(dims) == 0 {
		return h, nil, errAxesMismatch
	}
	kept.Add(&h, kept.Binning, binning)
	kept.Add(&h, kept.Fills, kept.Floats([]float64{v.Get("fEntries").Float()}))
	return h, dims, nil
}

// keepsSquares reports whether Sumw2 was called for a THn or THnSparse.
func keepsSquares(v wire.Value) bool { return v.Get("fTsumw2").Float() >= 0 }

func readDense(v wire.Value) (events.Column, error) {
	h, dims, err := startTHn(kept.DenseClass, v)
	if err != nil {
		return h, err
	}
	weights, err := readCells(v.Get("fArray"), dims)
	if err != nil {
		return h, err
	}
	kept.Add(&h, events.HistogramWithFlow, weights)
	if !keepsSquares(v) {
		return h, nil
	}
	squares, err := readCells(v.Get("fSumw2"), dims)
	if err != nil {
		return h, err
	}
	kept.Add(&h, events.HistogramSquares, squares)
	return h, nil
}

// readCells reads a TNDArray, which has no numbers until one is set.
func readCells(array wire.Value, dims []int) (events.Column, error) {
	source, start, end := array.Get("fData").Numbers()
	t := schema.Of(source.Type.Kind, dims...)
	if start == end && isValid(t) && t.Count() <= maxEmptyCells {
		return events.Column{Type: t, Data: make([]byte, t.Width())}, nil
	}
	return arrayOf(array.Get("fData"), dims...)
}

func readSparse(v wire.Value) (events.Column, error) {
	h, dims, err := startTHn(kept.SparseClass, v)
	if err != nil {
		return h, err
	}
	bins := events.NewColumn(schema.Of(schema.Int32, len(dims)))
	var weights, squares []float64
	for _, chunk := range listed(v, "fBinContent") {
		source, start, end := chunk.Get("fCoordinates").Numbers()
		size := int(chunk.Get("fSingleCoordinateSize").Int())
		if size < 1 || (end-start)%size != 0 || source.Type.Kind.Size() != 1 {
			return h, errShape
		}
		filled := (end - start) / size
		contents := chunk.Get("fContent").Deref().Floats()
		if len(contents) < filled {
			return h, errShape
		}
		for packed := range slices.Chunk(source.Data[start:end], size) {
			if !unpackBin(&bins, packed, dims) {
				return h, errShape
			}
		}
		weights = append(weights, contents[:filled]...)
		if own := chunk.Get("fSumw2").Deref(); !own.IsNull() {
			contents = own.Floats()
		}
		if len(contents) < filled {
			return h, errShape
		}
		squares = append(squares, contents[:filled]...)
	}
	kept.Add(&h, kept.Bins, kept.List(bins, len(weights)))
	kept.Add(&h, kept.Weights, floatList(weights))
	if keepsSquares(v) {
		kept.Add(&h, kept.Squares, floatList(squares))
	}
	return h, nil
}

// unpackBin appends the coordinates of a bin of a THnSparse, and reports whether they are whole. They are packed from
// the lowest bit on, each in as many bits as the number of bins on its axis takes.
func unpackBin(bins *events.Column, packed []byte, dims []int) bool {
	at := 0
	for _, length := range dims {
		width := bits.Len(uint(length))
		if at+width > 8*len(packed) {
			return false
		}
		var word [8]byte
		copy(word[:], packed[at/8:])
		coordinate := binary.LittleEndian.Uint64(word[:]) >> (at % 8) & (1<<width - 1)
		binary.LittleEndian.PutUint32(bins.Grow(4), uint32(coordinate))
		at += width
	}
	return true
}

func floatList(numbers []float64) events.Column { return kept.List(kept.Floats(numbers), len(numbers)) }

// flowRegions is the number of a TH2Poly's bins outside its polygons. They come first among its squared weights.
const flowRegions = 9

func readPolygons(v wire.Value) (events.Column, error) {
	h := kept.Record(kept.PolygonClass)
	owners := events.NewColumn(schema.Of(schema.Int32))
	x := events.NewColumn(schema.ListOf(schema.Of(schema.Float64)))
	y := events.NewColumn(x.Type)
	var weights []float64
	for i, bin := range listed(v, "fBins") {
		weights = append(weights, bin.Get("fContent").Float())
		outline := bin.Get("fPoly").Deref()
		graphs := []wire.Value{outline}
		if outline.Has("fGraphs") {
			graphs = listed(outline, "fGraphs")
		}
		for _, graph := range graphs {
			binary.LittleEndian.PutUint32(owners.Grow(4), uint32(i))
			corners := floatList(graph.Get("fX").Floats())
			x.AppendRows(&corners, 0, 1)
			corners = floatList(graph.Get("fY").Floats())
			y.AppendRows(&corners, 0, 1)
		}
	}
	flow := v.Get("fOverflow").Floats()
	if len(flow) != flowRegions {
		return h, errShape
	}
	binning := kept.Record("")
	kept.Add(&binning, "bin", kept.List(owners, len(x.Ends)))
	kept.Add(&binning, "x", kept.List(x, len(x.Ends)))
	kept.Add(&binning, "y", kept.List(y, len(y.Ends)))
	kept.Add(&h, kept.Binning, binning)
	kept.Add(&h, kept.Fills, kept.Floats([]float64{v.Get("fEntries").Float()}))
	kept.Add(&h, "flow", kept.Floats(flow, flowRegions))
	kept.Add(&h, kept.Weights, floatList(weights))
	if squares := v.Get("fSumw2").Floats(); len(squares) == flowRegions+len(weights) {
		kept.Add(&h, kept.Squares, floatList(squares[flowRegions:]))
	}
	return h, nil
}
