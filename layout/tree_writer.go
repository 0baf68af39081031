package layout

import (
	"errors"
	"fmt"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/store/eventid"
	"example.org/root2h5/internal/store/split"
	"example.org/root2h5/schema"
)

// treeWriter is the datasets of a tree that is being written. Different datasets may be filled concurrently.
type treeWriter struct {
	options Options
	file    *Writer
	index   int // in the catalog
	home    directory
	// before is the tree's entry in the catalog, without the rows that it is now getting.
	before treeEntry
	plan   *plan
	// datasets has the plan's arrays, and after them any with the checksums of their rows.
	datasets []datasetWriter
	// wantsRootLinks says that the products are to be linked in the root group, and are not yet.
	wantsRootLinks bool
	closed         bool
}

// open continues the tree if the file has it, and otherwise creates it.
func (t *treeWriter) open(tree *schema.Tree) error {
	start := t.create
	if index, ok := t.file.old.trees.take(tree.Path); ok {
		t.index = index
		start = t.resume
	}
	if err := start(tree); err != nil {
		return err
	}
	if err := t.setCallerAttrs(); err != nil {
		return err
	}
	if t.wantsRootLinks {
		return t.linkAtRoot()
	}
	return nil
}

func (t *treeWriter) create(tree *schema.Tree) (err error) {
	if t.file.hasLumi {
		t.options.EventTree = nil
	}
	t.plan, err = t.options.plan(tree)
	if err != nil {
		return err
	}
	t.index = len(t.file.trees)
	t.options.ChunkBytes = t.options.chunkBytes(len(t.plan.arrays))
	t.home.path, err = t.file.place(tree.Path, t.home.create)
	if err != nil {
		return err
	}
	t.before = treeEntry{
		Group: t.home.path, Schema: tree, ChunkBytes: t.options.ChunkBytes, Datasets: make([]datasetEntry, len(t.plan.arrays)),
	}
	if t.plan.ids != nil {
		t.file.hasLumi = true
		t.before.Lumi = new(eventid.Lumi)
		if err := t.file.file.Root().Link(lumiName, t.home.group); err != nil {
			return err
		}
	}
	t.file.trees = append(t.file.trees, t.before)
	t.prepareDatasets()
	if err := t.fill(t.home.group, &t.plan.group); err != nil {
		return err
	}
	if err := t.eachRowChecksums(func(d *datasetWriter, name string) error { return d.create(t.file.sums, name) }); err != nil {
		return err
	}
	return t.file.replaced.carryTree(tree.Path, t)
}

func (t *treeWriter) prepareDatasets() {
	specs := t.options.datasetSpecs(t.plan)
	t.datasets = make([]datasetWriter, len(specs))
	for i, spec := range specs {
		t.datasets[i].prepare(spec, i < len(t.plan.arrays) && !isSerialized(t.plan.arrays[i]))
	}
}

// eachRowChecksums visits the datasets that follow the plan's arrays.
func (t *treeWriter) eachRowChecksums(visit func(d *datasetWriter, name string) error) error {
	sums := t.datasets[len(t.plan.arrays):]
	for i, a := range t.plan.serialized {
		if err := visit(&sums[i], rowChecksumsName(t.index, a)); err != nil {
			return err
		}
	}
	return nil
}

// fill gives a group the attributes and children of o.
func (t *treeWriter) fill(group *hdf5io.GroupWriter, o *object) error {
	for i := range o.children {
		if err := t.createChild(group, &o.children[i]); err != nil {
			return err
		}
	}
	return setAttrs(group, o.attrs)
}

func (t *treeWriter) createChild(parent *hdf5io.GroupWriter, o *object) error {
	if o.array == nil {
		group, err := parent.CreateGroup(o.name)
		if err != nil {
			return err
		}
		return t.fill(group, o)
	}
	d := &t.datasets[o.array.Index]
	if d.DatasetWriter != nil {
		return parent.Link(o.name, d.DatasetWriter)
	}
	if err := d.create(parent, o.name); err != nil {
		return err
	}
	return setAttrs(d.DatasetWriter, o.attrs)
}

func setAttrs(target hdf5io.ObjectWriter, attrs []attribute) error {
	for _, a := range attrs {
		if err := target.SetAttr(a.name, a.value); err != nil {
			return err
		}
	}
	return nil
}

// Dataset returns the writer of a dataset, which the tree finishes.
func (t *treeWriter) Dataset(i int) *hdf5io.DatasetWriter { return t.datasets[i].DatasetWriter }

// Tally returns what the tree had when it was opened.
func (t *treeWriter) Tally() split.Tally {
	tally := split.Tally{Entries: t.before.Schema.Entries, Items: make([]int64, len(t.datasets))}
	for _, p := range t.before.Schema.Products {
		tally.Products = append(tally.Products, p.Entries)
	}
	for i, d := range t.before.Datasets {
		tally.Items[i] = d.Items + d.Bytes
	}
	if t.before.Lumi != nil {
		tally.Lumi = *t.before.Lumi
	}
	if ids := t.plan.ids; ids != nil && t.options.EventIDs != nil && tally.Items[ids.Index] > 0 {
		// The earlier events were numbered by counting. Ranks must not add that count to the numbers that are given.
		tally.Items[ids.Index] = 0
		tally.Lumi.MadeUp = true
	}
	return tally
}

// CloseWith writes the partial chunks, once every write has returned, and adds to the tree's counts.
func (t *treeWriter) CloseWith(added split.Tally) error {
	if t.closed {
		return errors.New("the tree is closed")
	}
	total := t.Tally()
	total.Add(added)
	t.closed = true
	err := t.finish(total)
	t.file.treeClosed(err)
	return err
}

func (t *treeWriter) finish(total split.Tally) error {
	finish := func(i int) error { return t.Finish(t.Dataset(i)) }
	if err := parallel.Each(t.options.threads(), len(t.datasets), finish); err != nil {
		return err
	}
	entry := &t.file.trees[t.index]
	entry.Schema.Entries = total.Entries
	for p, entries := range total.Products {
		entry.Schema.Products[p].Entries = entries
	}
	if err := entry.Schema.Validate(); err != nil {
		return fmt.Errorf("%s: %w", t.home.path, err)
	}
	for i, a := range t.plan.arrays {
		entry.Datasets[i] = t.datasets[i].entry(a.Path, total.Items[i])
	}
	if !t.options.Layout.traits().onlyRowChecksums {
		if err := t.writeBlockChecksums(entry.Datasets); err != nil {
			return err
		}
	}
	if err := t.recordBounds(entry); err != nil {
		return err
	}
	if entry.Lumi != nil {
		entry.Lumi = &total.Lumi
	}
	return setAttrs(t.home.group, entry.finalAttrs())
}

// writeBlockChecksums puts the checksums of all the datasets end to end, and notes in the entries where each begins.
func (t *treeWriter) writeBlockChecksums(entries []datasetEntry) error {
	name := blockChecksumsName(t.index)
	if err := vacate(t.file.sums, name); err != nil {
		return err
	}
	all, err := t.file.sums.CreateDataset(name, t.options.checksumsSpec())
	if err != nil {
		return err
	}
	for i := range entries {
		if sums := t.datasets[i].sums; len(sums) > 0 {
			entries[i].FirstChecksum = all.Extend(int64(len(sums) / checksumSize))
			if err := all.WriteAt(entries[i].FirstChecksum, sums); err != nil {
				return err
			}
		}
	}
	return all.Finish()
}
