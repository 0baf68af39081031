package job

import (
	"cmp"
	"context"
	"runtime"

	"example.org/root2h5/batch"
	"example.org/root2h5/internal/ranks"
	"example.org/root2h5/mpi"
)

// DefaultMemory is the budget for the whole process, with up to 8 cores.
const DefaultMemory = 256 << 20

// DefaultMemoryFor returns the default budget for so many cores, each of which holds baskets and a batch.
func DefaultMemoryFor(cores int) int64 { return max(DefaultMemory, int64(cores)*DefaultMemory/8) }

// Resources bound a job, and do not change its result. convert.Resources describes the fields.
type Resources struct {
	Batch    int64
	Memory   int64
	Threads  int
	Progress func(done, total int64)
	Comm     mpi.Comm
	Ranks    int
}

// ThreadCount returns how many threads to work with.
func (r Resources) ThreadCount() int { return cmp.Or(r.Threads, runtime.GOMAXPROCS(0)) }

// Budget returns the memory for the whole process.
func (r Resources) Budget() int64 {
	switch {
	case r.Memory != 0:
		return r.Memory
	case r.Threads == 0 && r.Comm != nil && r.Comm.Size() > 1:
		return DefaultMemory // each rank of a host may see all its cores
	}
	return DefaultMemoryFor(min(r.ThreadCount(), runtime.NumCPU()))
}

// Eighths returns a part of the memory budget. Three eighths are for baskets and batches, and two for open chunks.
// The rest is for the program itself, the descriptions of the files and garbage.
func (r Resources) Eighths(n int64) int64 { return max(1, r.Budget()/8*n) }

// Pipeline returns the bounds for reading batches.
func (r Resources) Pipeline() batch.Options {
	return batch.Options{Events: r.Batch, Memory: r.Eighths(3), Threads: r.ThreadCount()}
}

// Divide returns the resources of each of n workers.
func (r Resources) Divide(n int) Resources {
	r.Memory = max(1, r.Eighths(8)/int64(n))
	r.Threads = max(1, r.ThreadCount()/n)
	return r
}

// HasRanks reports whether several ranks share the job.
func (r Resources) HasRanks() bool { return r.Ranks > 1 || r.Comm != nil && r.Comm.Size() > 1 }

// Run runs work on each rank that the resources have. A failure of one rank fails all. Only rank 0 gets a result.
func Run[T any](ctx context.Context, r Resources, work func(context.Context, ranks.Team, Resources) (*T, error)) (*T, error) {
	if r.Ranks > 1 && (r.Comm == nil || r.Comm.Size() == 1) {
		r = r.Divide(r.Ranks)
	}
	var result *T
	var resumable bool
	// All ranks come to a difference together, so it is a result and no reason to abort.
	err := ranks.Run(ctx, r.Comm, r.Ranks, ErrDifferent, func(ctx context.Context, team ranks.Team) error {
		own := r
		if !team.IsLeader() {
			own.Progress = nil
		}
		found, err := work(ctx, team, own)
		if team.IsLeader() && err == nil {
			result = found
		}
		if team.IsLeader() {
			resumable = isResumable(err)
		}
		return err
	})
	switch {
	case result != nil:
		return result, nil // rank 0 has finished, whatever stopped the others afterwards
	case resumable && !isResumable(err):
		return nil, ResumableError{err}
	}
	return nil, err
}
