package root2h5

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"unsafe"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/structs"
	"example.org/root2h5/schema"
)

// Events yields the events of a source in order, while other goroutines decompress those that follow.
// Only the products that T has fields for are read. An error is yielded once, with a nil event, and ends the loop;
// if T does not fit the source, that is all that is yielded.
//
// The event is lent until the loop's body ends, and so are its slices, at any depth: copy those that you keep.
// You may change them. Strings, maps and the objects behind pointers are yours to keep, with all that they hold.
//
// Any number of loops may run on one source at once, or within each other.
// It takes the options [Entries] and [Limits].
func Events[T any](ctx context.Context, source events.Source, options ...Option) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		s, err := configure("Events", options, "Entries", "Limits")
		if err == nil {
			err = eachEvent(ctx, source, s, yield)
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func eachEvent[T any](ctx context.Context, source events.Source, s settings, yield func(*T, error) bool) error {
	// Events are filled a block at a time. A block is small enough to stay in the CPU's cache.
	const mostEvents, mostBytes = 128, 1 << 20
	block := make([]T, max(1, min(mostEvents, mostBytes/max(1, reflect.TypeFor[T]().Size()))))
	d := decoder[T]{borrow: true}
	for w, err := range newJob(source, s, d.bind).windows(ctx) {
		if err != nil {
			return err
		}
		for entry := w.Start; entry < w.End; entry += int64(len(block)) {
			filled, err := d.fill(block[:min(int64(len(block)), w.End-entry)], w, entry)
			for i := range filled {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if !yield(&filled[i], nil) {
					return nil
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// decoder fills events of type T from the schema that it was last bound to.
type decoder[T any] struct {
	*structs.Decoder
	borrow bool
}

func (d *decoder[T]) bind(tree *schema.Tree) (structs.Binding, error) {
	plan, err := structs.PlanOf(reflect.TypeFor[T]())
	if err != nil {
		return structs.Binding{}, err
	}
	d.Decoder, err = structs.NewDecoder(plan, tree, d.borrow)
	if err != nil {
		return structs.Binding{}, err
	}
	return d.Binding, nil
}

// fill sets a block to the events from an entry on. If an event cannot be decoded, fill returns the events before it.
func (d *decoder[T]) fill(block []T, w *batch.Window, entry int64) (filled []T, failure error) {
	for ; len(block) > 0; block = block[:len(block)-1] {
		clear(block)
		err := d.Decode(w.Columns, int(entry-w.Start), len(block), unsafe.Pointer(&block[0]))
		if err == nil {
			break
		}
		failure = fmt.Errorf("entry %d: %w", entry+int64(len(block))-1, err)
	}
	return block, failure
}
