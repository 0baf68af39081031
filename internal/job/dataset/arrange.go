package dataset

import (
	"context"
	"encoding/binary"
	"slices"
	"sync/atomic"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/job/shuffle"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/schema"
)

// SourceFile is the product that gives, after a shuffle of several inputs, the index of each row's input.
const SourceFile = "source_file"

// Arrangement is the datasets that come of splitting or shuffling one. Their events are in scratch files until Close.
type Arrangement struct {
	// Outputs has a dataset for each split, or just one.
	Outputs []*Dataset
	splits  bool
	store   *shuffle.Store
	// friendPiles has a byte for each row of the first friend that is split. The others go where its rows go.
	friendPiles wholefile.Scratch
	friendRows  int64
}

// Arrange reads the events of a run once, and sorts them as it asks. It is for a team of one rank. Trees without events,
// and objects, are whole in every output. If the run neither splits nor shuffles, the one output is the dataset itself.
// The arrangement must be closed.
func (d *Dataset) Arrange(ctx context.Context, run *record.Run, scratchDir string) (*Arrangement, error) {
	a := &Arrangement{splits: len(run.Shaping.Split) > 0, friendPiles: wholefile.Scratch{Dir: scratchDir}, friendRows: -1}
	if !run.Arranges() {
		a.Outputs = []*Dataset{d}
		return a, nil
	}
	for range max(1, len(run.Shaping.Split)) {
		output := *d
		output.Trees = job.Map(d.Trees, func(t *Tree) *Tree { return t.clone() })
		a.Outputs = append(a.Outputs, &output)
	}
	a.store = shuffle.NewStore(shuffle.Options{Piles: len(a.Outputs), Seed: run.Shaping.Shuffle, Memory: d.Eighths(2), Dir: scratchDir})
	meter := d.NewMeter()
	// Event trees go first, for their friends to follow.
	for _, ofEvents := range []bool{true, false} {
		for i, t := range d.Trees {
			if t.HasEvents() != ofEvents || !a.takes(t) {
				continue
			}
			if err := a.arrangeTree(ctx, i, t, run, meter); err != nil {
				a.Close()
				return nil, err
			}
		}
	}
	return a, nil
}

// Close frees the scratch files.
func (a *Arrangement) Close() {
	if a.store != nil {
		a.store.Close()
	}
	a.friendPiles.Close()
}

func (t *Tree) clone() *Tree {
	clone := *t
	clone.schema.Products = slices.Clone(t.schema.Products)
	return &clone
}

func (t *Tree) isFriend() bool {
	return slices.ContainsFunc(t.Parts, func(p *Part) bool { return p.IsFriend })
}

// takes reports whether the rows of a tree are arranged. Those of a friend are as long as they match the events' rows.
func (a *Arrangement) takes(t *Tree) bool {
	isShaped := !a.splits || slices.Contains(t.Names(), recipe.SplitProduct)
	return t.HasEvents() && isShaped || a.follows(t)
}

func (a *Arrangement) follows(t *Tree) bool { return t.isFriend() && t.schema.Entries == a.friendRows }

// sorting is the pass that gives one tree to a sorter.
type sorting struct {
	*Arrangement
	tree   *Tree
	sorter *shuffle.Sorter
	// split is the index of the product that has each row's pile, or -1.
	split int
	// leads says that friends will follow these rows, and isFollower that they follow another's.
	leads, isFollower bool
	// addsFile says that the rows get the product SourceFile.
	addsFile bool
}

func (a *Arrangement) arrangeTree(ctx context.Context, index int, t *Tree, run *record.Run, meter *Meter) error {
	if err := checkEven(t.Parts[0], &t.schema); err != nil {
		return job.Mark(job.ErrConflict, err)
	}
	s := &sorting{
		Arrangement: a, tree: t, split: slices.Index(t.Names(), recipe.SplitProduct),
		isFollower: a.follows(t), leads: t.isFriend() && a.friendRows < 0,
		addsFile: a.store.Seed != nil && len(run.Sources) > 1 && t.HasEvents() && !slices.Contains(t.Names(), SourceFile),
	}
	if s.leads {
		a.friendRows = t.schema.Entries
	}
	stored := s.storedSchema()
	var err error
	s.sorter, err = a.store.NewSorter(stored)
	if err != nil {
		return err
	}
	rows := map[*Part][]atomic.Int64{}
	for _, step := range t.WholeParts() {
		rows[step.Part] = make([]atomic.Int64, len(a.Outputs))
		file := slices.Index(run.Sources, step.Part.Source)
		err := t.Read(ctx, step, func(source events.Source) error {
			return batch.Scan(ctx, meter.Pipeline(step), func(batches []*events.Batch) error {
				return s.add(batches[0], step.FirstRow(), file, rows[step.Part])
			}, asOneGroup(source))
		})
		if err != nil {
			return err
		}
	}
	for pile, output := range a.Outputs {
		blocks, err := s.sorter.Blocks(ctx, pile)
		if err != nil {
			return err
		}
		output.Trees[index].takeBlocks(stored, blocks, func(p *Part) int64 {
			if rows[p] == nil {
				return 0
			}
			return rows[p][pile].Load()
		})
	}
	return nil
}

