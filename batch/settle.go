package batch

import (
	"context"
	"errors"

	"example.org/root2h5/events"
)

// Retry calls attempt until it ends with anything but [events.ErrStaleSchema]. After each attempt that ends with that
// error, it calls settle, which should make the schema fit the data, and which may give up by returning an error.
func Retry(attempt func() error, settle func(stale error) error) error {
	// One round settles any type. More are needed only by arrays that disagree with their counter.
	const maxRounds = 100
	for round := 0; ; round++ {
		err := attempt()
		if !errors.Is(err, events.ErrStaleSchema) || round == maxRounds {
			return err
		}
		if err := settle(err); err != nil {
			return err
		}
	}
}

// Settle makes the types of some products final for a range of entries, by reading them. It reports whether that
// showed anything which the first entries did not. A source that is not an [events.Settler] is final already.
func Settle(ctx context.Context, source events.Source, products []int, entries events.Range, options Options) (surprised bool, err error) {
	settler, ok := source.(events.Settler)
	if !ok {
		return false, nil
	}
	options = options.withDefaults()
	if err := settler.Settle(ctx, products, entries, options.Threads); err != nil {
		return false, err
	}
	err = Retry(func() error {
		return Scan(ctx, options, func([]*events.Batch) error { return nil }, events.Select(source, products, entries))
	}, func(error) error {
		surprised = true
		return settler.Settle(ctx, products, entries, options.Threads)
	})
	return surprised, err
}
