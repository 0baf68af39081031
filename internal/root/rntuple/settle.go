package rntuple

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
)

// settleBytes is about the size of the batches in which a product is looked through.
const settleBytes = 1 << 20

// Settle implements [events.Settler]. Only streamer fields can depend on their data. They are rare,
// so the first call already looks through all the given entries.
func (s *source) Settle(ctx context.Context, products []int, entries events.Range, threads int) error {
	entries.End = min(entries.End, s.schema.Entries)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for _, i := range products {
		if s.products[i].streamed {
			group.Go(func() error { return s.settle(ctx, i, entries) })
		}
	}
	return errors.Join(group.Wait(), s.publish())
}

// settleAtOpen settles every product that has a streamer field.
func (s *source) settleAtOpen() {
	for i, p := range s.products {
		if p.streamed {
			// A damaged product must not cost the others. Its reader meets the same error.
			_ = s.settle(context.Background(), i, events.Range{End: s.schema.Entries})
		}
	}
}

// settle reads the entries, wrapping around from where the last lesson came, until one plan has read all of them.
func (s *source) settle(ctx context.Context, product int, entries events.Range) error {
	p := s.products[product]
	next := entries.Start
	for {
		r := s.newReader([]int{product})
		stop, err := r.scan(ctx, events.Range{Start: next, End: entries.End}, product)
		if err == nil {
			stop, err = r.scan(ctx, events.Range{Start: entries.Start, End: next}, product)
		}
		r.Close()
		if !errors.Is(err, events.ErrStaleSchema) {
			return err
		}
		cursor := &r.products[0].wire
		if !s.options.FirstRevision {
			failed := events.Range{Start: stop, End: min(entries.End, stop+s.entriesIn(product, settleBytes))}
			if err := p.facts.TryReadings(cursor, s.trial(ctx, p, failed)); err != nil {
				return err
			}
		}
		if err := p.facts.Learn(cursor); err != nil {
			return s.wrap(p.field.wrap(err))
		}
		if err := s.compile(p); err != nil {
			return s.wrap(err)
		}
		next = stop
	}
}

// trial returns the function that reads a product as other facts would have it, and leaves the product unchanged.
func (s *source) trial(ctx context.Context, p *product, failed events.Range) wire.Trial {
	return func(facts *wire.Facts, allEntries bool) (*wire.Cursor, error) {
		entries := failed
		if allEntries {
			entries = events.Range{End: s.schema.Entries}
		}
		other := &product{field: p.field, facts: *facts}
		alone := &source{storage: s.storage, clusters: s.clusters, catalog: s.catalog, schema: s.schema, products: []*product{other}}
		if err := alone.compile(other); err != nil {
			return nil, s.wrap(err)
		}
		r := alone.newReader([]int{0})
		defer r.Close()
		if _, err := r.scan(ctx, entries, 0); err != nil && !errors.Is(err, events.ErrStaleSchema) {
			return nil, err
		}
		return &r.products[0].wire, nil
	}
}

// scan reads entries of the reader's one product. After an error, it returns the start of the batch that had it.
func (r *reader) scan(ctx context.Context, entries events.Range, product int) (stop int64, err error) {
	b := events.Batch{Columns: []events.Column{events.NewColumn(r.products[0].product.Type)}}
	defer b.Release()
	step := r.source.entriesIn(product, settleBytes)
	for err == nil && entries.Len() > 0 {
		b.Reset(events.Range{Start: entries.Start, End: entries.Start + min(step, entries.Len())})
		err = errors.Join(ctx.Err(), r.Read(&b))
		entries.Start = b.End
	}
	return b.Start, err
}

// entriesIn returns about how many entries of a product take the given number of bytes.
func (s *source) entriesIn(product int, bytes float64) int64 {
	total := bytes
	for _, stream := range s.Streams(product) {
		for _, segment := range stream {
			total += float64(segment.Bytes)
		}
	}
	return max(1, int64(float64(s.schema.Entries)*bytes/total))
}
