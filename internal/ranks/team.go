package ranks

import (
	"context"
	"errors"

	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/mpi"
)

// Team is the ranks that share a job. The zero value is one rank alone.
type Team struct{ Comm mpi.Comm }

// Rank returns the number of this rank, from 0.
func (t Team) Rank() int {
	if t.Comm == nil {
		return 0
	}
	return t.Comm.Rank()
}

// Size returns the number of ranks.
func (t Team) Size() int {
	if t.Comm == nil {
		return 1
	}
	return t.Comm.Size()
}

// IsLeader reports whether this is rank 0.
func (t Team) IsLeader() bool { return t.Rank() == 0 }

// Lead has rank 0 do something once all ranks have come this far, and has them wait until it is done.
func (t Team) Lead(ctx context.Context, do func() error) error {
	if t.Size() > 1 {
		if _, err := t.Comm.Gather(ctx, nil); err != nil {
			return err
		}
	}
	_, err := FromLeader(ctx, t, func() (bool, error) { return true, do() })
	return err
}

// Wait returns once all ranks have come this far.
func (t Team) Wait(ctx context.Context) error { return t.Lead(ctx, func() error { return nil }) }

// FromLeader has rank 0 alone find something out, and gives the result to all ranks.
func FromLeader[T any](ctx context.Context, t Team, find func() (T, error)) (result T, err error) {
	if t.IsLeader() {
		result, err = find()
	}
	if err != nil || t.Size() == 1 {
		return result, err
	}
	return Broadcast(ctx, t.Comm, result)
}

// Pool gives every rank the values of all, in rank order. Rank 0 makes one message of them, since each message that a
// rank decodes has a price.
func Pool[T any](ctx context.Context, t Team, mine []T) ([]T, error) {
	if t.Size() == 1 {
		return mine, nil
	}
	var all []T
	err := Gather(ctx, t.Comm, mine, func(_ int, values []T) error {
		all = append(all, values...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return Broadcast(ctx, t.Comm, all)
}

// Share returns the run of items that is this rank's, balanced by weight.
func Share[T any](t Team, items []T, weight func(T) int64) []T {
	weights := make([]int64, len(items))
	for i, item := range items {
		weights[i] = max(1, weight(item))
	}
	bounds := parallel.Partition(weights, t.Size())
	return items[bounds[t.Rank()]:bounds[t.Rank()+1]]
}

// Run calls work as one rank of comm, if that has several; or else on so many goroutines; or else alone.
// Any error but one that matches agreed ends the work of the other ranks.
func Run(ctx context.Context, comm mpi.Comm, goroutines int, agreed error, work func(context.Context, Team) error) error {
	asRank := func(comm mpi.Comm) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(comm.Context(), cancel)()
		err := work(ctx, Team{comm})
		if cause := context.Cause(comm.Context()); errors.Is(err, context.Canceled) && cause != nil {
			return cause
		}
		return err
	}
	switch {
	case comm != nil && comm.Size() > 1:
		err := asRank(comm)
		if !errors.Is(err, agreed) {
			comm.Abort(err)
		}
		return err
	case goroutines > 1:
		err := mpi.Run(ctx, goroutines, asRank)
		if failed, ok := errors.AsType[*mpi.RankError](err); ok {
			return failed.Err // which goroutine it was means nothing to the user
		}
		return err
	}
	return work(ctx, Team{})
}
