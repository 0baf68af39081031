package mpi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
)

// Run runs a job of n ranks, each a goroutine that calls work and then closes its Comm.
// An error from work, or the end of ctx, fails the job. Run waits for every rank and returns the first failure.
func Run(ctx context.Context, n int, work func(Comm) error) error {
	if n < 1 {
		return fmt.Errorf("a job needs at least 1 rank, not %d", n)
	}
	job, fail := context.WithCancelCause(context.WithoutCancel(ctx))
	defer fail(nil)
	ranks := make(goroutines, n)
	for rank := range ranks {
		c := newComm(job, rank, n)
		c.transport = ranks
		c.fail = fail
		ranks[rank] = c
	}
	ranks[0].abortWith(ctx)
	var running sync.WaitGroup
	for _, c := range ranks {
		running.Go(func() {
			err := errors.New("its goroutine exited")
			defer func() {
				if err != nil { // unlike Abort, this counts even if work has closed c
					fail(&RankError{c.rank, err})
				}
			}()
			err = work(c)
			if err == nil {
				err = c.Close(ctx)
			}
		})
	}
	running.Wait()
	return context.Cause(job)
}

// singleRank returns the only rank of a job.
func singleRank(ctx context.Context) Comm {
	c := newComm(context.WithoutCancel(ctx), 0, 1)
	c.transport = goroutines{c}
	c.abortWith(ctx)
	return c
}

// goroutines is the transport between the ranks of one process.
type goroutines []*comm

func (g goroutines) post(_ context.Context, to int, h header, data []byte) error {
	g[to].mailbox.put(inMemory(h, bytes.Clone(data)))
	return nil
}

func (goroutines) expect() {}
