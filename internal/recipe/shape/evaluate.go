package shape

import (
	"context"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/schema"
)

// Evaluate tests some entries of a source, in parallel, with a condition that was made for its schema.
// It reads only what the condition uses. The range may reach past the end.
func Evaluate(ctx context.Context, source events.Source, condition *expr.Condition, entries events.Range, options batch.Options) (*Mask, error) {
	o := newOverlay(events.Prune(source, condition.Parts))
	entries = clip(entries, o.tree.Entries)
	var streams []events.Stream
	for _, p := range condition.Products {
		streams = append(streams, o.source.Streams(p)...)
	}
	// The operands of one step stay in a core's cache.
	const stepBytes, stepEntries = 128 << 10, 2048
	step := min(stepEntries, entriesIn(stepBytes, float64(bytesOf(streams))/float64(max(1, o.tree.Entries))))

	// As one product with the streams of all that it reads, the verdict is shared out along their baskets.
	o.add(schema.Product{Type: schema.Of(schema.Bool), Entries: o.tree.Entries}, computed{
		streams: func() []events.Stream { return WithOutput(streams, o.tree.Entries, 1) },
		open: func() columnReader {
			t := &tester{input: newInput(o.source, &o.tree, condition.Products...), condition: condition, step: step}
			for i := range t.Columns {
				t.columns = append(t.columns, &t.Columns[i])
			}
			return t
		},
	})
	m := newMask(entries)
	err := batch.Scan(ctx, options, func(batches []*events.Batch) error {
		m.set(entries.Start+batches[0].Start, batches[0].Columns[0].Data)
		return nil
	}, events.Select(o, []int{len(o.tree.Products) - 1}, entries))
	if err != nil {
		return nil, err
	}
	return m.index(), nil
}

// clip returns the part of a range that lies within so many entries.
func clip(r events.Range, entries int64) events.Range {
	start := min(max(0, r.Start), entries)
	return events.Range{Start: start, End: min(max(start, r.End), entries)}
}

// entriesIn returns how many entries come to so many bytes, and at least one.
func entriesIn(bytes, perEntry float64) int64 { return 1 + int64(bytes/(1+perEntry)) }

// tester reads the verdicts of a condition.
type tester struct {
	input
	columns   []*events.Column
	condition *expr.Condition
	step      int64
}

func (t *tester) read(c *events.Column, entries events.Range) error {
	for start := entries.Start; start < entries.End; start += t.step {
		part := events.Range{Start: start, End: min(entries.End, start+t.step)}
		if err := t.load(part); err != nil {
			return err
		}
		if err := t.condition.Test(c.Grow(int(part.Len())), t.columns, part); err != nil {
			return err
		}
	}
	return nil
}
