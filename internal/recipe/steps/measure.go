package steps

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

// MeasureOptions say how to measure.
type MeasureOptions struct {
	Batch batch.Options
	// Mask is called for each Mask step, with all the products and rows that the steps before it leave, and last the
	// [SourceEntry]. It returns which of those rows to keep.
	Mask func(step int, before events.Source) (*shape.Mask, error)
}

// Measure finds the rows that the steps make of some entries. The range may reach past the end.
// It takes one pass over the products that the cuts use, and one more for the cuts after each Mask step.
func (p *Plan) Measure(ctx context.Context, source events.Source, entries events.Range, options MeasureOptions) (*Measurement, error) {
	m := &Measurement{Levels: []Level{{Kept: shape.KeepAll(entries, p.source.Entries)}}}
	for len(m.CutFlow) < len(p.stages) {
		step := len(m.CutFlow)
		var err error
		switch s := &p.stages[step]; {
		case s.kind == Mask:
			m, err = p.measureMask(source, m, step, options)
		case s.test != nil || s.lengths != nil:
			m, err = p.measurePass(ctx, source, m, options.Batch)
		default:
			m.CutFlow = append(m.CutFlow, m.Rows())
		}
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (p *Plan) measureMask(source events.Source, m *Measurement, step int, options MeasureOptions) (*Measurement, error) {
	if options.Mask == nil {
		return nil, inStep(step, errors.New("there is no MeasureOptions.Mask"))
	}
	before := p.stages[step].before
	mask, err := options.Mask(step, newView(newDataset(p, source, m), before, append(before.all(), SourceEntry)))
	if err != nil {
		return nil, err
	}
	m, err = m.Keep(mask)
	if err != nil {
		return nil, inStep(step, err)
	}
	m.CutFlow = append(m.CutFlow, m.Rows())
	return m, nil
}

// measurePass continues a measurement up to the next Mask step.
func (p *Plan) measurePass(ctx context.Context, source events.Source, m *Measurement, options batch.Options) (*Measurement, error) {
	scan := &pass{dataset: newDataset(p, source, m), stages: p.stages[len(m.CutFlow):], found: map[int64]*findings{}}
	if end := slices.IndexFunc(scan.stages, func(s stage) bool { return s.kind == Mask }); end >= 0 {
		scan.stages = scan.stages[:end]
	}
	var uses []use
	for _, s := range scan.stages {
		uses = append(uses, s.uses...)
	}
	scan.demand = p.demandOf(uses)
	options.Share = batch.Share{}
	if err := batch.Scan(ctx, options, func([]*events.Batch) error { return nil }, scan); err != nil {
		return nil, err
	}

	all := newFindings(scan.stages)
	for _, start := range slices.Sorted(maps.Keys(scan.found)) {
		all.append(scan.found[start])
		delete(scan.found, start)
	}
	m, err := m.Keep(all.levels[0].kept.Mask())
	if err != nil {
		return nil, err
	}
	for _, l := range all.levels[1:] {
		m.Levels = append(m.Levels, Level{Kept: l.kept.Mask(), Starts: l.starts.Mask()})
	}
	m.CutFlow = append(m.CutFlow, all.cutFlow...)
	return m, nil
}

// pass is a source with one empty product. Reading it measures some stages, so package batch shares out that work.
type pass struct {
	*dataset
	stages []stage
	demand demand

	mutex sync.Mutex // guards found
	// found has the findings of each batch, by its first row.
	found map[int64]*findings
}

func (p *pass) Schema() *schema.Tree {
	rows := p.m.Rows()
	return &schema.Tree{Path: p.plan.source.Path, Entries: rows, Products: []schema.Product{{Type: schema.RecordOf(""), Entries: rows}}}
}

func (p *pass) Streams(int) (streams []events.Stream) {
	for _, product := range p.demand.products() {
		streams = append(streams, p.streams(product)...)
	}
	return streams
}

func (p *pass) NewReader([]int) events.Reader { return &passReader{p, p.newFrameReader(p.demand)} }

type passReader struct {
	pass *pass
	*frameReader
}

func (r *passReader) Read(b *events.Batch) error {
	found := newFindings(r.pass.stages)
	if err := r.each(b.Range, func(f *frame) error { return found.measure(f, r.pass.stages) }); err != nil {
		return err
	}
	r.pass.mutex.Lock()
	defer r.pass.mutex.Unlock()
	r.pass.found[b.Start] = found
	return nil
}

// findings is the measurement of some consecutive rows, by the stages of one pass.
type findings struct {
	levels  []struct{ kept, starts shape.MaskBuilder }
	cutFlow []int64
}

func newFindings(stages []stage) *findings {
	levels := 1
	for _, s := range stages {
		if s.kind == Rows {
			levels++
		}
	}
	return &findings{levels: make([]struct{ kept, starts shape.MaskBuilder }, levels), cutFlow: make([]int64, len(stages))}
}

func (found *findings) append(later *findings) {
	for i := range found.levels {
		found.levels[i].kept.AppendAll(&later.levels[i].kept)
		found.levels[i].starts.AppendAll(&later.levels[i].starts)
	}
	for i, rows := range later.cutFlow {
		found.cutFlow[i] += rows
	}
}

// measure takes a frame through the stages.
func (found *findings) measure(f *frame, stages []stage) error {
	current := f.levels[len(f.levels)-1]
	current.live = filled(f.arena.Bytes(current.rows), 1)
	level := 0
	for i, s := range stages {
		if err := f.buildAll(s.uses); err != nil {
			return err
		}
		switch {
		case s.test != nil:
			if err := s.test(f, current.live); err != nil {
				return err
			}
		case s.lengths != nil:
			items := f.addItems(current, s.lengths(f))
			found.levels[level].kept.AppendBytes(current.live)
			level++
			for _, position := range items.items.Positions {
				found.levels[level].starts.Append(position == 0)
			}
			current = items
		}
		found.cutFlow[i] += int64(bytes.Count(current.live, []byte{1}))
	}
	found.levels[level].kept.AppendBytes(current.live)
	return nil
}

// addItems adds a level with the items of the live rows of the last. A row without items is then no longer live.
func (f *frame) addItems(parents *frameLevel, lengths []int64) *frameLevel {
	var total int64
	for parent, length := range lengths {
		if length == 0 {
			parents.live[parent] = 0
		}
		total += length * int64(parents.live[parent])
	}
	l := f.addLevel(int(total))
	l.live = filled(f.arena.Bytes(l.rows), 1)
	row := 0
	for parent, length := range lengths {
		for position := range length * int64(parents.live[parent]) {
			l.set(row, int64(parent), position, length)
			row++
		}
	}
	return l
}

func filled(s []byte, value byte) []byte {
	for i := range s {
		s[i] = value
	}
	return s
}
