package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// Compare compares a dataset with what has been written of it. The run is the one that the job may start over.
func Compare(ctx context.Context, d *dataset.Dataset, run *record.Run, written *input.Storage) error {
	if isROOT(written) {
		return compareROOT(ctx, d, run, written)
	}
	return compare(ctx, d, run, written, nil)
}

// compare trusts nothing that fails its checksum. But a checksum cannot say which value has changed, so when one fails,
// the values are compared again without.
func compare(ctx context.Context, d *dataset.Dataset, run *record.Run, output *input.Storage, declined map[string]input.SkippedKey) error {
	attempt := func(skipChecksums bool) error {
		stored, err := output.OpenConversion(skipChecksums)
		if err != nil {
			return err
		}
		defer stored.Close()
		c := &comparison{in: d, out: stored, trees: stored.Trees(), outName: output.Name, run: run, declined: declined, worst: map[productIndex]float64{}}
		c.chooseWords()
		return c.compareAll(ctx)
	}
	err := attempt(false)
	if errors.Is(err, layout.ErrChecksum) {
		return cmp.Or(attempt(true), err)
	}
	return err
}

type comparison struct {
	// bundles has, for each tree, the products that are read together since they share the work of a recipe.
	bundles [][][]int
	in      *dataset.Dataset
	out     *input.Conversion
	trees   []events.Source
	outName string
	run     *record.Run
	// declined has, by path, the keys that the output says that it lacks.
	declined map[string]input.SkippedKey
	// want and got are what messages call the inputs and the output.
	want, got words
	// reused is the tree of the output that is being compared with several inputs, and reusedTree its index.
	reused     *readerCache
	reusedTree int

	mu    sync.Mutex // guards worst
	worst map[productIndex]float64
}

// words are a short name for one side, as in "ROOT has 3", and a long one, as in "missing from the ROOT file".
type words struct{ short, long string }

func (c *comparison) chooseWords() {
	c.want = words{"ROOT", "the ROOT file"}
	c.got = words{c.out.Format, c.out.Noun}
	sources := record.SourcesOf(c.in.Runs)
	if !slices.ContainsFunc(sources, func(s *record.Source) bool { return s.Store != "" }) {
		return
	}
	c.want = words{"the input", "the input"}
	if len(sources) == 1 {
		c.want = words{sources[0].Name, sources[0].Name}
	}
	c.got = words{c.outName, c.outName}
}

func (c *comparison) compareAll(ctx context.Context) error {
	err := c.in.AgreeWithLeader(ctx, c.run, func() error {
		err := c.compareDescriptions()
		if err == nil {
			err = c.compareObjects(ctx)
		}
		return job.DifferentIfAltered(c.outName, err)
	})
	if err != nil {
		return err
	}
	for i, t := range c.in.Trees {
		t.Bounds = c.out.Bounds(i)
	}
	defer func() { c.reused.close() }()
	err = eachStep(ctx, c.in, c.run, c.outName, func(tree int, step dataset.Step, rows events.Source, options batch.Options) error {
		if !c.keepsChunksOpen(tree) {
			options.Memory += c.in.Eighths(2)
		}
		return c.compareValues(ctx, tree, step, rows, options)
	})
	if err != nil {
		return err
	}
	return c.poolErrors(ctx)
}

// compareDescriptions compares the trees, but for their values.
func (c *comparison) compareDescriptions() error {

	stored := job.Map(c.trees, func(t events.Source) string { return input.JoinPath(t.Schema().Path) })
	if err := cmp.Or(c.compareNames("the tree ", job.Map(c.in.Trees, (*dataset.Tree).Path), stored), c.out.Check()); err != nil {
		return err
	}
	for i, t := range c.in.Trees {
		if err := c.compareSchemas(t, c.trees[i].Schema()); err != nil {
			return err
		}
	}
	return nil
}

