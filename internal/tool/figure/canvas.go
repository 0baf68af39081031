package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"path/filepath"
	"strings"

	"go-hep.org/x/hep/hplot"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"example.org/root2h5/internal/spelling"
)

// Format is a kind of image.
type Format string

// FormatOf returns the kind of image that a file's name asks for.
func FormatOf(name string) (Format, error) {
	switch suffix := strings.ToLower(filepath.Ext(name)); suffix {
	case ".png", ".svg", ".pdf":
		return Format(suffix[1:]), nil
	}
	return "", fmt.Errorf("%s: the name of a picture ends in .png, .svg or .pdf", name)
}

// palette is Okabe and Ito's, which the colour-blind can tell apart, without its yellow.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
}

// newPlot returns a plot that does not take its texts for LaTeX.
func newPlot(title, x, y string) *hplot.Plot {
	p := hplot.New()
	plain := text.Plain{Fonts: hplot.DefaultStyle.Fonts.Cache}
	p.TextHandler = plain
	for _, style := range []*text.Style{
		&p.Title.TextStyle, &p.Legend.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label,
	} {
		style.Handler = plain
		style.Font.Size = 11
	}
	p.Legend.TextStyle.Font.Size = 10
	p.Legend.Top = true
	p.Legend.XOffs = -4
	p.Legend.Padding = 4
	p.Title.Text = shortened(title)
	p.Title.Padding = 8
	p.X.Label.Text = shortened(x)
	p.Y.Label.Text = y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.Padding = 4
		axis.Padding = 0
	}
	return p
}

// shortened makes a text fit across a panel.
func shortened(s string) string {
	const most = 72
	if runes := []rune(spelling.Escape(s)); len(runes) > most {
		return string(runes[:most/2-2]) + "..." + string(runes[len(runes)-most/2+1:])
	}
	return spelling.Escape(s)
}

// grid is plots in rows of some length.
type grid struct {
	plots []*hplot.Plot
	draw.Tiles
}

func (g grid) Draw(c draw.Canvas) {
	for i, p := range g.plots {
		p.Draw(g.At(c, i%g.Cols, i/g.Cols))
	}
}

// render draws plots in a grid that is about square, each of the given height.
func render(plots []*hplot.Plot, height vg.Length, format Format) (_ []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("hplot failed: %v", cause)
		}
	}()
	const width, gap, dotsPerInch = 460, 14, 144
	columns := int(math.Ceil(math.Sqrt(float64(len(plots)))))
	g := grid{plots, draw.Tiles{
		Cols: columns, Rows: (len(plots) + columns - 1) / columns,
		PadTop: gap, PadBottom: gap, PadLeft: gap, PadRight: gap, PadX: 2 * gap, PadY: 2 * gap,
	}}
	canvas, err := hplot.WriterTo(hplot.Figure(g, hplot.WithDPI(dotsPerInch)), width*vg.Length(g.Cols), height*vg.Length(g.Rows), string(format))
	if err != nil {
		return nil, err
	}
	var image bytes.Buffer
	_, err = canvas.WriteTo(&image)
	return image.Bytes(), err
}

// swatch is a line in a legend.
type swatch struct{ draw.LineStyle }

func (s swatch) Thumbnail(c *draw.Canvas) {
	c.StrokeLine2(s.LineStyle, c.Min.X, c.Center().Y, c.Max.X, c.Center().Y)
}
