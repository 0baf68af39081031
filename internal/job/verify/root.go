package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/root/write"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

// isROOT reports whether a file starts as a ROOT file does.
func isROOT(s *input.Storage) bool {
	const signature = "root"
	head := make([]byte, len(signature))
	if s.Size >= int64(len(head)) { // a directory has no size yet
		_, _ = s.ReadAt(head, 0) // whatever cannot be read is not the signature
	}
	return string(head) == signature
}

// againstROOT compares some inputs, as they are, with a ROOT file. Such a file has no record of options to repeat.
func againstROOT(ctx context.Context, team ranks.Team, resources job.Resources, inputs []string, name string) (*Result, error) {
	output, err := input.Open(ctx, name, input.Options{})
	if errors.Is(err, rootio.ErrNotROOT) {
		return nil, errNotLast(name)
	}
	if err != nil {
		return nil, err
	}
	defer output.Close()
	loader := dataset.NewLoader(ctx, dataset.Options{Resources: resources, Team: team, OmitsSideTrees: true})
	defer loader.Close()
	run := record.NewRun(inputs, record.Reading{})
	run.Scrutiny = record.CheckFirstEntries
	var d *dataset.Dataset
	err = loader.Retry(run, func() error {
		d = loader.New()
		if err := addRuns(ctx, d, []*record.Run{run}, run.Scrutiny, output.Name); err != nil {
			return err
		}
		err := compareROOT(ctx, d, run, output.Storage)
		return cmp.Or(d.CheckInputs(), output.Explain(err))
	})
	if err != nil {
		return nil, err
	}
	return &Result{Dataset: d, Runs: d.Runs, Output: output.Name, OutputBytes: output.Size}, team.Wait(ctx)
}

// rootComparison compares a dataset with a ROOT file, which may hold its products in any way that an export does.
type rootComparison struct {
	comparison
	file *rootio.File
	keys []*rootio.Key
	// catalog has the classes of both sides.
	catalog *wire.Catalog
}

func compareROOT(ctx context.Context, d *dataset.Dataset, run *record.Run, output *input.Storage) (err error) {
	c := &rootComparison{comparison: comparison{in: d, outName: output.Name, run: run}}
	c.want = words{"the input", "the input"}
	if sources := record.SourcesOf(d.Runs); len(sources) == 1 {
		c.want = words{sources[0].Name, sources[0].Name}
	}
	c.got = words{output.Name, output.Name}
	if err := c.open(output); err != nil {
		return err
	}
	err = d.AgreeWithLeader(ctx, run, func() error {
		if err := c.openTrees(); err != nil {
			return err
		}
		return c.compareKeys(ctx)
	})
	if err == nil && !d.Team.IsLeader() {
		err = c.openTrees()
	}
	if err != nil {
		return err
	}
	return eachStep(ctx, d, run, c.outName, func(tree int, step dataset.Step, rows events.Source, options batch.Options) error {
		stored := rowsOf(c.trees[tree], step)
		m, err := write.NewMatch(c.catalog, rows, stored)
		if err != nil {
			return differ("%s: %w", c.outName, err)
		}
		first, err := c.firstMismatch(ctx, tree, m.Want, m.Got, options)
		if err != nil || first == nil {
			return err
		}
		first.product = m.Products[first.product]
		return report(d.Trees[tree], step, first)
	})
}

func (c *rootComparison) open(output *input.Storage) (err error) {
	c.file, err = rootio.Open(output, output.Size, output.Name, rootio.Options{})
	if err != nil {
		return err
	}
	c.keys = c.file.Contents()
	var streamers wire.StreamerList
	list, keyLen, err := c.file.StreamerInfos()
	if list != nil {
		err = streamers.AddRecord(list, keyLen)
	}
	err = cmp.Or(err, c.in.EachStreamerList(streamers.AddRecord))
	c.catalog = streamers.Catalog()
	return err
}

