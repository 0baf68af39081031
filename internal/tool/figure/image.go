package figure

import (
	"cmp"
	"math"
	"strconv"

	"go-hep.org/x/hep/hbook"
	"go-hep.org/x/hep/hplot"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotutil"

	"example.org/root2h5/internal/tool/histogram"
)

// Image draws panels side by side.
func Image(panels []Panel, log bool, format Format) ([]byte, error) {
	const height = 330
	plots := make([]*hplot.Plot, len(panels))
	for i := range panels {
		plots[i] = panels[i].plot(log)
	}
	return render(plots, height, format)
}

func (p *Panel) plot(log bool) *hplot.Plot {
	out := newPlot(p.Title, p.Quantity, "count")
	least, leastPositive, most := p.heights()
	log = log && most > 0
	for i, h := range p.Histograms {
		steps := hplot.NewH1D(toHbook(h, log), hplot.WithLogY(log))
		colour := palette[i%len(palette)]
		steps.Color = colour
		steps.Width = 1.3
		steps.Dashes = plotutil.Dashes(i / len(palette))
		colour.A = 50
		if len(p.Histograms) == 1 {
			steps.FillColor = colour
		}
		out.Add(steps)
		out.Legend.Add(shortened(caption(h)), swatch{steps.LineStyle})
	}
	// The legend gets the top of the panel to itself.
	stretch := 1 / max(0.4, 0.96-0.06*float64(len(p.Histograms)))
	out.Y.Min = least
	out.Y.Max = least + cmp.Or(most-least, 1)*stretch
	out.Y.Tick.Marker = roundTicks{whole: leastPositive >= 1 && most > 0}
	if log {
		out.Y.Min = leastPositive / 2
		out.Y.Scale = plot.LogScale{}
		out.Y.Tick.Marker = plot.LogTicks{Prec: -1}
		out.Y.Max = out.Y.Min * math.Pow(max(10, most/out.Y.Min), stretch)
	}
	out.X.Tick.Marker = xTicks(p.Histograms[0])
	return out
}

func toHbook(h *histogram.Histogram, log bool) *hbook.H1D {
	edges := h.Edges
	if len(h.Counts) == 1 { // hplot leaves the right side of a lone bin open
		edges = []float64{edges[0], (edges[0] + edges[1]) / 2, edges[1]}
	}
	book := hbook.NewH1DFromEdges(edges)
	for i, edge := range edges[:len(edges)-1] {
		if n := h.Counts[min(i, len(h.Counts)-1)]; n > 0 || !log {
			book.Fill(edge, n)
		}
	}
	return book
}

func xTicks(h *histogram.Histogram) plot.Ticker {
	const mostNames = 12
	if h.Names == nil || len(h.Names) > mostNames {
		return roundTicks{whole: holdsIntegers(h)}
	}
	var ticks plot.ConstantTicks
	for i, name := range h.Names {
		ticks = append(ticks, plot.Tick{Value: (h.Edges[i] + h.Edges[i+1]) / 2, Label: shortened(name)})
	}
	return ticks
}

// roundTicks marks about six round numbers, which may have to be whole.
type roundTicks struct{ whole bool }

func (t roundTicks) Ticks(low, high float64) (ticks []plot.Tick) {
	most := 8
	if max(-low, high) >= 1e6 {
		most = 4 // their labels are long
	}
	for _, v := range histogram.RoundEdges(histogram.Range{Low: low, High: high}, most) {
		if v < low || v > high || t.whole && v != math.Trunc(v) {
			continue
		}
		label := strconv.FormatFloat(v, 'g', 14, 64)
		if isInteger(v) && math.Abs(v) < 1e12 {
			label = amount(v)
		}
		ticks = append(ticks, plot.Tick{Value: v, Label: label})
	}
	return ticks
}
