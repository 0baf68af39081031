package root2h5

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
	"example.org/root2h5/schema"
)

// Option changes a default. To give one to a function that it does not apply to is an error.
type Option struct {
	name  string
	apply func(*settings)
	err   error
}

const defaultTree = "Events"

type settings struct {
	tree        string // empty unless it was chosen
	overwrite   bool
	appends     bool
	resumes     bool
	comm        mpi.Comm
	layout      layout.Layout
	serializer  layout.Serializer
	compression hdf5io.Compression
	lossy       []layout.LossyProduct // without their tree
	attributes  schema.Attributes     // of the tree
	byProduct   map[string]schema.Attributes
	entries     events.Range
	memory      int64
	threads     int
}

func defaults() settings {
	return settings{
		compression: layout.DefaultCompression, byProduct: map[string]schema.Attributes{},
		entries: events.All, memory: 128 << 20, threads: runtime.GOMAXPROCS(0),
	}
}

// Tree names the tree to write or to open, with slashes after any directories. The default is Events,
// or, for [Open], the file's only tree. If a file has several trees of one path, they are Events~1, Events~2 and so on.
func Tree(path string) Option {
	return Option{name: "Tree", apply: func(s *settings) { s.tree = path }}
}

// Overwrite lets [Create] and [CreateFile] replace a file, at the moment when the new one is complete.
func Overwrite() Option {
	return Option{name: "Overwrite", apply: func(s *settings) { s.overwrite = true }}
}

// Append has [Create] and [CreateFile] add to the file, if it exists. The file keeps its layout and compression.
// A tree that it has already gets the new events at its end, and has to have the same products, types and units.
func Append() Option {
	return Option{name: "Append", apply: func(s *settings) { s.appends = true }}
}

// Resume has [CreateFile] go on from the last [FileWriter.Checkpoint] of an earlier run, if there is one.
// Together with [Append] it writes to a copy of the file, since checkpoints must not show in the file itself.
func Resume() Option {
	return Option{name: "Resume", apply: func(s *settings) { s.resumes = true }}
}

// Ranks has [Create] and [CreateFile] write one file together with the other ranks of a parallel job.
// All ranks create the file, add the same trees, take checkpoints and close it, in the same order.
// Each writes its own events. A failure or a Discard on one rank aborts the job. The caller closes comm.
func Ranks(comm mpi.Comm) Option {
	return Option{name: "Ranks", apply: func(s *settings) { s.comm = comm }}
}

// Attributes gives attributes to the tree that is written. A value is a string or a finite number.
// [FileWriter.SetAttributes] gives them to the file.
func Attributes(attributes schema.Attributes) Option {
	normal, err := attributes.Normalized()
	return Option{name: "Attributes", apply: func(s *settings) { s.attributes = s.attributes.With(normal) }, err: err}
}

// ProductAttributes gives attributes to one product of the tree that is written.
// For units there is also a tag, as in `units:"GeV"`.
func ProductAttributes(product string, attributes schema.Attributes) Option {
	normal, err := attributes.Normalized()
	return Option{name: "ProductAttributes", err: err, apply: func(s *settings) {
		s.byProduct[product] = s.byProduct[product].With(normal)
	}}
}

// Layout chooses how a new file is arranged: [layout.Columns], the default, or another.
func Layout(l layout.Layout) Option {
	return Option{name: "Layout", apply: func(s *settings) { s.layout = l }}
}

// Serializer lets [Open] and [OpenImage] read rows that are not MessagePack. For rows in ROOT's encoding,
// pass the Serializer of package serialize/tbuffer. That package is apart, so only programs that need it link it.
func Serializer(rows layout.Serializer) Option {
	return Option{name: "Serializer", apply: func(s *settings) { s.serializer = rows }}
}

// Compression sets the codec of a new file: "deflate:1", the default, to "deflate:9", or "none";
// or, for readers that have HDF5's plugins, "zstd:1" to "zstd:22", or "lz4".
func Compression(codec string) Option {
	c, err := hdf5io.ParseCompression(codec)
	return Option{name: "Compression", apply: func(s *settings) { s.compression = c }, err: err}
}

// Lossy stores the floats of the named products with a [layout.Loss], such as "bits:10"
// or "zfp:accuracy=1e-3". It can be given again. ZFP also takes a product of int32 or int64.
// With [CreateFile], the products are those of the tree that the option [Tree] names, which by default is Events.
func Lossy(loss string, products ...string) Option {
	parsed, err := layout.ParseLoss(loss)
	return Option{name: "Lossy", err: cmp.Or(err, errorUnless(len(products) > 0, "it names no product")), apply: func(s *settings) {
		for _, name := range products {
			s.lossy = append(s.lossy, layout.LossyProduct{Name: name, Loss: parsed})
		}
	}}
}

// Entries limits [Events] and [Column] to the entries from start up to, but not including, end.
// The range may reach past the last entry.
func Entries(start, end int64) Option {
	return Option{
		name: "Entries", apply: func(s *settings) { s.entries = events.Range{Start: start, End: end} },
		err: errorUnless(0 <= start && start <= end, "%d to %d is not a range", start, end),
	}
}

// Limits bounds the bytes of buffers and the background threads of each tree that is written, of [Events] or of [Column].
// A zero keeps the default: 128 MiB, or one thread for each core.
func Limits(memory int64, threads int) Option {
	const mostThreads = 1 << 12
	return Option{
		name: "Limits",
		apply: func(s *settings) {
			s.memory = cmp.Or(memory, s.memory)
			s.threads = cmp.Or(threads, s.threads)
		},
		err: errorUnless(memory >= 0 && 0 <= threads && threads <= mostThreads,
			"%d bytes are negative, or %d threads are not from 0 to %d", memory, threads, mostThreads),
	}
}

func errorUnless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// configure applies the options that were given to a function. An option that is not named in takes is an error.
func configure(function string, options []Option, takes ...string) (settings, error) {
	s := defaults()
	for _, o := range options {
		switch {
		case o.apply == nil:
		case !slices.Contains(takes, o.name):
			return s, fmt.Errorf("the option %s does not apply to %s", o.name, function)
		case o.err != nil:
			return s, fmt.Errorf("option %s: %w", o.name, o.err)
		default:
			o.apply(&s)
		}
	}
	return s, nil
}

// half returns half of the memory. One half is for batches of events, and the other for the chunks that are open.
func (s settings) half() int64 { return max(1, s.memory/2) }

func (s settings) batches() batch.Options { return batch.Options{Memory: s.half(), Threads: s.threads} }

func (s settings) file() layout.Options {
	for i := range s.lossy {
		s.lossy[i].Tree = s.treePath()
	}
	return layout.Options{
		EventTree: s.treePath(), Layout: s.layout, Compression: s.compression, Lossy: s.lossy, OpenChunkBytes: s.half(), Threads: s.threads,
		SeveralOpen: true,
	}
}

func (s settings) treePath() []string { return strings.Split(cmp.Or(s.tree, defaultTree), "/") }
