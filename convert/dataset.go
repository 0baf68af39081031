package convert

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// dataset is all the inputs of an output, seen as one file.
type dataset struct {
	trees   []*mergedTree
	objects []*mergedObject
	// byPath and objectAt have the same by pathKey.
	byPath   map[string]*mergedTree
	objectAt map[string]*mergedObject
	// residentBytes is the memory that the sums of the objects take.
	residentBytes int64
	// existing is the output that is being appended to or checked, if there is one.
	existing *input
	// runs are those that have been added, sources their inputs that were read now, and withEvents all inputs with events.
	runs                []*run
	sources, withEvents []*source
	admitted            admitted
	// declined has, by path, the keys that the output which is being verified says that it lacks.
	declined map[string]SkippedKey
	// streamers holds the distinct streamer infos of the sources, by name.
	streamers map[string][]byte
	// madeUp has the flag behind each product that no input has, and that must therefore never be filled.
	madeUp      map[string]string
	compression hdf5io.Compression
}

func newDataset() *dataset {
	return &dataset{
		byPath: map[string]*mergedTree{}, objectAt: map[string]*mergedObject{}, admitted: newAdmitted(),
		streamers: map[string][]byte{}, madeUp: map[string]string{},
	}
}

func (d *dataset) noteMadeUp(s Shaping) {
	if s.Cut != "" {
		d.madeUp[sourceEntryName] = "--cut"
	}
	for _, setting := range s.Set {
		name, _, _ := strings.Cut(setting, "=")
		d.madeUp[name] = "--set " + name
	}
}

// eventTree returns the path of the first tree of events, if there is one.
func (d *dataset) eventTree() []string {
	if i := slices.IndexFunc(d.trees, (*mergedTree).hasEvents); i >= 0 {
		return d.trees[i].schema.Path
	}
	return nil
}

// mergedTree is one tree of the output.
type mergedTree struct {
	// schema has the merged products. Their Entries mean something only while there is one part.
	schema schema.Tree
	// provisional says that the schema is from an input without entries, and gives way to the first with some.
	provisional bool
	parts       []*part
	// first has, for each product, the part that brought it.
	first []*part
	// widened and leftOut have the products that are so in any input, and dropped those that some inputs lack.
	widened map[string]bool
	leftOut leftOut
	dropped []string
	// stages has the states that the tree was in at the end of its runs.
	stages []stage
	// before is the tree's record in the output that is being appended to.
	before treeRecord
	// unnamedSelections are those of the earlier runs, if their record does not name what they left out.
	unnamedSelections []Selection
	// bounds has those of the lossy products, by index, and worst their errors, once they have been compared.
	bounds map[int]layout.Bound
	worst  map[int]float64
}

func newMergedTree(path []string) *mergedTree {
	return &mergedTree{schema: schema.Tree{Path: path}, widened: map[string]bool{}}
}

func (t *mergedTree) path() string { return pathOf(t.schema.Path) }

func (t *mergedTree) hasEvents() bool {
	return slices.ContainsFunc(t.parts, func(p *part) bool { return p.HasEvents })
}

func (t *mergedTree) rows() (total int64) {
	for _, p := range t.parts {
		total += p.Rows
	}
	return total
}

func (t *mergedTree) rowsOf(p schema.Product) int64 {
	if len(t.parts) == 1 {
		return p.Entries
	}
	return t.rows()
}

// part is what one input gives to one tree.
type part struct {
	name string
	origin
	source *source
	run    *run
	// stored takes the place of those two if the part is the output that is being appended to or checked.
	stored events.Source
	// empty says that the input has no entries, so that its products do not count.
	empty bool
	// unselected has, in order, the products that the input has and its run leaves out.
	unselected []string
	// written says that its rows are in the output already.
	written bool
	// has marks the products of the merged tree that the part has. It lacks those past the end.
	has []bool
	// stage is the first of the tree's stages that the part is in.
	stage int
}

func (p *part) lacks(product int) bool { return product >= len(p.has) || !p.has[product] }

// read returns the entries of the input that are read.
func (p *part) read() events.Range {
	return events.Range{Start: min(p.Read.Start, p.AllEntries), End: min(p.Read.End, p.AllEntries)}
}

// entryOf returns the entry of the input that one of the part's rows comes from.
func (p *part) entryOf(row int64) int64 {
	if p.Shaped != nil && p.Shaped.Mask != nil && row < p.Shaped.Mask.Kept() {
		return p.Shaped.Mask.Select(row)
	}
	return p.Read.Start + row
}

func (p *part) padded() []Padded {
	if p.Shaped == nil {
		return nil
	}
	return mapped(p.Shaped.Padded, func(c shape.Collection) Padded { return Padded{c.Valid, c.Length, c.CutOff} })
}

// describe notes, in the sources and for each tree, which rows came from where.
func (d *dataset) describe() []treeRecord {
	for _, t := range d.trees {
		var rows events.Range
		for _, p := range t.parts {
			rows = (events.Range{Start: rows.End, End: rows.End + p.Rows})
			if p.source != nil {
				p.source.Trees = append(p.source.Trees, contribution{t.path(), p.read(), rows, p.padded(), p.AllEntries, p.HasEvents, p.IsFriend})
			}
		}
	}
	return mapped(d.trees, func(t *mergedTree) treeRecord {
		return treeRecord{
			Path: t.path(), Provisional: t.provisional, Absent: t.absent(), Dropped: slices.Concat(t.before.Dropped, t.dropped),
			Unselected: union(t.before.Unselected, t.leftOut.Unselected),
		}
	})
}

// absent returns, for each product that some parts lack, the rows that are filled in.
func (t *mergedTree) absent() map[string][]events.Range {
	absent := map[string][]events.Range{}
	for name, ranges := range t.before.Absent {
		absent[name] = slices.Clone(ranges)
	}
	for product, name := range uniqueNames(&t.schema) {
		var rows events.Range
		for _, p := range t.parts {
			rows = events.Range{Start: rows.End, End: rows.End + p.Rows}
			switch ranges := absent[name]; {
			case p.Rows == 0 || !p.lacks(product):
			case len(ranges) > 0 && ranges[len(ranges)-1].End == rows.Start:
				ranges[len(ranges)-1].End = rows.End
			default:
				absent[name] = append(ranges, rows)
			}
		}
	}
	return absent
}
