package dataset

import (
	"context"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/root/edm"
)

// Some trees of a CMS file hold the numbers of entries of others, and some are sets that most files have in common.
// Once the rows of a run are known, its parts get views that store each row of a set once and make the numbers true.

// keepBookkeeping is called by all ranks, when the trees of the run have their products and rows.
func (m *merger) keepBookkeeping(ctx context.Context) error {
	if m.run.FirstRevision {
		return nil
	}
	eventTree := m.treeAt[input.PathKey([]string{edm.Events})]
	isParentageFixed := eventTree != nil && slices.ContainsFunc(eventTree.schema.Products, edm.HidesParentage)
	for _, t := range m.Trees {
		if len(t.Parts) > 1 && edm.IsSet(&t.schema) && (t.Path() != edm.Parentage || !isParentageFixed) {
			if err := m.removeRepeats(ctx, t); err != nil {
				return err
			}
		}
	}
	m.renumberIndexes()
	return nil
}

// partsOf returns the run's parts of the tree that has a name, by their source.
func (m *merger) partsOf(name string) map[*record.Source]*Part {
	parts := map[*record.Source]*Part{}
	if t := m.treeAt[input.PathKey([]string{name})]; t != nil {
		for _, p := range t.Parts {
			if p.isOf(m.run) {
				parts[p.Source] = p
			}
		}
	}
	return parts
}

// rowSet is the rows of the first so many parts of a tree, by their content.
type rowSet struct {
	rows  map[edm.RowKey]int64
	parts int
}

// removeRepeats takes from the run's parts of a tree the rows that the tree has already.
func (m *merger) removeRepeats(ctx context.Context, t *Tree) error {
	const wave = 64 // bounds the keys that are in memory together
	if t.distinct.rows == nil {
		t.distinct.rows = map[edm.RowKey]int64{}
	}
	eventParts := m.partsOf(edm.Events)
	var firstRow int64
	for _, p := range t.Parts[:t.distinct.parts] {
		firstRow += p.Rows
	}
	for parts := range slices.Chunk(t.Parts[t.distinct.parts:], wave) {
		keys, err := m.readKeys(ctx, t, parts)
		if err != nil {
			return err
		}
		for i, p := range parts {
			rows := t.distinct.add(p, keys[i], firstRow, p.isOf(m.run))
			if own := eventParts[p.Source]; own != nil && t.Path() == edm.Parentage {
				own.renumber = func(view events.Source) events.Source { return edm.RenumberParentage(view, rows) }
			}
			firstRow += p.Rows
		}
	}
	t.distinct.parts = len(t.Parts)
	t.countRows()
	return nil
}

// readKeys has each rank read its share of some parts, and gives all ranks the keys of every part.
func (m *merger) readKeys(ctx context.Context, t *Tree, parts []*Part) ([][]edm.RowKey, error) {
	var mine [][]edm.RowKey
	var failure error
	for _, p := range ranks.Share(m.Team, parts, func(*Part) int64 { return 1 }) {
		var keys []edm.RowKey
		if p.Rows > 0 && failure == nil {
			failure = t.Read(ctx, Step{Part: p, Range: events.Range{End: p.Rows}}, func(rows events.Source) (err error) {
				keys, err = edm.RowKeys(ctx, rows)
				return err
			})
		}
		mine = append(mine, keys)
	}
	if err := m.Agree(ctx, m.run, 0, failure); err != nil {
		return nil, err
	}
	return ranks.Pool(ctx, m.Team, mine)
}

// add notes the rows of the next part, and returns the row of the tree that has the content of each.
// Unless the part may shrink, it keeps even the rows that are repeats.
func (s *rowSet) add(p *Part, keys []edm.RowKey, firstRow int64, mayShrink bool) []int64 {
	rows := make([]int64, len(keys))
	var isNew shape.MaskBuilder
	next := firstRow
	for i, key := range keys {
		_, isKnown := s.rows[key]
		if !isKnown {
			s.rows[key] = next
		}
		rows[i] = s.rows[key]
		isNew.Append(!isKnown)
		if !isKnown || !mayShrink {
			next++
		}
	}
	if kept := next - firstRow; kept < p.Rows {
		p.keepRows(isNew.Mask())
	}
	return rows
}

// keepRows narrows a part to the rows that no earlier part has.
func (p *Part) keepRows(distinct *shape.Mask) {
	p.distinct = distinct
	p.Repeats = p.Rows - distinct.Kept()
	p.Rows = distinct.Kept()
	var runs events.Stream
	var start int64
	for _, run := range p.Runs {
		run.End = distinct.Rank(run.End)
		if run.End > start {
			runs = append(runs, run)
		}
		start = run.End
	}
	p.Runs = runs
}

// renumberIndexes makes each input's index point to the rows that its entries have in the dataset.
func (m *merger) renumberIndexes() {
	metaData := m.treeAt[input.PathKey([]string{edm.MetaData})]
	if metaData == nil || !edm.HasIndex(&metaData.schema) {
		return
	}
	eventParts := m.partsOf(edm.Events)
	lumiParts := m.partsOf(edm.LuminosityBlocks)
	runParts := m.partsOf(edm.Runs)
	for source, p := range m.partsOf(edm.MetaData) {
		rows := edm.Rows{Events: rowMap(eventParts[source]), LuminosityBlocks: rowMap(lumiParts[source]), Runs: rowMap(runParts[source])}
		if m.run.Arranges() {
			rows.Events = func(events.Range) events.Range { return events.Range{} } // the output has other rows than the dataset
		}
		p.renumber = func(view events.Source) events.Source { return edm.RenumberIndex(view, rows) }
	}
}

func rowMap(p *Part) edm.RowMap {
	if p == nil {
		return nil
	}
	return p.rowsFrom
}

// withBookkeeping returns what a part gives, without repeats and renumbered.
func (p *Part) withBookkeeping(view events.Source) events.Source {
	if p.distinct != nil {
		view = shape.Filter(view, p.distinct)
	}
	if p.renumber != nil {
		view = p.renumber(view)
	}
	return view
}
