package figure

import (
	"slices"

	"go-hep.org/x/hep/hplot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

// Measure has a value for each of the things that are compared.
type Measure struct {
	Name   string
	Values []float64
}

// Bars draws a panel for each measure, with a bar for each name from the top down. The chosen bar has another colour.
func Bars(names []string, chosen int, measures []Measure, format Format) ([]byte, error) {
	const barHeight, rowHeight, margins = 11, 17, 80
	upwards := slices.Clone(names)
	slices.Reverse(upwards)
	var plots []*hplot.Plot
	for _, m := range measures {
		p := newPlot("", m.Name, "")
		for i, v := range m.Values {
			bar, err := plotter.NewBarChart(plotter.Values{v}, barHeight)
			if err != nil {
				return nil, err
			}
			bar.Horizontal = true
			bar.XMin = float64(len(names) - 1 - i)
			bar.Color = palette[0]
			bar.LineStyle.Width = 0
			if i == chosen {
				bar.Color = palette[1]
			}
			p.Add(bar)
		}
		p.NominalY(upwards...)
		p.Y.Min = -1
		p.Y.Padding = 4
		p.X.Tick.Marker = roundTicks{}
		plots = append(plots, p)
	}
	return render(plots, vg.Length(margins+rowHeight*len(names)), format)
}
