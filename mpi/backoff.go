package mpi

import (
	"context"
	"math/rand/v2"
	"time"
)

// A backoff spaces the polls of one goroutine ever wider, so that a wait is drawn out by a fraction at most.
type backoff struct {
	shortest, longest, last time.Duration
}

// A bell cuts a pause short. It has room for one ring.
type bell chan struct{}

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

func (b *backoff) reset() { b.last = 0 }

// sleep pauses, unless ctx ends or wake rings, which also starts the pauses afresh.
func (b *backoff) sleep(ctx context.Context, wake bell) {
	b.last = min(b.longest, max(b.shortest, b.last+b.last/2))
	select {
	case <-time.After(b.last - rand.N(b.last/4+1)): // jitter keeps ranks from polling in step
	case <-wake:
		b.reset()
	case <-ctx.Done():
	}
}

// poll calls try until it is done or fails, or ctx ends.
func (b *backoff) poll(ctx context.Context, try func() (done bool, err error)) error {
	for {
		if done, err := try(); done || err != nil {
			return err
		}
		b.sleep(ctx, nil)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
}
