package layout

import (
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// OpenTree is the datasets of a tree that is being written, for a caller who brings their rows or chunks itself.
// Different datasets may be filled concurrently.
type OpenTree struct {
	// Options are those that the tree has, which in a reopened file may not be those that were asked for.
	Options Options

	file  *Writer
	index int // in the catalog
	home  directory
	// before is the tree's entry in the catalog, without the rows that it is now getting.
	before treeEntry
	plan   *plan
	// datasets has the plan's arrays, and after them any with the checksums of their rows.
	datasets       []datasetWriter
	wantsRootLinks bool
	closed         bool
}

// OpenTree starts or continues a tree as [Writer.AddTree] does, which is an OpenTree fed by an [Encoder].
func (w *Writer) OpenTree(tree *schema.Tree) (*OpenTree, error) {
	if w.err != nil {
		return nil, w.err
	}
	ledger, err := columnar.NewLedger(tree)
	if err != nil {
		return nil, err
	}
	// The file is not completed without the events that were refused.
	w.err = w.added.Add(tree.Path)
	if w.err != nil {
		return nil, w.err
	}
	t := &OpenTree{Options: w.options, file: w, wantsRootLinks: w.wantsRootLinks(tree.Path)}
	w.err = t.open(ledger.Tree)
	if w.err != nil {
		return nil, w.err
	}
	w.err = columnar.ErrTreeOpen
	return t, nil
}

// open continues the tree if the file has it, and otherwise creates it.
func (t *OpenTree) open(tree *schema.Tree) error {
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

func (t *OpenTree) create(tree *schema.Tree) (err error) {
	if slices.ContainsFunc(t.file.trees, func(e treeEntry) bool { return e.Lumi != nil }) {
		t.Options.EventTree = nil
	}
	t.plan, err = t.Options.plan(tree)
	if err != nil {
		return err
	}
	t.index = len(t.file.trees)
	t.Options.ChunkBytes = t.Options.chunkBytes(len(t.plan.arrays))
	t.home.path, err = t.file.place(tree.Path, t.home.create)
	if err != nil {
		return err
	}
	t.before = treeEntry{
		Group: t.home.path, Schema: tree, ChunkBytes: t.Options.ChunkBytes, Datasets: make([]datasetEntry, len(t.plan.arrays)),
	}
	if t.plan.ids != nil {
		t.before.Lumi = new(Lumi)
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

func (t *OpenTree) prepareDatasets() {
	specs := t.Options.datasetSpecs(t.plan)
	t.datasets = make([]datasetWriter, len(specs))
	for i, spec := range specs {
		t.datasets[i].prepare(spec, i < len(t.plan.arrays) && !isSerialized(t.plan.arrays[i]))
	}
}

// eachRowChecksums visits the datasets that follow the plan's arrays.
func (t *OpenTree) eachRowChecksums(visit func(d *datasetWriter, name string) error) error {
	sums := t.datasets[len(t.plan.arrays):]
	for i, a := range t.plan.serialized {
		if err := visit(&sums[i], rowChecksumsName(t.index, a)); err != nil {
			return err
		}
	}
	return nil
}

// fill gives a group the attributes and children of o.
func (t *OpenTree) fill(group *hdf5io.GroupWriter, o *object) error {
	for i := range o.children {
		if err := t.createChild(group, &o.children[i]); err != nil {
			return err
		}
	}
	return setAttrs(group, o.attrs)
}

func (t *OpenTree) createChild(parent *hdf5io.GroupWriter, o *object) error {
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

// Dataset returns the writer of a dataset, numbered as for [NewEncoder]. The tree finishes it.
func (t *OpenTree) Dataset(i int) *hdf5io.DatasetWriter { return t.datasets[i].DatasetWriter }

// Adopt is [hdf5io.DatasetWriter.Adopt] for a dataset, with the CRC-32C of the rows of each chunk.
func (t *OpenTree) Adopt(dataset int, rows int64, chunks []hdf5io.Chunk, checksums []uint32) error {
	if len(checksums) != len(chunks) {
		return fmt.Errorf("%d checksums for %d chunks", len(checksums), len(chunks))
	}
	return t.datasets[dataset].adopt(rows, chunks, checksums)
}

// Claim is [hdf5io.Writer.Claim] for the tree's file.
func (t *OpenTree) Claim(size int64) (address int64) { return t.file.file.Claim(size) }

// Tally returns what the tree had when it was opened.
func (t *OpenTree) Tally() Tally {
	tally := Tally{Entries: t.before.Schema.Entries, Items: make([]int64, len(t.datasets))}
	for _, p := range t.before.Schema.Products {
		tally.Products = append(tally.Products, p.Entries)
	}
	for i, d := range t.before.Datasets {
		tally.Items[i] = d.Items + d.Bytes
	}
	if t.before.Lumi != nil {
		tally.Lumi = *t.before.Lumi
	}
	if ids := t.plan.ids; ids != nil && t.Options.EventIDs != nil && tally.Items[ids.Index] > 0 {
		// The earlier events were numbered by counting. Ranks must not add that count to the numbers that are given.
		tally.Items[ids.Index] = 0
		tally.Lumi.MadeUp = true
	}
	return tally
}

// Close writes the partial chunks, once every write has returned, and adds to the tree's counts.
func (t *OpenTree) Close(added Tally) error {
	if t.closed {
		return errors.New("the tree is closed")
	}
	total := t.Tally()
	total.Add(added)
	t.closed = true
	t.file.err = t.finish(total)
	return t.file.err
}

func (t *OpenTree) finish(total Tally) error {
	if err := parallel.Each(t.Options.threads(), len(t.datasets), func(i int) error { return t.Options.Finish(t.Dataset(i)) }); err != nil {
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
	if !t.Options.Layout.traits().onlyRowChecksums {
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
func (t *OpenTree) writeBlockChecksums(entries []datasetEntry) error {
	name := blockChecksumsName(t.index)
	if err := vacate(t.file.sums, name); err != nil {
		return err
	}
	all, err := t.file.sums.CreateDataset(name, t.Options.checksumsSpec())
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
