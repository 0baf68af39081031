package rootio

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
)

// settleBytes is about the size of the batches in which a product is looked through.
const settleBytes = 1 << 20

// glanceBytes is about how much of a product a first look reads, if that teaches nothing.
const glanceBytes = 256 << 10

// Settle implements [events.Settler]. Readers only report that a plan does not fit. Settle changes the plan, and goes
// through the entries of each product in order, so that the types do not depend on which reader failed first.
func (t *ttree) Settle(ctx context.Context, products []int, entries events.Range, threads int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	t.shareThreads(products, threads)
	for _, i := range products {
		p := t.products[i]
		switch {
		case p.suspect.Swap(false):
			group.Go(func() error { return t.settleSuspect(ctx, p, entries) })
		case t.settledOnce || p.branch.kind != "TBranch":
			look := t.glance
			if t.settledOnce {
				look = t.settle
			} else if p.firstRevision {
				look = t.settleUnlessSound
			}
			group.Go(func() error { return look(ctx, p, entries) })
		}
	}
	t.settledOnce = true
	if err := group.Wait(); err != nil {
		return errors.Join(t.wrap(err), t.publish())
	}
	return t.publish()
}

// settleAtOpen reads all the entries of the products whose description leaves their type to the data,
// the first entries of other objects, and of plain leaves only the arrays that seem to disagree with each other.
// Errors in the entries are dropped: a damaged product must not cost the others, and its reader meets the same error.
func (t *ttree) settleAtOpen() error {
	ctx := context.Background()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range t.products {
		if p.branch.kind == "TBranch" {
			continue
		}
		look := t.settleUnlessSound
		if p.dependsOnData {
			look = t.settle
		}
		group.Go(func() error { return look(ctx, p, events.All) })
	}
	_ = group.Wait()
	for _, arrays := range t.schema.Groups() {
		if t.differInSize(arrays) {
			t.compareLengths(arrays)
		}
	}
	return t.publish()
}

// settleSuspect settles a product that a reader could not read. If the type stays the same, the reader's batch ended
// between two entries whose sizes are both wrong but have the right sum. Only decoding entries one by one shows that.
func (t *ttree) settleSuspect(ctx context.Context, p *product, entries events.Range) error {
	before := p.Type
	if err := t.settle(ctx, p, entries); err != nil || p.Type != before || p.oneByOne {
		return err
	}
	p.oneByOne = true
	return t.settle(ctx, p, entries)
}

// settleUnlessSound settles some entries of a product, unless the first batch of them fits its type.
func (t *ttree) settleUnlessSound(ctx context.Context, p *product, entries events.Range) error {
	step := p.entriesIn(settleBytes)
	first := events.Range{Start: entries.Start, End: min(entries.End, p.Entries, entries.Start+step)}
	learned, err := t.study(ctx, p, first, step)
	if err != nil || learned < 0 {
		return err
	}
	return t.settle(ctx, p, entries)
}

// glance settles the first entries of a product. For as long as they teach something, it goes on to more.
// A job that meets a later lesson starts over, which is rare enough to cost less than reading all products twice.
func (t *ttree) glance(ctx context.Context, p *product, entries events.Range) error {
	const growth = 4
	entries.End = min(entries.End, p.Entries)
	step := p.entriesIn(settleBytes)
	first := p.entriesIn(glanceBytes)
	for length := first; ; length = min(growth*length, entries.Len()) {
		learned, err := t.study(ctx, p, events.Range{Start: entries.Start, End: min(entries.End, entries.Start+length)}, min(step, length))
		if err != nil || learned < 0 {
			return err
		}
	}
}

// settle reads a product until a whole pass teaches nothing.
func (t *ttree) settle(ctx context.Context, p *product, entries events.Range) error {
	entries.End = min(entries.End, p.Entries)
	step := p.entriesIn(settleBytes)
	for {
		// What was read before the last lesson was read with an older plan, and has to fit the new one too.
		learned, err := t.study(ctx, p, entries, step)
		if err != nil || learned <= entries.Start {
			return err
		}
	}
}

// entriesIn returns about how many entries take the given number of bytes.
func (p *product) entriesIn(bytes int64) int64 {
	total := int64(1)
	for br := range p.branch.all() {
		for i := range br.baskets {
			total += br.estimate(&br.baskets[i])
		}
	}
	return max(1, int64(float64(p.Entries)*min(1, float64(bytes)/float64(total))))
}

// study reads entries in batches of step, and compiles the product anew whenever the data teaches something.
// It returns the start of the last batch that did, or -1.
func (t *ttree) study(ctx context.Context, p *product, entries events.Range, step int64) (int64, error) {
	learned := int64(-1)
	for {
		entries.Start = t.skim(ctx, p, entries, step)
		failed, cursor, err := t.readUntilLesson(ctx, p, entries, step)
		if err != nil || !cursor.HasLessons() {
			return learned, err
		}
		if !p.firstRevision {
			if err := p.facts.TryReadings(cursor, t.trial(ctx, p, failed, step)); err != nil {
				return learned, err
			}
		}
		err = p.facts.Learn(cursor)
		if err == nil {
			err = t.compile(p)
		}
		if err != nil {
			return learned, fmt.Errorf("%s: %w", p.Name, err)
		}
		learned = failed.Start
		entries.Start = failed.Start
	}
}

// trial returns the function that reads a product as other facts would have it, and leaves the product unchanged.
func (t *ttree) trial(ctx context.Context, p *product, failed events.Range, step int64) wire.Trial {
	return func(facts *wire.Facts, allEntries bool) (*wire.Cursor, error) {
		entries := failed
		if allEntries {
			entries = events.Range{End: p.Entries}
		}
		other := p.withFacts(*facts)
		other.compile(t.catalog, p.Entries, nil)
		_, cursor, err := t.readUntilLesson(ctx, other, entries, step)
		return cursor, err
	}
}

// readUntilLesson reads entries in batches of step. If one leaves lessons, it returns that batch and the cursor
// that has the lessons.
func (t *ttree) readUntilLesson(ctx context.Context, p *product, entries events.Range, step int64) (events.Range, *wire.Cursor, error) {
	r := p.newReader(t.file)
	defer r.close()
	col := events.NewColumn(p.Type)
	defer col.Release()
	for start := entries.Start; start < entries.End; start += step {
		if err := ctx.Err(); err != nil {
			return events.Range{}, nil, err
		}
		col.Reset()
		span := events.Range{Start: start, End: min(entries.End, start+step)}
		err := r.read(&col, span)
		if errors.Is(err, events.ErrStaleSchema) {
			return span, &r.cursor, nil
		}
		if err != nil {
			return span, nil, err
		}
	}
	return events.Range{}, &r.cursor, nil
}
