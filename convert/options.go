package convert

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
	"unicode/utf8"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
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

	// firstRevision says that the selection is, or continues, one in a record of revision 0.
	firstRevision bool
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
	// Comm, if not nil, makes this process one rank of a parallel job. The caller closes it.
	Comm mpi.Comm
	// Ranks runs so many ranks as goroutines, which share the Memory and Threads.
	Ranks int
}

// Options say how to convert.
type Options struct {
	Selection
	Shaping
	Resources
	Missing Missing
	// SkipBadFiles leaves out whole any input that cannot be read, and records it.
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
	// Chunk is the bytes in a chunk before compression; with 0, it is chosen from Memory.
	Chunk int64
	// Force lets the output replace a file, or an npy directory that holds nothing else, though never the input.
	Force bool
	// Verify compares the output with the input before it is given its name.
	Verify bool
	// SkipStages times nothing, and leaves [Summary].Stages empty.
	SkipStages bool

	// intercept lets a test stand between the writer and the file.
	intercept func(hdf5io.Storage) hdf5io.Storage
}

// check refuses a job that cannot be meant, before anything is opened.
func (o Options) check(inputs []string, output string) error {
	switch {
	case len(inputs) == 0:
		return errors.New("there is no input")
	case o.Missing != MissingIsError && o.Missing != MissingFill && o.Missing != MissingDrop:
		return fmt.Errorf("--missing is fill or drop, not %q", o.Missing)
	case o.Checkpoint < 0:
		return errors.New("--checkpoint cannot be negative")
	case o.Append && o.Force:
		return errors.New("--append keeps the output and --force replaces it: choose one")
	}
	return cmp.Or(o.Compression.Validate(), o.checkTexts(), o.checkStore(), o.checkCompounds(), o.checkLossy(), checkFiles(inputs, output, o.partialName(output)))
}

// checkTexts refuses what the record's JSON would alter, so that verify could not repeat it.
func (o Options) checkTexts() error {
	for _, text := range slices.Concat(o.Trees, o.Keep, o.Drop, []string{o.Cut}, o.Pad, o.Fill, o.Set, o.Compounds, o.Lossy) {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%q is not UTF-8; in a glob, * can stand for such bytes", text)
		}
	}
	return nil
}

// checkFiles refuses a remote output, and a file that is given twice, by any name. Copies are found out later, by
// their content.
func checkFiles(inputs []string, output, partialName string) error {
	if remote.IsURL(output) {
		return fmt.Errorf("%s: the output has to be a local file", remote.Redact(output))
	}
	final, _ := os.Stat(output)
	partial, _ := os.Stat(partialName)
	type file struct {
		name string
		info os.FileInfo
	}
	bySize := map[int64][]file{}
	for _, name := range inputs {
		info, err := os.Stat(name)
		if err != nil {
			continue // remote, or reported when it is opened
		}
		if os.SameFile(info, final) || os.SameFile(info, partial) || info.IsDir() && final != nil && isInside(output, info) {
			return fmt.Errorf("%s is an input, which is never replaced", output)
		}
		if i := slices.IndexFunc(bySize[info.Size()], func(f file) bool { return os.SameFile(f.info, info) }); i >= 0 {
			return errTwice(name, bySize[info.Size()][i].name)
		}
		bySize[info.Size()] = append(bySize[info.Size()], file{name, info})
	}
	return nil
}

// isInside reports whether an existing file is anywhere below a directory.
func isInside(name string, directory os.FileInfo) bool {
	name, _ = filepath.Abs(name)
	for name, _ = filepath.EvalSymlinks(name); name != filepath.Dir(name); name = filepath.Dir(name) {
		if parent, _ := os.Stat(filepath.Dir(name)); os.SameFile(parent, directory) {
			return true
		}
	}
	return false
}

func errTwice(name, other string) error {
	return fmt.Errorf("%s is the same file as %s, so its events would be counted twice", name, other)
}

func (r Resources) threads() int { return cmp.Or(r.Threads, runtime.GOMAXPROCS(0)) }

// The budget is shared out in eighths: three for baskets and batches, two for open chunks, and the rest for the
// program itself, the descriptions of the files and garbage.
func (r Resources) eighths(n int64) int64 { return max(1, cmp.Or(r.Memory, DefaultMemory)/8*n) }

func (r Resources) pipeline() batch.Options {
	return batch.Options{Events: r.Batch, Memory: r.eighths(3), Threads: r.threads()}
}

func (o Options) layout() layout.Options {
	return layout.Options{
		Layout: o.Layout, Compression: cmp.Or(o.Compression, layout.DefaultCompression),
		Serializer: o.Serializer.option(), ChunkBytes: o.Chunk, OpenChunkBytes: o.eighths(2), Threads: o.threads(),
	}
}
