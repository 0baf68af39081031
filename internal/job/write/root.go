package write

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/ranks"
	rootwrite "example.org/root2h5/internal/root/write"
	"example.org/root2h5/internal/root/zip"
	"example.org/root2h5/internal/store/output"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
)

// ROOTOptions are for the store "root". convert.TTreeOptions describes the fields.
type ROOTOptions struct {
	Compression string
	Flat        bool
}

type rootStore struct{}

func (rootStore) Extension() string { return ".root" }

func (rootStore) holdsSideTrees() bool { return false }

func (rootStore) check(o Options) error {
	switch {
	case o.Layout != layout.Columns || len(o.Compounds) > 0 || o.Chunk != 0 || o.Serializer != "" || o.AtRoot:
		return errors.New("a ROOT file cannot have Options.Layout, Options.Compounds, Options.Serializer, Options.Chunk or Options.AtRoot, which are for HDF5")
	case len(o.Lossy) > 0:
		return errors.New("a ROOT file cannot have Options.Lossy: it has no record in which to say what was lost")
	case o.Append || o.Resume || o.HasRanks():
		return errors.New("a ROOT file is written in one go by one rank, so it cannot have Options.Append, Options.Resume or ranks")
	}
	_, err := o.rootCompression()
	return err
}

func (o Options) rootCompression() (setting zip.Setting, err error) {
	text := o.ROOT.Compression
	if text == "" && o.Compression.Codec != "" {
		text = o.Compression.String()
	}
	err = setting.UnmarshalText([]byte(cmp.Or(text, zip.DefaultSetting.String())))
	return setting, err
}

func (rootStore) claim(_ context.Context, _ ranks.Team, name string, o Options) (output.Output, error) {
	compression, err := o.rootCompression()
	if err != nil {
		return nil, err
	}
	file, err := wholefile.Create(name, o.Force, forceOption)
	if err != nil {
		return nil, err
	}
	options := rootwrite.Options{Name: filepath.Base(name), Compression: compression, Threads: o.ThreadCount(), Flat: o.ROOT.Flat}
	return &rootOutput{file: file, options: options}, nil
}

// datasetOutput is an output that has to see the whole dataset before it begins, and that may not hold all of it.
type datasetOutput interface {
	// prepare comes before each Begin.
	prepare(d *dataset.Dataset)
	// finish comes after the writer is closed. It takes what the output lacks out of the dataset.
	finish() *rootwrite.Report
}

// rootOutput is the [output.Output] of a ROOT file. It needs no lock: it is never added to, and takes its name in one step.
type rootOutput struct {
	file    *wholefile.File
	options rootwrite.Options
	dataset *dataset.Dataset
	writer  *rootwrite.File
}

func (o *rootOutput) prepare(d *dataset.Dataset) { o.dataset = d }

func (o *rootOutput) Begin(context.Context, output.Plan) (events.StoreWriter, error) {
	if err := o.file.Temporary.Truncate(0); err != nil {
		return nil, err
	}
	o.options.Trees = job.Map(o.dataset.Trees, func(t *dataset.Tree) rootwrite.TreeSize {
		size := rootwrite.TreeSize{Path: t.Schema().Path, Entries: t.Schema().Entries}
		for _, step := range t.Steps() {
			size.Bytes += step.Bytes
		}
		return size
	})
	o.writer = rootwrite.New(o.file, o.options)
	return o.writer, o.dataset.EachStreamerList(o.writer.AddStreamers)
}

func (o *rootOutput) finish() *rootwrite.Report {
	for _, r := range o.writer.LeftOut {
		o.dataset.LeaveOutObject(o.dataset.ObjectAt(r.Path), input.SkippedKey{Path: input.JoinPath(r.Path), Class: r.Class, Reason: r.Reason})
	}
	return &o.writer.Report
}

func (o *rootOutput) Written(context.Context) (output.Content, error) {
	size, err := o.file.Size()
	return output.Content{Reader: o.file, Size: size}, err
}

func (o *rootOutput) Commit(ctx context.Context) error {
	if err := cmp.Or(o.file.Sync(), ctx.Err()); err != nil {
		return err
	}
	return o.file.Commit()
}

func (o *rootOutput) Release(bool) { o.file.Discard() }

func (o *rootOutput) Unfinished() string { return "" }

func (o *rootOutput) CanCheckpoint() bool { return false }

func (o *rootOutput) Continue(context.Context) (events.StoreWriter, error) {
	return nil, errors.ErrUnsupported
}
