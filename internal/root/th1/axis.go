package th1

import (
	"fmt"
	"math"
	"slices"
	"sort"
)

// Axis is an axis of a histogram. Its bins count from 1: bin 0 is the underflow, and the overflow follows the last.
type Axis struct {
	Title string
	// Edges are one more than the bins. They do not rise while ROOT has yet to choose the limits.
	Edges []float64
	// Labels is nil, or has a text for each bin, which may be empty.
	Labels []string
	// Extendable says that the axis grows to take a new label, or a number beyond its limits.
	Extendable bool
	// Range is nil, or has the first and the last of the bins to which the statistics are confined.
	Range []int
}

// tolerance is the part of a bin by which two edges may differ and still be the same edge.
const tolerance = 1e-8

// EqualEdges returns the edges of bins of one width.
func EqualEdges(bins int, low, high float64) []float64 {
	edges := make([]float64, bins+1)
	for i := range edges {
		edges[i] = low + float64(float64(i)*((high-low)/float64(bins))) // the conversion forbids a fused multiply-add
	}
	edges[bins] = high
	return edges
}

func (a *Axis) bins() int       { return len(a.Edges) - 1 }
func (a *Axis) low() float64    { return a.Edges[0] }
func (a *Axis) high() float64   { return a.Edges[a.bins()] }
func (a *Axis) width() float64  { return (a.high() - a.low()) / float64(a.bins()) }
func (a *Axis) hasLimits() bool { return a.low() < a.high() }

func (a *Axis) String() string {
	return fmt.Sprintf("%d bins from %g to %g", a.bins(), a.low(), a.high())
}

// find returns the bin of a number. NaN is in the overflow.
func (a *Axis) find(x float64) int {
	return sort.Search(len(a.Edges), func(i int) bool { return x < a.Edges[i] })
}

// center returns the middle of a bin. ROOT gives the flow bins the mean width.
func (a *Axis) center(bin int) float64 {
	switch {
	case bin == 0:
		return a.low() - a.width()/2
	case bin > a.bins():
		return a.high() + a.width()/2
	}
	return a.Edges[bin-1] + (a.Edges[bin]-a.Edges[bin-1])/2
}

func (a *Axis) hasEdges(edges []float64) bool {
	slack := tolerance * a.width()
	return slices.EqualFunc(a.Edges, edges, func(x, y float64) bool {
		return math.Float64bits(x) == math.Float64bits(y) || math.Abs(x-y) <= slack && !math.IsInf(slack, 0)
	})
}

func (a *Axis) hasEqualBins() bool {
	return a.hasLimits() && !math.IsInf(a.width(), 0) && a.hasEdges(EqualEdges(a.bins(), a.low(), a.high()))
}

// withEdges returns the axis with other bins, of which none is labelled or singled out by a range.
func (a *Axis) withEdges(edges []float64) Axis {
	return Axis{Title: a.Title, Edges: edges, Extendable: a.Extendable}
}

func isWhole(x float64) bool { return math.Abs(x-math.Round(x)) < tolerance }

// commonEdges returns equal bins that cover two axes and split no bin of either. They continue the wider bins.
func commonEdges(a, b *Axis) ([]float64, error) {
	coarse := a
	fine := b
	if b.width() > a.width() {
		coarse = b
		fine = a
	}
	width := coarse.width()
	switch {
	case !a.hasEqualBins() || !b.hasEqualBins():
		return nil, fmt.Errorf("the edges differ, and not all bins have one width: %v, and %v", a, b)
	case !isWhole(width/fine.width()) || !isWhole((coarse.low()-fine.low())/fine.width()):
		return nil, fmt.Errorf("the edges do not line up: %v, and %v", a, b)
	}
	// outward moves a limit of the sum away from an edge of the wider bins, until whole bins lie between them.
	outward := func(limit, edge, step float64) float64 {
		if steps := (limit - edge) / step; !isWhole(steps) {
			return edge + float64(math.Ceil(steps)*step)
		}
		return limit
	}
	low := outward(min(a.low(), b.low()), coarse.low(), -width)
	high := outward(max(a.high(), b.high()), coarse.high(), width)
	bins := math.Round((high - low) / width)
	if bins > maxCells || math.IsNaN(bins) {
		return nil, fmt.Errorf("it would take %g bins to cover %v, and %v", bins, a, b)
	}
	return EqualEdges(int(bins), low, high), nil
}

// mapByCenter returns where the bins of one of a histogram's axes lie on an axis that covers it.
func (h *Histogram) mapByCenter(axis int, to *Axis) (binMap, error) {
	from := &h.Axes[axis]
	if from.hasEdges(to.Edges) {
		return nil, nil
	}
	places := make(binMap, from.bins()+2)
	for bin := range places {
		places[bin] = to.find(from.center(bin))
	}
	overflow := from.bins() + 1
	grewDown := places[0] > 0
	grewUp := places[overflow] <= to.bins()
	if grewDown || grewUp {
		if uses := h.firstUses(axis); grewDown && isUsed(uses[0]) || grewUp && isUsed(uses[overflow]) {
			return nil, fmt.Errorf("the underflow or overflow of %v cannot be shared out among %v", from, to)
		}
	}
	return places, nil
}
