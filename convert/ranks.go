package convert

import (
	"context"
	"errors"

	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/mpi"
)

// team is the ranks that share a job. Without a Comm it is this one alone, and nothing is sent.
type team struct{ comm mpi.Comm }

func (t team) rank() int {
	if t.comm == nil {
		return 0
	}
	return t.comm.Rank()
}

func (t team) size() int {
	if t.comm == nil {
		return 1
	}
	return t.comm.Size()
}

func (t team) leads() bool { return t.rank() == 0 }

// pool gives every rank the values of all, in rank order. Rank 0 makes one message of them, since each that a rank
// decodes has a price.
func pool[T any](ctx context.Context, t team, mine []T) ([]T, error) {
	if t.size() == 1 {
		return mine, nil
	}
	var all []T
	err := ranks.Gather(ctx, t.comm, mine, func(_ int, values []T) error {
		all = append(all, values...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ranks.Broadcast(ctx, t.comm, all)
}

// lead has rank 0 do something once all ranks have come this far, and has them wait until it is done.
func (t team) lead(ctx context.Context, do func() error) error {
	if t.size() == 1 {
		return do()
	}
	_, err := t.comm.Gather(ctx, nil)
	if err == nil && t.leads() {
		err = do()
	}
	if err == nil {
		_, err = t.comm.Broadcast(ctx, nil)
	}
	return err
}

// wait returns once all ranks have come this far.
func (t team) wait(ctx context.Context) error { return t.lead(ctx, func() error { return nil }) }

// fromLeader has rank 0 alone find something out, and gives the result to all ranks.
func fromLeader[T any](ctx context.Context, t team, find func() (T, error)) (result T, err error) {
	if t.leads() {
		result, err = find()
	}
	if err != nil || t.size() == 1 {
		return result, err
	}
	return ranks.Broadcast(ctx, t.comm, result)
}

// share returns the part of some items that is this rank's, balanced by weight.
func share[T any](t team, items []T, weight func(T) int64) []T {
	weights := make([]int64, len(items))
	for i, item := range items {
		weights[i] = max(1, weight(item))
	}
	bounds := parallel.Partition(weights, t.size())
	return items[bounds[t.rank()]:bounds[t.rank()+1]]
}

// onRanks runs a job as the resources say: alone, as one rank of a launched job, or as several goroutine ranks.
// A failure of one rank fails all. Only rank 0 gets the summary.
func onRanks(ctx context.Context, r Resources, job func(context.Context, team, Resources) (*Summary, error)) (summary *Summary, err error) {
	asRank := func(comm mpi.Comm, r Resources) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(comm.Context(), cancel)()
		if comm.Rank() > 0 {
			r.Progress = nil
		}
		result, err := job(ctx, team{comm}, r)
		if cause := context.Cause(comm.Context()); errors.Is(err, context.Canceled) && cause != nil {
			if resumable, ok := errors.AsType[ResumableError](err); ok {
				resumable.Err = cause
				return resumable
			}
			return cause
		}
		if comm.Rank() == 0 {
			summary = result
		}
		return err
	}
	switch {
	case r.Comm != nil && r.Comm.Size() > 1:
		// All ranks come to a difference together, so it is a result and not a failure.
		err = asRank(r.Comm, r)
		if !errors.Is(err, ErrDifferent) {
			r.Comm.Abort(err)
		}
	case r.Ranks > 1:
		each := r
		each.Memory = max(1, r.eighths(8)/int64(r.Ranks))
		each.Threads = max(1, r.threads()/r.Ranks)
		var ofLeader error
		err = mpi.Run(ctx, r.Ranks, func(comm mpi.Comm) error {
			err := asRank(comm, each)
			if comm.Rank() == 0 {
				ofLeader = err
			}
			return err
		})
		if failed, ok := errors.AsType[*mpi.RankError](err); ok {
			err = failed.Err // which goroutine it was means nothing to the user
		}
		if ofLeader == nil && summary != nil {
			return summary, nil // it has committed, whatever stopped the others afterwards
		}
		if isResumable(ofLeader) && !isResumable(err) {
			err = ResumableError{err}
		}
	default:
		return job(ctx, team{}, r)
	}
	return summary, err
}

func isResumable(err error) bool {
	_, is := errors.AsType[ResumableError](err)
	return is
}
