package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"example.org/root2h5/internal/tool/figure"
	"example.org/root2h5/internal/tool/histogram"
)

// PlotOptions say what to count, and how to draw it.
type PlotOptions struct {
	Selection
	Resources
	// Cut keeps the events for which it is true.
	Cut string
	// Bins is their number, and Range their lowest and highest edge. Either may be left to the values.
	Bins  int
	Range *[2]float64
	Log   bool
	// Overlay puts all quantities in one panel.
	Overlay bool
	// Output is a .png, .svg or .pdf file. Without one, the plot is text that is so many Columns wide.
	Output  string
	Columns int
	// Force lets the output replace a file, though never an input.
	Force bool
}

// Plot draws a panel for each quantity, with a histogram for each file. A quantity is a product, a glob of them, an
// expression as docs/cuts.md describes, or the path of a stored histogram.
func Plot(ctx context.Context, w io.Writer, files, quantities []string, o PlotOptions) error {
	if len(files) == 0 || len(quantities) == 0 || o.Bins < 0 {
		return errors.New("a plot needs a file, a quantity and a bin")
	}
	p := &plotter{PlotOptions: o, files: files, quantities: quantities}
	if o.Output == "" {
		const usualBins = 24
		if err := p.count(ctx, usualBins); err != nil {
			return err
		}
		return figure.Text(w, p.panels, o.Log, o.Columns)
	}
	return writePicture(ctx, files, o.Output, o.Force, func(format figure.Format) ([]byte, error) {
		const usualBins = 80
		if err := p.count(ctx, usualBins); err != nil {
			return nil, err
		}
		return figure.Image(p.panels, o.Log, format)
	})
}

// writePicture makes sure of the output before the work of drawing.
func writePicture(ctx context.Context, inputs []string, output string, force bool, draw func(figure.Format) ([]byte, error)) error {
	format, err := figure.FormatOf(output)
	if err != nil {
		return err
	}
	file, err := createOutput(inputs, output, force)
	if err != nil {
		return err
	}
	defer file.Discard()
	image, err := draw(format)
	if err != nil {
		return err
	}
	if _, err := file.WriteAt(image, 0); err != nil {
		return err
	}
	return commitUnlessStopped(ctx, file)
}

type plotter struct {
	PlotOptions
	files, quantities []string
	panels            []figure.Panel
	// surveys has one for each panel.
	surveys []histogram.Survey
}

// series is one quantity of one file.
type series struct {
	*histogram.Histogram
	quantity string
	panel    int
	// tree is nil for a stored histogram.
	tree *tree
}

// count fills the panels, in two passes if the values have to be seen before they can be binned.
func (p *plotter) count(ctx context.Context, usualBins int) error {
	binning := histogram.Binning{Bins: p.Bins}
	if p.Range != nil {
		binning.Range = &histogram.Range{Low: p.Range[0], High: p.Range[1]}
	}
	var scans []*scan
	for i, name := range p.files {
		in, err := openEither(ctx, name, p.Recover)
		if err != nil {
			return err
		}
		defer in.Close()
		more, err := p.addFile(ctx, in, i == 0)
		if err != nil {
			return err
		}
		scans = append(scans, more...)
	}
	if binning.NeedsSurvey() {
		if err := p.pass(ctx, scans, func(s *series, values []float64) { p.surveys[s.panel].Add(values) }); err != nil {
			return err
		}
	}
	for i, panel := range p.panels {
		edges, err := binning.Edges(&p.surveys[i], usualBins)
		if err != nil {
			return fmt.Errorf("%s: %w", panel.Quantity, err)
		}
		for _, h := range panel.Histograms {
			if h.Edges == nil {
				h.SetEdges(edges)
			}
		}
	}
	return p.pass(ctx, scans, func(s *series, values []float64) { s.Fill(values) })
}

func (p *plotter) pass(ctx context.Context, scans []*scan, visit func(*series, []float64)) error {
	for _, s := range scans {
		if err := s.in.conclude(s.run(ctx, p.pipeline(), visit)); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return nil
}

// addFile gives the panels the histograms of a file, and returns the scans that will fill them.
// The first file decides what the globs stand for.
func (p *plotter) addFile(ctx context.Context, in *input, isFirst bool) (scans []*scan, err error) {
	c, err := p.choose(in)
	if err != nil {
		return nil, err
	}
	if isFirst {
		if err := p.makePanels(c); err != nil {
			return nil, err
		}
	}
	for i, quantity := range p.quantities {
		s := &series{Histogram: new(histogram.Histogram), quantity: quantity, panel: min(i, len(p.panels)-1)}
		if err := p.locate(ctx, s, in, c); err != nil {
			return nil, aboutFile(in.name, err)
		}
		var labels []string
		if len(p.files) > 1 {
			labels = append(labels, p.label(in))
		}
		if len(p.panels) < len(p.quantities) {
			labels = append(labels, quantity)
		}
		s.Label = strings.Join(labels, ", ")
		p.panels[s.panel].Histograms = append(p.panels[s.panel].Histograms, s.Histogram)
		if at := slices.IndexFunc(scans, func(other *scan) bool { return other.tree == s.tree }); at >= 0 {
			scans[at].series = append(scans[at].series, s)
		} else if s.tree != nil {
			scans = append(scans, &scan{in: in, tree: s.tree, series: []*series{s}})
		}
	}
	for _, s := range scans {
		if err := s.prepare(ctx, p.Cut, p.Resources); err != nil {
			return nil, err
		}
	}
	return scans, nil
}

// label returns a file's name, without its directory if that is enough to tell all the files apart.
func (p *plotter) label(in *input) string {
	if len(slices.Compact(slices.Sorted(slices.Values(mapped(p.files, path.Base))))) < len(p.files) {
		return in.name
	}
	return path.Base(in.name)
}

func (p *plotter) makePanels(c *chosen) error {
	const mostQuantities = 64
	p.quantities = c.expand(p.quantities)
	if len(p.quantities) > mostQuantities {
		return fmt.Errorf("a plot has at most %d quantities, and these are %d", mostQuantities, len(p.quantities))
	}
	names := p.quantities
	if p.Overlay {
		names = []string{strings.Join(names, ", ")}
	}
	for _, name := range names {
		p.panels = append(p.panels, figure.Panel{Title: p.Cut, Quantity: name})
	}
	p.surveys = make([]histogram.Survey, len(names))
	return nil
}

// locate finds the stored histogram of a series, or else its tree.
func (p *plotter) locate(ctx context.Context, s *series, in *input, c *chosen) (err error) {
	for _, o := range c.objects {
		if pathOf(o.Path) != s.quantity {
			continue
		}
		if p.Cut != "" || p.Bins != 0 || p.Range != nil {
			return fmt.Errorf("%s is stored in its bins, so --cut, --bins and --range cannot apply", s.quantity)
		}
		skipped, err := in.readObjects(ctx, []*object{o}, 1)
		if err != nil {
			return err
		}
		if o.Value == nil {
			return fmt.Errorf("%s: %s", s.quantity, skipped[0].Reason)
		}
		var axis string
		s.Histogram, axis, err = histogram.Stored(o.Value)
		if err != nil {
			return fmt.Errorf("%s: %w", s.quantity, err)
		}
		if panel := &p.panels[s.panel]; !p.Overlay {
			panel.Title = o.Value.Title
			panel.Quantity = cmp.Or(axis, s.quantity)
		}
		return nil
	}
	s.tree, err = c.treeOf(s.quantity)
	return err
}
