package steps

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
)

// LumiRange is the luminosity blocks of one run from First to Last, both included.
type LumiRange struct{ Run, First, Last uint32 }

// lumiNames are the run and the luminosity block, as NanoAOD and EDM files have them.
var lumiNames = [][2]string{
	{"run", "luminosityBlock"},
	{"EventAuxiliary.id_.run_", "EventAuxiliary.id_.luminosityBlock_"},
	{"EventAuxiliary.id_.run_", "EventAuxiliary.luminosityBlock_"},
}

func (b *builder) addLumiMask(lumis []LumiRange) error {
	set, err := newLumiSet(lumis)
	if err != nil {
		return err
	}
	id, err := b.findLumi()
	if err != nil {
		return err
	}
	b.uses = b.before.usesOf(slices.Concat(id[0].Outputs[0].Uses, id[1].Outputs[0].Uses)...)
	b.test = func(f *frame, live []byte) error {
		var columns [2]*events.Column
		for i, d := range id {
			values, err := d.Start(f.input(b.before)).Output(0)
			if err != nil {
				return inStep(b.step, err)
			}
			columns[i] = values.Numbers(&f.arena)
		}
		set.test(live, columns[0], columns[1])
		return nil
	}
	return nil
}

// findLumi returns how to get each row's run and luminosity block.
func (b *builder) findLumi() ([]*expr.Definition, error) {
	for _, names := range lumiNames {
		var id []*expr.Definition
		for _, name := range names {
			d, err := b.scope.Definition("id = " + name)
			if err == nil && !d.IsRecord && isInteger(d.Outputs[0].Type) {
				id = append(id, d)
			}
		}
		if len(id) == len(names) {
			return id, nil
		}
	}
	return nil, errors.New("a luminosity mask needs the integers run and luminosityBlock, or an EventAuxiliary")
}

// lumiSet is sorted ranges that do not overlap.
type lumiSet []lumiSpan

// lumiSpan has the run in the high half of each end, and the luminosity block in the low half.
type lumiSpan struct{ first, last uint64 }

func newLumiSet(lumis []LumiRange) (lumiSet, error) {
	spans := make([]lumiSpan, len(lumis))
	for i, l := range lumis {
		if l.First > l.Last {
			return nil, fmt.Errorf("run %d has a range from %d to %d, which ends before it starts", l.Run, l.First, l.Last)
		}
		spans[i] = lumiSpan{uint64(l.Run)<<32 | uint64(l.First), uint64(l.Run)<<32 | uint64(l.Last)}
	}
	slices.SortFunc(spans, func(a, b lumiSpan) int { return cmp.Compare(a.first, b.first) })
	var set lumiSet
	for _, span := range spans {
		if n := len(set); n > 0 && span.first <= set[n-1].last {
			set[n-1].last = max(set[n-1].last, span.last)
		} else {
			set = append(set, span)
		}
	}
	return set, nil
}

func (s lumiSet) has(key uint64) bool {
	i := sort.Search(len(s), func(i int) bool { return s[i].last >= key })
	return i < len(s) && s[i].first <= key
}

// test clears the bytes of live whose rows are not in the set.
func (s lumiSet) test(live []byte, runs, blocks *events.Column) {
	// Neighbouring events are mostly of one block.
	var previous uint64
	found := s.has(previous)
	for row := range live {
		run := uint64(runs.Int(row))
		block := uint64(blocks.Int(row))
		if key := run<<32 | block; key != previous {
			previous = key
			found = s.has(key)
		}
		if !found || (run|block)>>32 != 0 {
			live[row] = 0
		}
	}
}
