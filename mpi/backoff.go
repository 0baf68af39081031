package mpi

import (
	"context"
	"math/rand/v2"
	"time"
)

// A backoff makes each pause between the polls of one goroutine half as long again as the last.
type backoff struct {
	shortest, longest, last time.Duration
}

// A wakeup cuts a pause short. It remembers one notification.
type wakeup chan struct{}

func (w wakeup) notify() {
	select {
	case w <- struct{}{}:
	default:
	}
}

func (b *backoff) reset() { b.last = 0 }

// sleep pauses, unless ctx ends or wake is notified. A notification also resets the backoff.
func (b *backoff) sleep(ctx context.Context, wake wakeup) {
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
		done, err := try()
		if done || err != nil {
			return err
		}
		b.sleep(ctx, nil)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
}