func (s *sorting) storedSchema() *schema.Tree {
	stored := s.tree.clone().schema
	if s.split >= 0 {
		stored.Products = slices.Delete(stored.Products, s.split, s.split+1)
	}
	if s.addsFile {
		stored.Products = append(stored.Products, schema.Product{
			Name: SourceFile, Title: "the index of the row's source in the record", Type: schema.Of(schema.Int32), Entries: stored.Entries,
		})
	}
	return &stored
}

// add sorts one batch, which has all products, and counts its rows in each pile.
func (s *sorting) add(b *events.Batch, first int64, file int, counts []atomic.Int64) error {
	rows := events.Range{Start: first + b.Start, End: first + b.End}
	piles, err := s.pilesOf(b, rows)
	if err != nil {
		return err
	}
	own := make([]int64, len(counts))
	if piles == nil {
		own[0] = rows.Len()
	}
	for _, pile := range piles {
		if int8(pile) >= 0 {
			own[pile]++
		}
	}
	for pile, n := range own {
		counts[pile].Add(n)
	}
	columns := slices.Clone(b.Columns)
	if s.split >= 0 {
		columns = slices.Delete(columns, s.split, s.split+1)
	}
	if s.addsFile {
		value := binary.LittleEndian.AppendUint32(nil, uint32(file))
		columns = append(columns, events.Column{Data: slices.Repeat(value, int(rows.Len()))})
	}
	return s.sorter.Add(rows, columns, piles)
}

// pilesOf returns the pile of each row, or nil if there is no split.
func (s *sorting) pilesOf(b *events.Batch, rows events.Range) (piles []byte, err error) {
	switch {
	case !s.splits:
	case s.isFollower:
		piles = make([]byte, rows.Len())
		_, err = s.friendPiles.ReadAt(piles, rows.Start)
	case s.leads:
		piles = b.Columns[s.split].Data
		_, err = s.friendPiles.WriteAt(piles, rows.Start)
	default:
		piles = b.Columns[s.split].Data
	}
	return piles, err
}

// oneGroup is a source whose products are all read together.
type oneGroup struct {
	events.Source
	tree *schema.Tree
}

func asOneGroup(source events.Source) events.Source {
	tree := *source.Schema()
	tree.Products = slices.Clone(tree.Products)
	for i := range tree.Products {
		tree.Products[i].Compound = "all"
	}
	return oneGroup{source, &tree}
}

func (g oneGroup) Schema() *schema.Tree { return g.tree }

// takeBlocks makes sorted blocks the rows of a tree. Its parts then say how many rows each input has given, and where
// those would be without a shuffle.
func (t *Tree) takeBlocks(stored *schema.Tree, blocks []*shuffle.Block, rowsOf func(*Part) int64) {
	split := slices.Index(t.Names(), recipe.SplitProduct)
	t.Parts = job.Map(t.Parts, func(p *Part) *Part {
		own := *p
		own.Rows = rowsOf(p)
		own.OtherRows = p.Rows - own.Rows
		own.isArranged = true
		own.has = make([]bool, 0, len(stored.Products))
		for product := range t.schema.Products {
			if product != split {
				own.has = append(own.has, !p.lacks(product))
			}
		}
		own.has = append(own.has, true) // for SourceFile
		return &own
	})
	t.schema.Products = slices.Clone(stored.Products)
	t.countRows()
	for i := range t.schema.Products {
		t.schema.Products[i].Entries = t.schema.Entries
	}
	t.stages = []stage{{}} // the blocks have been through the stages, and need only the tree's compounds
	t.blocks = []*Part{}
	var first int64
	for _, block := range blocks {
		p := &Part{Name: "a block of sorted rows", FirstRow: first, block: block}
		p.Rows = block.Rows
		p.Runs = events.Stream{{End: block.Rows, Bytes: block.Bytes, Stored: block.Bytes}}
		t.blocks = append(t.blocks, p)
		first += block.Rows
	}
}
