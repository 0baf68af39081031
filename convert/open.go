package convert

import (
	"context"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
)

// ReadOptions say what [Open] makes of its inputs. The fields are as in [Options]. The zero value takes all of the event tree.
type ReadOptions struct {
	Selection
	Shaping
	Missing      Missing
	SkipBadFiles bool
}

// Tree is one tree of some inputs, as an [events.Source] for root2h5.Events and its kin. It is safe for concurrent use.
//
// It is also an [events.Settler]: the type of a product can grow when a later entry shows a new class.
// Package root2h5 deals with that by itself; before other uses, such as batch.Copy, call batch.Settle.
type Tree struct {
	*events.Guard
	lazy *dataset.Lazy
}

// Open opens the event tree of some inputs as one table, with the events that [Convert] would store. An input is a ROOT file
// or an HDF5 file of ours, by path or URL. Options.Trees chooses another tree.
//
// Open reads the description of each input, and whatever a cut needs. After that, only the products that are asked for
// are read. The context governs all reading, until Close.
func Open(ctx context.Context, inputs []string, options ReadOptions) (*Tree, error) {
	switch {
	case len(inputs) == 0:
		return nil, job.Errorf(job.ErrBadOption, "there is no input")
	case len(options.Split) > 0 || options.Shuffle != nil:
		return nil, job.Errorf(job.ErrBadOption, "Options.Split and Options.Shuffle need an output, so Open cannot have them")
	}
	reading := Options{Selection: options.Selection, Shaping: options.Shaping, Missing: options.Missing}.forWriting().Reading
	lazy, err := dataset.OpenLazy(ctx, inputs, reading, dataset.Options{SkipBadFiles: options.SkipBadFiles, OnlyEvents: len(options.Trees) == 0})
	if err != nil {
		return nil, err
	}
	return &Tree{events.NewGuard(lazy, lazy), lazy}, nil
}

// Close closes the inputs, once all reading has ended. It fails if an input has changed since it was opened.
func (t *Tree) Close() error { return t.lazy.Close() }
