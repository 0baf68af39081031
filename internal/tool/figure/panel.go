package figure

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/internal/tool/histogram"
)

// Panel is histograms that share their axes.
type Panel struct {
	// Title may be empty. Quantity is what was counted.
	Title, Quantity string
	Histograms      []*histogram.Histogram
}

// heights returns the extremes of the counts and 0, and the least count that a logarithmic axis can show.
func (p *Panel) heights() (least, leastPositive, most float64) {
	leastPositive = math.Inf(1)
	for _, h := range p.Histograms {
		for _, n := range h.Counts {
			least = min(least, n)
			most = max(most, n)
			if n > 0 {
				leastPositive = min(leastPositive, n)
			}
		}
	}
	return least, leastPositive, most
}

// caption says how much a histogram holds, and how much lies outside its bins.
func caption(h *histogram.Histogram) string {
	parts := []string{amount(h.Total()) + " in all"}
	for i, n := range []float64{h.Below, h.Above, h.NaN} {
		if n != 0 {
			parts = append(parts, amount(n)+[]string{" below", " above", " NaN"}[i])
		}
	}
	if h.Label == "" {
		return strings.Join(parts, ", ")
	}
	return spelling.Escape(h.Label) + ": " + strings.Join(parts, ", ")
}

func amount(n float64) string {
	if isInteger(n) {
		return humanize.Comma(int64(n))
	}
	return strconv.FormatFloat(n, 'g', 6, 64)
}

func isInteger(n float64) bool { return n == math.Trunc(n) && math.Abs(n) < 1<<53 }

// holdsIntegers reports whether all edges lie halfway between integers.
func holdsIntegers(h *histogram.Histogram) bool {
	for _, edge := range h.Edges {
		if isInteger(edge) || !isInteger(edge+0.5) {
			return false
		}
	}
	return true
}
