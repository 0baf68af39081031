package steps

import (
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/recipe/expr"
)

// frame holds the slots of a few entries.
type frame struct {
	plan *Plan
	m    *Measurement
	// first is the rank of the frame's first entry among those that are kept.
	first  int64
	levels []*frameLevel
	// values has the slots that have been made. definitions and selections have, by step, the work that slots share.
	values      map[int]array.Array
	definitions map[int]*expr.Evaluation
	selections  map[int]*array.Selection
	arena       array.Arena
}

// frameLevel is the entries of a frame, or the rows that one Rows step makes.
type frameLevel struct {
	rows int
	// live is nil, or has a 0 for each row that a cut has dropped while the frame is being measured.
	live []byte
	// parents has the row of the level before that each row comes from, and items selects the row's item there.
	parents []int64
	items   array.Selection
}

func (l *frameLevel) isLive(row int) bool { return l.live == nil || l.live[row] != 0 }

func newFrame(p *Plan, m *Measurement) *frame {
	return &frame{
		plan: p, m: m,
		values:      map[int]array.Array{},
		definitions: map[int]*expr.Evaluation{},
		selections:  map[int]*array.Selection{},
	}
}

// reset starts on some of the kept entries.
func (f *frame) reset(entries events.Range) {
	f.arena.Release()
	clear(f.values)
	clear(f.definitions)
	clear(f.selections)
	f.first = entries.Start
	f.levels = append(f.levels[:0], &frameLevel{rows: int(entries.Len())})
}

// addLevel adds a level of so many rows, for the caller to set.
func (f *frame) addLevel(rows int) *frameLevel {
	l := &frameLevel{
		rows:    rows,
		parents: f.arena.Int64s(rows),
		items:   array.Selection{Lengths: f.arena.Int64s(rows), Positions: f.arena.Int64s(rows), Arena: &f.arena},
	}
	f.levels = append(f.levels, l)
	return l
}

func (l *frameLevel) set(row int, parent, position, length int64) {
	l.parents[row] = parent
	l.items.Positions[row] = position
	l.items.Lengths[row] = length
}

// addMeasured adds some kept rows of a level. The frame's rows of the level before start at firstParent.
func (f *frame) addMeasured(measured Level, rows events.Range, firstParent int64) {
	l := f.addLevel(int(rows.Len()))
	if l.rows == 0 {
		return
	}
	item := measured.Kept.Select(rows.Start)
	parent := measured.Starts.Rank(item+1) - 1
	start := measured.Starts.Select(parent)
	end := measured.Starts.Next(start + 1)
	for row := range l.rows {
		for item >= end {
			parent++
			start = end
			end = measured.Starts.Next(start + 1)
		}
		l.set(row, parent-firstParent, item-start, end-start)
		item = measured.Kept.Next(item + 1)
	}
}

// kept returns the rank, among the kept entries, of the entry that a row comes from.
func (f *frame) kept(level, row int) int64 {
	for ; level > 0; level-- {
		row = int(f.levels[level].parents[row])
	}
	return f.first + int64(row)
}

// entry returns the source's entry that a row comes from.
func (f *frame) entry(level, row int) int64 { return f.m.Levels[0].Kept.Select(f.kept(level, row)) }

// build makes the values of a slot, unless the frame has them.
func (f *frame) build(index int) error {
	if _, ok := f.values[index]; ok || index == noSlot {
		return nil
	}
	s := &f.plan.slots[index]
	if err := f.build(s.from); err != nil {
		return err
	}
	if err := f.buildAll(s.uses); err != nil {
		return err
	}
	values, err := s.build(f)
	f.values[index] = values
	return err
}

func (f *frame) buildAll(uses []use) error {
	for _, u := range uses {
		if err := f.build(u.slot); err != nil {
			return err
		}
	}
	return nil
}

// input returns the rows that an expression sees. What it uses has to be built first.
func (f *frame) input(t table) expr.Input {
	return expr.Input{
		Rows:    f.levels[t.level].rows,
		Live:    f.levels[t.level].live,
		Product: func(i int) array.Array { return f.values[t.slots[i]] },
		Entry:   func(row int) int64 { return f.entry(t.level, row) },
		Arena:   &f.arena,
	}
}
