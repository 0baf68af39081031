// Package plot ends datasets in histograms.
//
// [Plot] finds each quantity in each dataset, reads the values once to choose bins if it has to, and once more to count
// them. Package histogram does the binning, and package figure the drawing.
package plot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/internal/tool/figure"
	"example.org/root2h5/internal/tool/histogram"
)

// Options say what to count, and how to draw it.
type Options struct {
	record.Reading
	job.Resources
	// Weight, if not empty, is an expression for the weight of each event, or of each item of a list.
	Weight string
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

// Sample is some inputs that are counted together.
type Sample struct {
	// Name is what the user called them: a file, a directory or a glob.
	Name   string
	Inputs []string
}

// Plot draws a panel for each quantity, with a histogram for each sample. A quantity is a product, a glob of them, an
// expression as docs/cuts.md describes, or the path of a stored histogram.
func Plot(ctx context.Context, w io.Writer, samples []Sample, quantities []string, o Options) error {
	const binsInText, binsInPicture = 24, 80
	if len(samples) == 0 || len(quantities) == 0 || o.Bins < 0 {
		return errors.New("a plot needs a file, a quantity and a bin")
	}
	p := &plotter{Options: o, samples: samples, quantities: quantities}
	defer p.close()
	if o.Output == "" {
		if err := p.count(ctx, binsInText); err != nil {
			return err
		}
		return figure.Text(w, p.panels, o.Log, o.Columns)
	}
	var inputs []string
	for _, sample := range samples {
		inputs = append(inputs, sample.Inputs...)
	}
	return WritePicture(ctx, o.Output, inputs, o.Force, func(format figure.Format) ([]byte, error) {
		if err := p.count(ctx, binsInPicture); err != nil {
			return nil, err
		}
		return figure.Image(p.panels, o.Log, format)
	})
}

// WritePicture makes sure of the output before the work of drawing.
func WritePicture(ctx context.Context, name string, inputs []string, force bool, draw func(figure.Format) ([]byte, error)) error {
	format, err := figure.FormatOf(name)
	if err != nil {
		return err
	}
	return job.WriteFile(ctx, name, inputs, force, func(file *wholefile.File) error {
		image, err := draw(format)
		if err != nil {
			return err
		}
		_, err = file.WriteAt(image, 0)
		return err
	})
}

type plotter struct {
	Options
	samples    []Sample
	quantities []string
	panels     []figure.Panel
	// surveys has one for each panel.
	surveys []histogram.Survey
	scans   []*scan
}

// series is one quantity of one sample.
type series struct {
	*histogram.Histogram
	quantity string
	panel    int
}

func (p *plotter) close() {
	for _, s := range p.scans {
		s.close()
	}
}

// count fills the panels, in two passes if the values have to be seen before they can be binned.
func (p *plotter) count(ctx context.Context, usualBins int) error {
	binning := histogram.Binning{Bins: p.Bins}
	if p.Range != nil {
		binning.Range = &histogram.Range{Low: p.Range[0], High: p.Range[1]}
	}
	for _, sample := range p.samples {
		if err := p.addSample(ctx, sample); err != nil {
			return err
		}
	}
	if binning.NeedsSurvey() {
		if err := p.pass(ctx, func(s *series, values, _ []float64) { p.surveys[s.panel].Add(values) }); err != nil {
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
	return p.pass(ctx, func(s *series, values, weights []float64) { s.FillWeighted(values, weights) })
}

func (p *plotter) pass(ctx context.Context, visit visitor) error {
	for _, s := range p.scans {
		if err := s.run(ctx, visit); err != nil {
			return cmp.Or(ctx.Err(), err)
		}
	}
	return nil
}

// addSample gives the panels the histograms of a sample, and prepares the scans that will fill them.
// The first sample decides what the globs stand for.
func (p *plotter) addSample(ctx context.Context, sample Sample) error {
	contents, err := describe(ctx, sample, p.Options)
	if err != nil {
		return err
	}
	defer contents.Close()
	if p.panels == nil {
		if err := p.makePanels(contents.expand(p.quantities)); err != nil {
			return err
		}
	}
	for i, quantity := range p.quantities {
		s := &series{Histogram: new(histogram.Histogram), quantity: quantity, panel: min(i, len(p.panels)-1)}
		if err := p.locate(ctx, s, contents); err != nil {
			return wholefile.About(contents.name, err)
		}
		s.Label = p.label(sample, quantity)
		p.panels[s.panel].Histograms = append(p.panels[s.panel].Histograms, s.Histogram)
	}
	for _, s := range contents.scans {
		p.scans = append(p.scans, s)
		if err := s.open(ctx, sample, p.Options); err != nil {
			return err
		}
	}
	return nil
}

// label names whatever tells a series from the others in its panel.
func (p *plotter) label(sample Sample, quantity string) string {
	var words []string
	if len(p.samples) > 1 {
		name := remote.Redact(sample.Name)
		// The directory is left out if the rest tells all the samples apart.
		if len(job.Union(job.Map(p.samples, func(s Sample) string { return path.Base(s.Name) }))) == len(p.samples) {
			name = path.Base(name)
		}
		words = append(words, name)
	}
	if len(p.panels) < len(p.quantities) {
		words = append(words, quantity)
	}
	return strings.Join(words, ", ")
}

func (p *plotter) makePanels(quantities []string) error {
	const mostQuantities = 64
	if len(quantities) > mostQuantities {
		return fmt.Errorf("a plot has at most %d quantities, and these are %d", mostQuantities, len(quantities))
	}
	p.quantities = quantities
	names := quantities
	if p.Overlay {
		names = []string{strings.Join(names, ", ")}
	}
	for _, name := range names {
		p.panels = append(p.panels, figure.Panel{Title: p.Shaping.CutText(), Quantity: name})
	}
	p.surveys = make([]histogram.Survey, len(names))
	return nil
}

// locate gives a series its stored histogram, or else adds it to the scan of its tree.
func (p *plotter) locate(ctx context.Context, s *series, c *contents) error {
	stored, err := c.readObject(ctx, s.quantity)
	if err != nil {
		return err
	}
	if stored == nil {
		return c.addToScan(s)
	}
	if p.Shaping.HasSteps() || p.Weight != "" || p.Bins != 0 || p.Range != nil {
		return fmt.Errorf("%s is stored in its bins, so Options.Cut, Options.Weight, Options.Bins and Options.Range cannot apply", s.quantity)
	}
	var axis string
	s.Histogram, axis, err = histogram.Stored(stored)
	if err != nil {
		return fmt.Errorf("%s: %w", s.quantity, err)
	}
	if !p.Overlay {
		p.panels[s.panel].Title = stored.Title
		p.panels[s.panel].Quantity = cmp.Or(axis, s.quantity)
	}
	return nil
}
