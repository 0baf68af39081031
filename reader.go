package root2h5

import (
	"context"
	"fmt"
	"io/fs"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
)

// Reader reads events of type T in any order. Entries near the last one cost little.
// It belongs to one goroutine, and any number may be open on one source.
type Reader[T any] struct {
	job     *job
	decoder decoder[T]
	// seeker is nil until the first read, and after a read has failed.
	seeker *batch.Seeker
	closed bool
}

// NewReader returns a reader of the products that T has fields for, or an error if T does not fit the source.
// The context is used only during the call.
func NewReader[T any](ctx context.Context, source events.Source) (*Reader[T], error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := new(Reader[T])
	r.job = newJob(source, defaults(), r.decoder.bind)
	readNothing := func() (events.Range, error) { return events.Range{}, nil }
	if err := r.job.run(ctx, readNothing); err != nil {
		return nil, err
	}
	return r, nil
}

// Len returns the number of entries.
func (r *Reader[T]) Len() int64 { return r.job.entries.End }

// At returns the event of an entry, counting from 0. It is new, and yours to keep with all that it holds.
func (r *Reader[T]) At(ctx context.Context, entry int64) (*T, error) {
	switch {
	case r.closed:
		return nil, fmt.Errorf("the reader is closed: %w", fs.ErrClosed)
	case entry < 0 || entry >= r.Len():
		return nil, fmt.Errorf("there is no entry %d among %d", entry, r.Len())
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	w, err := r.around(ctx, entry)
	if err != nil {
		return nil, err
	}
	event, err := r.decoder.fill(make([]T, 1), w, entry)
	if err != nil {
		return nil, err
	}
	return &event[0], nil
}

// around returns a window that holds an entry.
func (r *Reader[T]) around(ctx context.Context, entry int64) (*batch.Window, error) {
	var w *batch.Window
	err := r.job.run(ctx, func() (failed events.Range, err error) {
		if r.seeker == nil {
			r.seeker = batch.NewSeeker(r.job.bound, r.job.products)
		}
		w, err = r.seeker.Around(entry)
		if err != nil {
			r.closeSeeker()
		}
		return w.Range, err
	})
	return w, err
}

func (r *Reader[T]) closeSeeker() {
	if r.seeker != nil {
		r.seeker.Close()
		r.seeker = nil
	}
}

// Close recycles the reader's buffers. It leaves the source open.
func (r *Reader[T]) Close() {
	r.closed = true
	r.closeSeeker()
}
