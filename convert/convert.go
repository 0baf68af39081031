package convert

import (
	"context"
	"errors"

	"example.org/root2h5/batch"
	"example.org/root2h5/connector"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/wholefile"
)

// Convert writes a ROOT file, given by path or URL, as an HDF5 file or an npy directory.
// The output appears whole or not at all.
func Convert(ctx context.Context, input, output string, options Options) (*Summary, error) {
	if err := options.checkStore(); err != nil {
		return nil, err
	}
	in, err := openROOT(ctx, input, options.Recover)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	out, err := createOutput(output, input, options)
	if err != nil {
		return nil, err
	}
	defer out.Discard()
	c, err := options.prepare(ctx, in, options.Resources)
	if err != nil {
		return nil, err
	}
	trace := new(connector.Trace)
	err = untilSettled(ctx, c.trees, options.Resources, func() error {
		w, err := out.start()
		if err != nil {
			return err
		}
		return write(ctx, trace, w, in, c, options)
	})
	if cause, ok := errors.AsType[wholefile.WriteError](err); ok {
		err = cause.Unwrap()
	}
	if err != nil {
		return nil, err
	}
	written, err := out.written()
	if err != nil {
		return nil, err
	}
	if options.Verify {
		if err := compareFiles(ctx, c, written, options.Resources); err != nil {
			return nil, err
		}
	}
	summary := c.summarize(in, written)
	summary.Stages = trace.Stages()
	return summary, out.Commit()
}

// prepare chooses the part of a ROOT file that a job is about to read whole.
func (s Selection) prepare(ctx context.Context, in *input, r Resources) (*chosen, error) {
	c, err := s.choose(in)
	if err != nil {
		return nil, err
	}
	for _, t := range c.trees {
		in.prefetch(t.source())
	}
	return c, settleSmall(ctx, c.trees, r)
}

func (c *chosen) summarize(in *input, out *storage) *Summary {
	s := c.summary()
	s.Input, s.InputBytes, s.Recovered = in.name, in.size, in.root.Recovered
	s.Output, s.OutputBytes = out.name, out.size
	return s
}

func write(ctx context.Context, trace *connector.Trace, w events.StoreWriter, in *input, c *chosen, options Options) error {
	w = trace.Writer("write", w)
	progress := newMeter(options.Resources, c.trees)
	for _, t := range c.trees {
		source := trace.Source("read", t.source())
		sink, err := w.AddTree(source.Schema())
		if err != nil {
			return err
		}
		if err := batch.Copy(ctx, sink, source, progress.pipeline(t)); err != nil {
			return err
		}
		if err := sink.Close(source.Schema().Entries); err != nil {
			return err
		}
	}
	for _, object := range c.objects {
		if err := w.AddObject(object); err != nil {
			return err
		}
	}
	if err := writeRecord(w, in, c, options.Selection); err != nil {
		return err
	}
	return w.Close()
}
