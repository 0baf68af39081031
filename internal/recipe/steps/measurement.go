package steps

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/shape"
)

// Measurement says which rows some steps make of a source. It is never changed.
type Measurement struct {
	// Levels has the source's entries, and then the rows of each Rows step.
	Levels []Level
	// CutFlow has the number of rows after each step.
	CutFlow []int64
}

// Level is the entries of a source, or the items of the kept rows of the level before.
type Level struct {
	// Kept has the rows that pass the level's cuts and, if another level follows, have an item.
	Kept *shape.Mask
	// Starts has the first item of each kept row of the level before. The first level has none.
	Starts *shape.Mask
}

// Rows returns the number of rows that are left.
func (m *Measurement) Rows() int64 { return m.Levels[len(m.Levels)-1].Kept.Kept() }

// Entries returns the source's entries that are left, for shape.Filter to take the same from a friend tree.
// After a Rows step these are the entries that had an item, even if a later cut has dropped the item.
func (m *Measurement) Entries() *shape.Mask { return m.Levels[0].Kept }

// Keep returns a measurement with fewer rows. The mask covers the rows that are left, numbered from 0.
func (m *Measurement) Keep(mask *shape.Mask) (*Measurement, error) {
	if mask.Entries() != (events.Range{End: m.Rows()}) {
		return nil, fmt.Errorf("the mask covers rows %d to %d, but there are %d", mask.Entries().Start, mask.Entries().End, m.Rows())
	}
	kept := &Measurement{Levels: slices.Clone(m.Levels), CutFlow: slices.Clip(m.CutFlow)}
	last := &kept.Levels[len(kept.Levels)-1]
	last.Kept = last.Kept.Refine(mask)
	return kept, nil
}

// parentsOf returns the kept rows of the level before that some kept rows come from. There is at least one row.
func (l Level) parentsOf(rows events.Range) events.Range {
	return events.Range{Start: l.Starts.Rank(l.Kept.Select(rows.Start)+1) - 1, End: l.Starts.Rank(l.Kept.Select(rows.End-1) + 1)}
}

// rowsBefore returns how many kept rows come from the first so many kept rows of the level before.
func (l Level) rowsBefore(parents int64) int64 {
	if parents >= l.Starts.Kept() {
		return l.Kept.Kept()
	}
	return l.Kept.Rank(l.Starts.Select(parents))
}

// rowsBefore returns how many of the rows that are left come from the first so many kept entries.
func (m *Measurement) rowsBefore(entries int64) int64 {
	rows := entries
	for _, l := range m.Levels[1:] {
		rows = l.rowsBefore(rows)
	}
	return rows
}

// RowsBefore returns how many of the rows that are left come from the source's entries before one.
func (m *Measurement) RowsBefore(entry int64) int64 { return m.rowsBefore(m.Entries().Rank(entry)) }

// EntryOf returns the source's entry that one of the rows that are left comes from.
func (m *Measurement) EntryOf(row int64) int64 {
	for _, l := range slices.Backward(m.Levels[1:]) {
		row = l.parentsOf(events.Range{Start: row, End: row + 1}).Start
	}
	return m.Entries().Select(row)
}
