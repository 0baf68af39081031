package dataset

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/schema"
)

// Dataset is all the inputs of a job, seen as one file.
type Dataset struct {
	*Loader
	Trees []*Tree
	// Objects is known only to rank 0.
	Objects []*Object
	// Runs are those that have been added, after any that an existing output records.
	Runs []*record.Run
	// Streamers holds the distinct streamer infos of the sources, by name.
	Streamers map[string][]byte
	// Additions has the option behind each product that no input has, and that must therefore never be filled.
	Additions map[string]string
	// Attributes are the attributes of the whole file on which all inputs agree. hasAttributes says that an input has been seen.
	Attributes    schema.Attributes
	hasAttributes bool

	// existing is the output that is being appended to or checked, if there is one.
	existing *input.File
	// treeAt and objectAt have the trees and objects by input.PathKey.
	treeAt   map[string]*Tree
	objectAt map[string]*Object
	// residentBytes is the memory that the sums of the objects take.
	residentBytes int64
	// sources are the inputs whose objects count, on rank 0. withEvents are all inputs with events, earlier ones too.
	sources, withEvents []*record.Source
	admitted            admitted
}

// New returns a dataset without inputs.
func (l *Loader) New() *Dataset {
	return &Dataset{
		Loader: l, Streamers: map[string][]byte{}, Additions: map[string]string{},
		treeAt: map[string]*Tree{}, objectAt: map[string]*Object{}, admitted: newAdmitted(),
	}
}

// Describe returns the dataset of some inputs, by path or URL, and reads no more of them than a look at their first
// entries. Its types may yet turn out too narrow. It must be closed.
func Describe(ctx context.Context, inputs []string, reading record.Reading, options Options) (*Dataset, error) {
	return open(ctx, inputs, reading, options, record.CheckFirstEntries, func(*Dataset) error { return nil })
}

// Open returns the dataset of some inputs, with final types. That takes a reading of all its rows, but for products that
// are plain numbers. It must be closed.
func Open(ctx context.Context, inputs []string, reading record.Reading, options Options) (*Dataset, error) {
	return open(ctx, inputs, reading, options, record.CheckFirstEntries, func(d *Dataset) error {
		return d.TryTypes(ctx, func(p schema.Product) bool { return !p.Type.Kind.IsNumber() })
	})
}

// Use hands the dataset of some inputs to work, and closes it. If work meets data that does not fit its type, it is
// called again, with wider types, so it must be safe to repeat. That saves the first reading that [Open] takes.
func Use(ctx context.Context, inputs []string, reading record.Reading, options Options, work func(*Dataset) error) error {
	d, err := open(ctx, inputs, reading, options, record.CheckFirstEntries, func(d *Dataset) error {
		err := work(d)
		return cmp.Or(ctx.Err(), d.CheckInputs(), err)
	})
	if err == nil {
		d.Close()
	}
	return err
}

func open(
	ctx context.Context, inputs []string, reading record.Reading, options Options, level record.Scrutiny, try func(*Dataset) error,
) (*Dataset, error) {
	if err := cmp.Or(reading.Check(), job.Mark(job.ErrBadOption, reading.Shaping.CheckInputs(len(inputs))), CheckDistinct(inputs)); err != nil {
		return nil, err
	}
	l := NewLoader(ctx, options)
	run := record.NewRun(inputs, reading)
	run.Scrutiny = level
	var d *Dataset
	err := l.Retry(run, func() error {
		d = l.New()
		if err := d.Add(ctx, run); err != nil {
			return err
		}
		return l.Agree(ctx, run, 0, try(d))
	})
	if err != nil {
		l.Close()
		return nil, err
	}
	return d, nil
}

// TryTypes reads the products whose type is uncertain, and fails if some data does not fit.
func (d *Dataset) TryTypes(ctx context.Context, isUncertain func(schema.Product) bool) error {
	for _, t := range d.Trees {
		uncertain := slices.DeleteFunc(events.AllProducts(t), func(i int) bool { return !isUncertain(t.schema.Products[i]) })
		if err := t.tryTypes(ctx, uncertain); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) tryTypes(ctx context.Context, uncertain []int) error {
	for _, step := range t.WholeParts() {
		if len(uncertain) == 0 || step.Part.Source.Store != "" { // a conversion says exactly what it holds
			continue
		}
		err := t.Read(ctx, step, func(rows events.Source) error {
			return batch.Scan(ctx, t.loader.Pipeline(), func([]*events.Batch) error { return nil }, events.Select(rows, uncertain, events.All))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// EventTree returns the path of the first tree of events, if there is one.
func (d *Dataset) EventTree() []string {
	if i := slices.IndexFunc(d.Trees, (*Tree).HasEvents); i >= 0 {
		return d.Trees[i].schema.Path
	}
	return nil
}

// treeFor returns the tree that a source's tree at a path goes into, which it adds if it is new.
// The first release's library could write two trees at one path, and those stay apart.
func (d *Dataset) treeFor(s *record.Source, path []string) *Tree {
	if t := d.treeAt[input.PathKey(path)]; t != nil && t.Parts[len(t.Parts)-1].Source != s {
		return t
	}
	return d.addTree(path)
}

func (d *Dataset) addTree(path []string) *Tree {
	t := &Tree{loader: d.Loader, schema: schema.Tree{Path: path}, widened: map[string]bool{}}
	d.Trees = append(d.Trees, t)
	d.treeAt[input.PathKey(path)] = t
	return t
}

func (d *Dataset) addRun(run *record.Run) {
	d.Runs = append(d.Runs, run)
	maps.Copy(d.Additions, run.Shaping.Additions())
}

// Record notes in the sources which rows came from where, and returns what else there is to record of each tree.
func (d *Dataset) Record() []record.Tree {
	for _, s := range record.SourcesOf(d.Runs) {
		if s.Location != "" {
			s.Trees = nil // they may be those of another split
		}
	}
	for _, t := range d.Trees {
		for _, p := range t.Parts {
			if p.Source != nil {
				p.record(t.Path())
			}
		}
	}
	return job.Map(d.Trees, func(t *Tree) record.Tree {
		return record.Tree{
			Path: t.Path(), Provisional: t.Provisional, Absent: t.Absent(), Dropped: t.Dropped(),
			Unselected: job.Union(t.before.Unselected, t.LeftOut.Unselected, t.inheritedGaps),
		}
	})
}