// openTrees opens the file's tree for each of the dataset's, and compares all but their values.
func (c *rootComparison) openTrees() error {
	keys := slices.DeleteFunc(slices.Clone(c.keys), func(k *rootio.Key) bool { return !c.file.IsTree(k) || rootio.IsSideTree(k.Path) })
	paths := job.Map(c.in.Trees, (*dataset.Tree).Path)
	stored := job.Map(keys, (*rootio.Key).String)
	if err := c.compareNames("the tree ", slices.Sorted(slices.Values(paths)), slices.Sorted(slices.Values(stored))); err != nil {
		return err
	}
	for i, key := range schema.Match(paths, stored, func(path string) string { return path }) {
		tree, err := c.file.Tree(keys[key])
		if err != nil {
			return err
		}
		if err := c.matchProducts(c.in.Trees[i], tree); err != nil {
			return err
		}
		c.trees = append(c.trees, tree)
	}
	return nil
}

func (c *rootComparison) matchProducts(t *dataset.Tree, stored events.Source) error {
	want := t.Schema().Entries
	got := stored.Schema().Entries
	if want != got {
		return differ("%s: %s has %d entries, %s has %d", t.Path(), c.want.short, want, c.got.short, got)
	}
	m, err := write.NewMatch(c.catalog, t, stored)
	switch {
	case err != nil && c.run.Scrutiny < record.CheckAllEntries:
		return dataset.LookCloser(differ("%s: %w", c.outName, err)) // the data may yet show that the types are the same
	case err != nil:
		return differ("%s: %w", c.outName, err)
	case len(m.Missing) > 0:
		return differ("the product %s/%s is missing from %s", t.Path(), m.Missing[0], c.got.long)
	case len(m.Extra) > 0:
		return differ("the product %s/%s is in %s, and not in %s", t.Path(), m.Extra[0], c.got.long, c.want.long)
	}
	return nil
}

// compareKeys compares the objects beside the trees. One that no export can hold may be missing, and is then named.
func (c *rootComparison) compareKeys(ctx context.Context) error {
	unmatched := map[string]*rootio.Key{}
	for _, k := range c.keys {
		if !c.file.IsTree(k) && c.file.IsObject(k) {
			unmatched[input.PathKey(k.Path)] = k
		}
	}
	for _, tree := range c.trees {
		for _, k := range rootio.AttachedObjects(tree) {
			unmatched[input.PathKey(k.Path)] = k
		}
	}
	var lacking []write.Remark
	err := c.in.EachObject(ctx, func(want *events.Object) error {
		k := unmatched[input.PathKey(want.Path)]
		delete(unmatched, input.PathKey(want.Path))
		if k != nil {
			return c.compareKey(want, k)
		}
		reason := write.WhyLeftOut(c.catalog, want, func(path []string) bool {
			return slices.ContainsFunc(c.keys, func(k *rootio.Key) bool { return slices.Equal(k.Path, path) })
		})
		if reason == "" {
			return differ("the object %s is missing from %s", input.JoinPath(want.Path), c.got.long)
		}
		lacking = append(lacking, write.Remark{Path: want.Path, Class: want.Class, Reason: reason})
		return nil
	})
	if err != nil {
		return err
	}
	for _, r := range lacking {
		c.in.LeaveOutObject(c.in.ObjectAt(r.Path), input.SkippedKey{Path: input.JoinPath(r.Path), Class: r.Class, Reason: r.Reason})
	}
	for _, k := range c.keys {
		if unmatched[input.PathKey(k.Path)] != k {
			continue
		}
		// What cannot be converted is not among the dataset's objects either.
		if _, err := c.file.Object(k); !errors.Is(err, errors.ErrUnsupported) {
			return differ("the object %s is in %s, and not in %s", k, c.got.long, c.want.long)
		}
	}
	return nil
}

func (c *rootComparison) compareKey(want *events.Object, k *rootio.Key) error {
	got, err := c.file.Object(k)
	if err != nil {
		return err
	}
	// An export may lack a histogram's fits, but any that it has must be right.
	wantFits := kept.Member(&want.Value, kept.Functions)
	gotFits := kept.Member(&got.Value, kept.Functions)
	if gotFits != nil && (wantFits == nil || !wantFits.Type.Equal(gotFits.Type) || !wantFits.Equal(gotFits)) {
		return differ("%s: its fits differ", k)
	}
	return c.compareObjectValues(write.Comparable(want), write.Comparable(got))
}
