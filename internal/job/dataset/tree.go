package dataset

import (
	"iter"
	"maps"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/job/shuffle"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// Tree is one tree of a dataset. It is an [events.Chain] of its parts.
type Tree struct {
	Parts []*Part
	// Provisional says that the products are those of an input without entries, and give way to the first with some.
	Provisional bool
	// LeftOut has the products that the selection leaves out of any input.
	LeftOut input.LeftOut
	// Bounds has those of the products that are stored with a loss, by index.
	// WorstErrors has their largest errors, once they have been compared.
	Bounds      map[int]layout.Bound
	WorstErrors map[int]float64

	loader *Loader
	// blocks, if not nil, has the rows in place of Parts, after a split or a shuffle.
	blocks []*Part
	schema schema.Tree
	// first has, for each product, the part that brought it.
	first []*Part
	// widened has the products whose type differs between inputs, and dropped those that some inputs lack.
	widened map[string]bool
	dropped []string
	// inheritedGaps are the products that inputs which are conversions left out of their own inputs.
	inheritedGaps []string
	// stages has the states that the tree was in at the end of its runs.
	stages []stage
	// distinct has the rows of a tree that stores each once.
	distinct rowSet
	// before is the tree's record in the existing output.
	before record.Tree
	// unnamedSelections are those of the earlier runs, if their record does not name what they left out.
	unnamedSelections []input.Selection
}

// Schema returns the merged products. A job may put them in compounds before it reads.
func (t *Tree) Schema() *schema.Tree { return &t.schema }

// Path returns the tree's path, with slashes.
func (t *Tree) Path() string { return input.JoinPath(t.schema.Path) }

// HasEvents reports whether it is an event tree.
func (t *Tree) HasEvents() bool {
	return slices.ContainsFunc(t.Parts, func(p *Part) bool { return p.HasEvents })
}

// Names returns those of the products.
func (t *Tree) Names() []string {
	return job.Map(t.schema.Products, func(p schema.Product) string { return p.Name })
}

// Widened returns the names of the products whose type differs between the inputs.
func (t *Tree) Widened() []string { return slices.Sorted(maps.Keys(t.widened)) }

// Dropped returns the names of the products and members that are left out because some inputs lack them.
func (t *Tree) Dropped() []string { return job.Union(t.before.Dropped, t.dropped) }

// countRows gives the schema the rows of all parts. A single part may have products that are longer or shorter.
func (t *Tree) countRows() {
	var rows int64
	for _, p := range t.Parts {
		p.FirstRow = rows
		rows += p.Rows
	}
	t.schema.Entries = rows
	for i := 0; i < len(t.schema.Products) && len(t.Parts) > 1; i++ {
		t.schema.Products[i].Entries = rows
	}
}

// Absent returns, for each product or member that some parts lack, the rows that are filled in.
func (t *Tree) Absent() map[string][]events.Range {
	absent := map[string][]events.Range{}
	add := func(name string, rows events.Range) {
		switch ranges := absent[name]; {
		case rows.Len() == 0:
		case len(ranges) > 0 && ranges[len(ranges)-1].End == rows.Start:
			ranges[len(ranges)-1].End = rows.End
		default:
			absent[name] = append(ranges, rows)
		}
	}
	for name, ranges := range t.before.Absent {
		absent[name] = slices.Clone(ranges)
	}
	for product, name := range input.UniqueNames(&t.schema) {
		for _, p := range t.Parts {
			if p.lacks(product) {
				add(name, p.OutputRows())
			}
			for _, entries := range p.Absent[name] {
				add(name, p.rowsFrom(entries))
			}
		}
	}
	for _, p := range t.Parts {
		for _, member := range p.lackedMembers {
			add(member, p.OutputRows())
		}
		for name, ranges := range p.Absent {
			if !t.IsMember(name) {
				continue
			}
			for _, entries := range ranges {
				add(name, p.rowsFrom(entries))
			}
		}
	}
	return absent
}

// Part is what one input gives to one tree.
type Part struct {
	Name string
	// Source is nil if the part is the existing output.
	Source *record.Source
	Choice
	// FirstRow is the row of the tree at which the part starts.
	FirstRow int64
	// Repeats counts the entries that are not among its rows because the tree has an equal row already.
	Repeats int64
	// OtherRows counts the rows of the input that have gone to another split, or to none.
	OtherRows int64

	// stored is the tree of the existing output.
	stored events.Source
	// block is set in place of both Source and stored if the part is sorted rows. isArranged marks an input's part whose
	// rows have gone into such blocks.
	block      *shuffle.Block
	isArranged bool
	// empty says that the input has no entries, so that its products do not count.
	empty bool
	// unselected has, in order, the products that the input has or had, and that are left out.
	unselected []string
	// written says that its rows are in the output already.
	written bool
	// has marks the products of the merged tree that the part has. It lacks those past the end.
	has []bool
	// stage is the first of the tree's stages that the part is in.
	stage int
	// lackedMembers has the members that are filled in its rows.
	lackedMembers []string
	// distinct, if not nil, keeps the rows that are no repeats. renumber, if not nil, is a view that changes row numbers.
	distinct *shape.Mask
	renumber func(events.Source) events.Source
}

// Choice says what is taken of one tree of one input, and how to open that again with the same types.
// The rank that surveys the input sends it to the others.
type Choice struct {
	Key int
	// HasEvents and FollowsEvents are as in [input.Tree]. IsFriend says that its rows go with those of another tree.
	HasEvents, FollowsEvents, IsFriend bool
	// OutOfStep is the path of a friend that has another number of entries.
	OutOfStep string
	// Products and Range are the chosen part of a tree of AllProducts and AllEntries.
	Products    []int
	Range       events.Range
	AllProducts int
	AllEntries  int64
	// Scrutiny is what this tree needed, which may be more or less than its run's.
	Scrutiny record.Scrutiny
	Plan     *recipe.Plan
	// Rows counts the entries that are left in the end, and Runs divides them.
	Rows int64
	Runs events.Stream
	// Absent has the entries that were filled in when the input was itself converted, by product.
	Absent map[string][]events.Range
}

// needed returns the products that are chosen, and those that the recipe reads.
func (c *Choice) needed() []int {
	if c.Plan == nil {
		return c.Products
	}
	return job.Union(c.Products, c.Plan.Reads)
}

func (p *Part) lacks(product int) bool { return product >= len(p.has) || !p.has[product] }

func (p *Part) isOf(run *record.Run) bool { return p.Source != nil && p.Source.Run == run }

// EntriesRead returns the entries of the input that are read.
func (p *Part) EntriesRead() events.Range {
	return events.Range{Start: min(p.Range.Start, p.AllEntries), End: min(p.Range.End, p.AllEntries)}
}

// OutputRows returns the rows of the tree that are the part's.
func (p *Part) OutputRows() events.Range {
	return events.Range{Start: p.FirstRow, End: p.FirstRow + p.Rows}
}

// EntryOf returns the entry of the input that one of the part's rows comes from.
func (p *Part) EntryOf(row int64) int64 {
	if p.distinct != nil && row < p.Rows {
		row = p.distinct.Select(row)
	}
	return p.Plan.EntryOf(row, p.Range)
}

// rowsFrom returns the rows of the tree that come from some entries of the input.
// After a split or a shuffle there is no such range, and it returns an empty one.
func (p *Part) rowsFrom(entries events.Range) events.Range {
	if p.isArranged {
		return events.Range{}
	}
	return events.Range{Start: p.FirstRow + p.rowsBefore(entries.Start), End: p.FirstRow + p.rowsBefore(entries.End)}
}

func (p *Part) rowsBefore(entry int64) int64 {
	rows := p.Plan.RowsBefore(entry, p.EntriesRead())
	if p.distinct != nil {
		return p.distinct.Rank(rows)
	}
	return rows
}

// Padded returns the collections that are padded.
func (p *Part) Padded() []record.Padded {
	if p.Plan == nil {
		return nil
	}
	return job.Map(p.Plan.Padded, func(c shape.Collection) record.Padded {
		return record.Padded{Valid: c.Valid, Length: c.Length, CutOff: c.CutOff}
	})
}

// record notes the part in its source, and renumbers the rows that the source has from its own origins.
func (p *Part) record(tree string) {
	p.Source.Trees = append(p.Source.Trees, record.Contribution{
		Effects: p.Effects(),
		Path:    tree, Entries: p.EntriesRead(), Rows: p.OutputRows(), Padded: p.Padded(),
		AllEntries: p.AllEntries, Repeats: p.Repeats, HasEvents: p.HasEvents, IsFriend: p.IsFriend,
	})
	for _, origin := range p.Source.Origins {
		if entries, ok := origin.Rows[tree]; ok {
			origin.Rows[tree] = p.rowsFrom(entries)
		}
	}
}

// OpaqueValues yields the path of each part of a product that is kept as raw bytes, and the reason.
func OpaqueValues(p schema.Product) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for path, t := range p.Type.All() {
			if t.Kind == schema.Opaque && !yield(input.JoinPath(append([]string{p.Name}, path...)), t.Reason) {
				return
			}
		}
	}
}
