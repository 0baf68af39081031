package convert

import (
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/job/write"
	shaping "example.org/root2h5/internal/recipe"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
	"example.org/root2h5/recipe"
)

// Selection says which part of a file a job is about. The zero value is all of it.
//
// The event trees are those called Events, events, CollectionTree or EventData or, if there is none, all trees but those
// whose names mark them as bookkeeping. The friends of an event tree keep the same entries as it does. Other trees,
// such as Runs with its sums of weights, stay whole unless a glob is meant for them.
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
	// Triggers stores a boolean for each trigger path of a CMS EDM file, named as in NanoAOD. They come in addition to
	// what Keep takes, unless Keep names some of them.
	Triggers bool `json:"triggers,omitempty"`
	// StreamersFrom are ROOT files, by path or URL, that describe classes which the inputs do not.
	StreamersFrom []string `json:"-"`
}

// Shaping makes a training set of the event trees. The zero value leaves them as they are.
type Shaping struct {
	// Cut keeps the events for which it is true. docs/cuts.md describes the language.
	Cut string `json:"cut,omitempty"`
	// Pad has items GLOB=N, which store lists as arrays of N items.
	Pad []string `json:"pad,omitempty"`
	// Fill has items VALUE or GLOB=VALUE, for the places that padding leaves and, with [MissingFill], for the products
	// that an input lacks. A later one overrides an earlier.
	Fill []string `json:"fill,omitempty"`
	// Set has items NAME=VALUE, which each add a constant product.
	Set []string `json:"set,omitempty"`
	// Steps run in order, after Cut. Keep, Drop and Pad apply to what they leave. docs/recipes.md describes them.
	Steps []recipe.Step `json:"steps,omitempty"`
	// Samples, if there are any, divide the inputs. Each has constants of its own, and steps that run before Cut.
	Samples []recipe.Sample `json:"samples,omitempty"`
	// Split has items NAME = EXPR, which each make an output of the rows that pass. The name of the output then has to
	// hold {split}, which stands for NAME.
	Split []string `json:"split,omitempty"`
	// Shuffle, if not nil, is the seed by which all rows are put in a random order.
	Shuffle *int64 `json:"shuffle,omitempty"`
}

// Missing says what to do about a tree, product or member that only some inputs have. A trigger bit is always filled.
type Missing string

const (
	// MissingIsError refuses the job before any work.
	MissingIsError Missing = ""
	// MissingFill fills it with false, 0, NaN or an empty list, or as [Shaping].Fill says, and records where.
	MissingFill Missing = "fill"
	// MissingDrop leaves it out.
	MissingDrop Missing = "drop"
)

// Store is a kind of output.
type Store uint8

const (
	// HDF5 is one file.
	HDF5 Store = iota
	// NPY is a directory of .npy files.
	NPY
	// TTree is a ROOT file. docs/exporting.md says what it holds.
	TTree
)

var storeNames = []string{HDF5: "hdf5", NPY: "npy", TTree: "root"}

func (s Store) String() string {
	if int(s) >= len(storeNames) {
		return fmt.Sprint(uint8(s))
	}
	return storeNames[s]
}

// MarshalText returns the store's name.
func (s Store) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText sets the store from its name.
func (s *Store) UnmarshalText(name []byte) error {
	i := slices.Index(storeNames, string(name))
	if i < 0 {
		return fmt.Errorf("unknown store %q: use %s", name, english.WordSeries(storeNames, "or"))
	}
	*s = Store(i)
	return nil
}

// Serializer names the encoding of each row in the products and packed layouts.
// The zero value is MessagePack or, in an append, whatever the output has.
type Serializer string

const (
	// MessagePack is what any MessagePack library decodes.
	MessagePack Serializer = "msgpack"
	// ROOT is what TBufferFile writes.
	ROOT Serializer = "root"
)

// TTreeOptions say how to write a ROOT file.
type TTreeOptions struct {
	// Compression is zlib, zstd, lz4 or lzma, each with an optional :LEVEL from 1 to 9, or none.
	// If it is empty, it is [Options].Compression, or else zlib:1.
	Compression string
	// Flat writes no classes: vectors become counted arrays, and objects a branch for each member.
	Flat bool
}

// DefaultMemory is the budget for the whole process with up to 8 cores. Each further core adds 32 MiB.
const DefaultMemory = job.DefaultMemory

// Resources bound a job. They do not change its result. The zero value uses all cores and the default budget.
type Resources struct {
	// Batch is the most events in one batch; with 0, batches are sized from Memory.
	Batch   int64
	Memory  int64
	Threads int
	// Progress, if not nil, is called from any goroutine with the stored bytes that are done and that are to be done.
	// A job that starts over, or goes on to verify, counts from 0 again.
	Progress func(done, total int64)
	// Comm, if not nil, makes this process one rank of a parallel job. The caller closes it.
	Comm mpi.Comm
	// Ranks runs so many ranks as goroutines, which share the Memory and Threads.
	Ranks int
}

// Budget returns Memory or, if that is 0, the default for the threads and cores.
func (r Resources) Budget() int64 { return job.Resources(r).Budget() }

// Options say how to convert.
type Options struct {
	Selection
	Shaping
	Resources
	Missing Missing
	// SkipBadFiles leaves out whole any input that is absent or damaged, and records it.
	SkipBadFiles bool
	// Append adds to the output, if it exists, in its own layout and compression.
	Append bool
	// Resume continues from the last checkpoint, if there is one.
	Resume bool
	// Checkpoint is the time between checkpoints. With 0 it grows from 5 seconds to 2 minutes.
	Checkpoint time.Duration
	// Store is the kind of output. Layout, Compression and Chunk are for HDF5.
	Store  Store
	Layout layout.Layout
	// Compounds has items NAME=GLOB, which store products of the event trees together, as one dataset.
	Compounds []string
	// Serializer is for the products and packed layouts.
	Serializer Serializer
	// Compression, if it is the zero value, is [layout.DefaultCompression].
	Compression hdf5io.Compression
	// Lossy has items GLOB=LOSS, where LOSS is a [layout.Loss]. A later one overrides an earlier.
	Lossy []string
	// AtRoot also links the products of the event tree in the root group of an HDF5 file.
	AtRoot bool
	// Chunk is the bytes in a chunk before compression; with 0, it is chosen from Memory.
	Chunk int64
	// TTree is for the store of that name.
	TTree TTreeOptions
	// Force lets the output replace a file, or an npy directory that holds nothing else, though never the input.
	Force bool
	// Verify compares the output with the input before it is given its name.
	Verify bool
	// SkipStages times nothing, and leaves [Summary].Stages empty.
	SkipStages bool

	// intercept lets a test stand between the writer and the file.
	intercept func(hdf5io.Storage) hdf5io.Storage
}

func (o Options) forWriting() write.Options {
	return write.Options{
		Settings: record.Settings{
			Reading: record.NewReading(input.Selection(o.Selection), shaping.Shaping(o.Shaping), record.Missing(o.Missing)),
			Format: record.Format{
				Store: o.Store.String(), Layout: o.Layout, Serializer: string(o.Serializer),
				Compression: o.Compression, Chunk: o.Chunk, Compounds: o.Compounds, Lossy: o.Lossy, AtRoot: o.AtRoot,
			},
		},
		Resources:    job.Resources(o.Resources),
		SkipBadFiles: o.SkipBadFiles, Append: o.Append, Resume: o.Resume, Force: o.Force, Verify: o.Verify, SkipStages: o.SkipStages,
		Checkpoint: o.Checkpoint, Intercept: o.intercept, ROOT: write.ROOTOptions(o.TTree),
	}
}