// compareNames reports the first name that only one side has, or that is out of place.
func (c *comparison) compareNames(prefix string, want, got []string) error {
	same := func(name string) string { return name }
	if i := slices.Index(schema.Match(want, got, same), -1); i >= 0 {
		return differ("%s%s is missing from %s", prefix, want[i], c.got.long)
	}
	if i := slices.Index(schema.Match(got, want, same), -1); i >= 0 {
		return differ("%s%s is in %s, and not in %s", prefix, got[i], c.got.long, c.want.long)
	}
	for i := range want {
		if want[i] != got[i] {
			return differ("%s%s stands where %s has %s", prefix, want[i], c.got.long, got[i])
		}
	}
	return nil
}

func (c *comparison) compareSchemas(t *dataset.Tree, got *schema.Tree) error {
	want := t.Schema()
	names := job.Map(got.Products, func(p schema.Product) string { return p.Name })
	if err := c.compareNames("the product "+t.Path()+"/", t.Names(), names); err != nil {
		return err
	}
	if want.Entries != got.Entries {
		return differ("%s: %s has %d entries, %s has %d", t.Path(), c.want.short, want.Entries, c.got.short, got.Entries)
	}
	for i, p := range want.Products {
		stored := got.Products[i]
		if p.Entries != stored.Entries {
			return differ("%s/%s: %s has %d entries, %s has %d", t.Path(), p.Name, c.want.short, p.Entries, c.got.short, stored.Entries)
		}
		if p.Type.Equal(stored.Type) {
			continue
		}
		err := differ("%s/%s: %s has the type %v, %s has %v", t.Path(), p.Name, c.want.short, p.Type, c.got.short, stored.Type)
		if c.run.Scrutiny < record.CheckAllEntries && (!p.Type.Kind.IsNumber() || !stored.Type.Kind.IsNumber()) {
			return dataset.LookCloser(err) // the data may yet show that the types are the same
		}
		return err
	}
	return nil
}

// compareObjects compares the objects beside the trees, a few at a time.
func (c *comparison) compareObjects(ctx context.Context) error {
	all := c.out.Objects()
	unmatched := map[string]events.StoredObject{}
	for _, stored := range all {
		unmatched[input.PathKey(stored.Path)] = stored
	}
	var absent [][]string
	err := c.in.EachObject(ctx, func(want *events.Object) error {
		stored, isStored := unmatched[input.PathKey(want.Path)]
		if !isStored {
			absent = append(absent, want.Path)
			return nil
		}
		delete(unmatched, input.PathKey(want.Path))
		return c.compareObject(want, stored)
	})
	if err != nil {
		return err
	}
	for _, path := range absent {
		// The version that wrote the output may have converted less, and said so.
		key, isDeclined := c.declined[input.JoinPath(path)]
		if !isDeclined {
			return differ("the object %s is missing from %s", input.JoinPath(path), c.got.long)
		}
		c.in.LeaveOutObject(c.in.ObjectAt(path), key)
	}
	for _, stored := range all {
		_, isUnmatched := unmatched[input.PathKey(stored.Path)]
		if o := c.in.ObjectAt(stored.Path); isUnmatched && (o == nil || !o.Written) {
			return differ("the object %s is in %s, and not in %s", input.JoinPath(stored.Path), c.got.long, c.want.long)
		}
	}
	return nil
}

func (c *comparison) compareObject(want *events.Object, stored events.StoredObject) error {
	got, err := stored.Read()
	if err != nil {
		return err
	}
	if c.in.Runs[0].FirstRevision {
		want = merge.AsStoredEarlier(want, got)
	}
	return c.compareObjectValues(want, got)
}

func (c *comparison) compareObjectValues(want, got *events.Object) error {
	path := input.JoinPath(want.Path)
	if want.Class != got.Class || !want.Value.Type.Equal(got.Value.Type) {
		return differ("%s: %s has a %s of %v, %s has a %s of %v", path, c.want.short, want.Class, want.Value.Type, c.got.short, got.Class, got.Value.Type)
	}
	if text, differs := c.describe(events.Cell{Column: &want.Value}, events.Cell{Column: &got.Value}); differs {
		return differ("%s%s", path, text)
	}
	return nil
}
