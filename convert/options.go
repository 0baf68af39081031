package convert

import (
	"cmp"
	"runtime"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/layout"
)

// Selection says which part of a file a job is about. The zero value is all of it.
//
// The event trees are those called Events, events or CollectionTree or, if there is none, all trees. The others hold
// bookkeeping, such as the sums of weights in Runs, and stay whole unless a glob is meant for them.
type Selection struct {
	// Trees are globs for the paths of trees and of the objects beside them.
	Trees []string `json:"trees,omitempty"`
	// Keep are globs for the products of the event trees. One that matches none of those
	// is tried on the other trees, and on TREE/PRODUCT.
	Keep []string `json:"keep,omitempty"`
	// Drop are globs for PRODUCT or TREE/PRODUCT in any tree. They override Keep.
	Drop []string `json:"drop,omitempty"`
	// Entries, if not nil, is the range to take from the event trees. It may reach past their end.
	Entries *events.Range `json:"entries,omitempty"`
	// Recover takes what is whole from a ROOT file that is cut off or was never closed.
	Recover bool `json:"recover,omitempty"`
}

// DefaultMemory is the budget for the whole process.
const DefaultMemory = 256 << 20

// Resources bound a job. They do not change its result. The zero value uses all cores and DefaultMemory.
type Resources struct {
	// Batch is the most events in one batch; with 0, batches are sized from Memory.
	Batch   int64
	Memory  int64
	Threads int
	// Progress, if not nil, is called from any goroutine with the stored bytes that are done and that are to be done.
	// A job that starts over, or goes on to verify, counts from 0 again.
	Progress func(done, total int64)
}

// Options say how to convert.
type Options struct {
	Selection
	Resources
	// Store is the kind of output. Layout, Deflate and Chunk are for HDF5.
	Store  Store
	Layout layout.Layout
	// Deflate is the compression level, from 1 to 9. 0 is DefaultDeflate, and NoCompression is none.
	Deflate int
	// Chunk is the bytes in a chunk before compression; with 0, it is chosen from Memory.
	Chunk int64
	// Force lets the output replace a file, or an npy directory that holds nothing else, though never the input.
	Force bool
	// Verify compares the output with the input before it is given its name.
	Verify bool
}

// Values of Options.Deflate.
const (
	DefaultDeflate = 1
	NoCompression  = -1
)

func (r Resources) threads() int { return cmp.Or(r.Threads, runtime.GOMAXPROCS(0)) }

// The budget is shared out in eighths: three for baskets and batches, two for open chunks, and the rest for the
// program itself, the descriptions of the files and garbage.
func (r Resources) eighths(n int64) int64 { return max(1, cmp.Or(r.Memory, DefaultMemory)/8*n) }

func (r Resources) pipeline() batch.Options {
	return batch.Options{Events: r.Batch, Memory: r.eighths(3), Threads: r.threads()}
}

func (o Options) layout() layout.Options {
	return layout.Options{
		Layout: o.Layout, Deflate: max(0, cmp.Or(o.Deflate, DefaultDeflate)),
		ChunkBytes: o.Chunk, OpenChunkBytes: o.eighths(2), Threads: o.threads(),
	}
}
