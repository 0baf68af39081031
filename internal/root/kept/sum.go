package kept

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/th1"
	"example.org/root2h5/schema"
)

// The classes of the records that are summed.
const (
	EfficiencyClass = "efficiency"
	DenseClass      = "dense histogram"
	SparseClass     = "sparse histogram"
	PolygonClass    = "polygon histogram"
)

// Members of the records that are summed.
const (
	Binning = "binning"
	// Bins has the coordinates of the filled bins of a sparse histogram.
	Bins    = "bins"
	Weights = "weights"
	Squares = "sumw2"
	Fills   = "fills"
)

// IsSummed reports whether the records of a class are summed over inputs.
func IsSummed(class string) bool {
	return class == EfficiencyClass || class == DenseClass || class == SparseClass || class == PolygonClass
}

var errOtherBins = errors.New("the histograms have different bins")

// Sum adds the decoded members of two records of one summed class. It uses up a, and shares no memory with b.
func Sum(a, b *events.Column) (events.Column, error) {
	if !sameBins(Member(a, Binning), Member(b, Binning)) {
		return events.Column{}, errOtherBins
	}
	addSquares(a, b, Weights, Squares)
	addSquares(a, b, events.HistogramWithFlow, events.HistogramSquares)
	var places []int
	if a.Type.Class == SparseClass {
		var err error
		places, err = joinBins(Member(a, Bins), Member(b, Bins))
		if err != nil {
			return events.Column{}, err
		}
	}
	sum := Record(a.Type.Class)
	for i, f := range a.Type.Fields {
		member := a.Children[i]
		addend := addendOf(b, f.Name)
		var err error
		switch {
		case f.Name == Binning, f.Name == Bins:
		case addend == nil:
			err = errors.New("only one of the histograms has it")
		case f.Type.Class == events.HistogramClass:
			member, err = th1.Sum(&member, addend)
		default:
			member, err = addNumbers(&member, addend, places)
		}
		if err != nil {
			return events.Column{}, fmt.Errorf("%s: %w", f.Name, err)
		}
		Add(&sum, f.Name, member)
	}
	return sum, nil
}

// sameBins compares two binnings, either of which may be nil, without the settings that only matter for drawing.
func sameBins(a, b *events.Column) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Type.Class == events.AxisClass {
		return sameBins(Member(a, "binedges"), Member(b, "binedges")) && sameBins(Member(a, "labels"), Member(b, "labels"))
	}
	if a.Type.Kind != schema.Record {
		return a.Type.Equal(b.Type) && a.Equal(b)
	}
	return slices.EqualFunc(a.Children, b.Children, func(x, y events.Column) bool { return sameBins(&x, &y) })
}

// addSquares gives a the squared weights if only b has kept them. Like ROOT, it takes all weights to have been 1.
func addSquares(a, b *events.Column, weights, squares string) {
	if Member(a, squares) != nil || Member(b, squares) == nil || Member(a, weights) == nil {
		return
	}
	copied := events.NewColumn(Member(a, weights).Type)
	copied.AppendRows(Member(a, weights), 0, 1)
	Add(a, squares, copied)
}

// addendOf returns a member of a record, and its weights in place of squared weights that it has not kept.
func addendOf(record *events.Column, name string) *events.Column {
	member := Member(record, name)
	switch {
	case member == nil && name == Squares:
		return Member(record, Weights)
	case member == nil && name == events.HistogramSquares:
		return Member(record, events.HistogramWithFlow)
	}
	return member
}

// joinBins adds to a list of coordinates those that only the other has. It returns the place in it of each of the other's.
func joinBins(own, other *events.Column) ([]int, error) {
	if own == nil || other == nil || !own.Type.Equal(other.Type) || own.Type.Kind != schema.List || !own.Type.Elem.Kind.IsNumber() {
		return nil, errOtherBins
	}
	bins := own.Items()
	width := bins.Type.Width()
	placeOf := map[string]int{}
	for i := range len(bins.Data) / width {
		placeOf[string(bins.Data[i*width:][:width])] = i
	}
	places := []int{}
	for bin := range slices.Chunk(other.Items().Data, width) {
		place, isKnown := placeOf[string(bin)]
		if !isKnown {
			place = len(bins.Data) / width
			placeOf[string(bin)] = place
			copy(bins.Grow(width), bin)
		}
		places = append(places, place)
	}
	own.Ends[0] = int64(len(bins.Data) / width)
	return places, nil
}

// addNumbers adds two numbers, arrays or lists as float64. If places is not nil, item i of list b goes to places[i].
func addNumbers(a, b *events.Column, places []int) (events.Column, error) {
	if a.Type.Kind == schema.List && b.Type.Kind == schema.List {
		sums, err := addItems(a.Items(), b.Items(), places)
		return List(sums, len(sums.Data)/8), err
	}
	return addItems(a, b, nil)
}

func addItems(a, b *events.Column, places []int) (events.Column, error) {
	if !a.Type.Kind.IsNumber() || !b.Type.Kind.IsNumber() || !slices.Equal(a.Type.Dims, b.Type.Dims) {
		return events.Column{}, errOtherBins
	}
	sums := asFloat64(a)
	addends := len(b.Data) / b.Type.Kind.Size()
	if places == nil && addends != len(sums.Data)/8 || places != nil && addends != len(places) {
		return events.Column{}, errOtherBins
	}
	for i := range addends {
		place := i
		if places != nil {
			place = places[i]
		}
		if lacking := 8*(place+1) - len(sums.Data); lacking > 0 {
			sums.Data = append(sums.Data, bytes.Repeat([]byte{0}, lacking)...)
		}
		binary.LittleEndian.PutUint64(sums.Data[8*place:], math.Float64bits(sums.Float(place)+b.Float(i)))
	}
	return sums, nil
}

// asFloat64 makes no copy of a column that has that type already.
func asFloat64(c *events.Column) events.Column {
	if c.Type.Kind == schema.Float64 {
		return *c
	}
	n := len(c.Data) / c.Type.Kind.Size()
	wide := events.Column{Type: schema.Of(schema.Float64, c.Type.Dims...), Data: make([]byte, 8*n)}
	for i := range n {
		binary.LittleEndian.PutUint64(wide.Data[8*i:], math.Float64bits(c.Float(i)))
	}
	return wide
}
