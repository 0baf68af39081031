package layout

import (
	"cmp"
	"runtime"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/eventid"
)

// DefaultCompression is the fastest that libhdf5 reads without a plugin.
var DefaultCompression = hdf5io.Compression{Codec: hdf5io.Deflate, Level: 1}

// Options says how a file is written.
type Options struct {
	Layout Layout
	// Serializer is for the products and packed layouts; nil is MessagePack.
	Serializer Serializer
	// EventTree is the path of the tree of events, if any. The packed layout also links that tree as /Lumi, with its Event_IDs.
	EventTree []string
	// AtRoot also links the products and compounds of EventTree, or of the first tree if EventTree is nil, in the root group.
	// A name that the root group needs for something else is an error. A continued or replaced file keeps its links.
	AtRoot bool
	// EventIDs, if not nil, identifies the events of that tree in place of its products. The converter sets it
	// when the output lacks the products that number the events.
	EventIDs eventid.Reader
	// SeveralOpen lets AddTree and AddObject be called while other trees are open. Each tree has its own OpenChunkBytes.
	SeveralOpen bool
	// Compression is applied to each chunk after a shuffle. Chunks also get a Fletcher32 checksum, except with deflate,
	// which has its own.
	Compression hdf5io.Compression
	// Lossy lists the products that are not stored exactly. A tree that is continued keeps the losses that it has.
	Lossy []LossyProduct
	// WillContinue, if not nil, is asked when a tree is closed whether it is to get more entries after [Reopen].
	// If so, partial chunks skip ZFP until they are full. If not, ZFP compresses them, and they turn lossless if they grow.
	WillContinue func() bool
	// ChunkBytes is the size of a chunk before compression, rounded down to whole rows but to at least one.
	// With 0 it is 128 KiB, or as little as 4 KiB if that is what OpenChunkBytes allows.
	ChunkBytes int64
	// OpenChunkBytes is the memory for the partly filled chunks of one tree; 0 means 64 MiB.
	OpenChunkBytes int64
	// Threads is how many chunks are compressed at once when a tree is closed or an object is added;
	// 0 means one for each core.
	Threads int
	// Replaces, if not nil, is the file that this one is written to take the place of. It must have passed
	// [File.CheckContinuable], and stay open and unchanged until the last Close. Each directory, tree and object gets,
	// when it is first added, the attributes and groups that other programs added at the same path there.
	// An addition to a product or member that the new tree or object lacks is refused. Trees and objects that are
	// never added are not looked at. A job that closes and reopens its file gives the same Replaces each time.
	Replaces *File
	// StartOver makes [Reopen] begin with an empty file, as [NewWriter] does, but after the end of the old content.
	// That stays readable until Close, and then is dead space.
	StartOver bool
	// Checked tells [Reopen] that the file is known to pass [File.CheckContinuable], so that it is not checked again:
	// the caller has just checked or written it, and has kept other programs from it since.
	Checked bool
}

// ReadOptions says how a file is read.
type ReadOptions struct {
	// SkipChecksums returns the values that are in the file even if they are not those that were written.
	SkipChecksums bool
	// Serializer reads the rows of a file that names it. MessagePack needs none.
	Serializer Serializer
}

const (
	defaultOpenChunkBytes = 64 << 20
	// usualChunkBytes keeps the byte planes of 4-byte numbers near enough for deflate to repeat one.
	usualChunkBytes = 128 << 10
)

// chunkBytes returns the size of the chunks of a tree with so many datasets.
func (o Options) chunkBytes(datasets int) int64 {
	if o.ChunkBytes > 0 {
		return o.ChunkBytes
	}
	share := cmp.Or(o.OpenChunkBytes, defaultOpenChunkBytes) / int64(max(datasets, 1))
	share += share / 4 // chunks fill at different rates, and take memory only as they do
	if o.Layout.traits().onlyRowChecksums {
		share -= checksumChunk // a product's row checksums have an open chunk too
	}
	return columnar.BlockBytes(min(share, usualChunkBytes))
}

func (o Options) threads() int { return cmp.Or(o.Threads, runtime.GOMAXPROCS(0)) }

func (o Options) filters() hdf5io.Filters {
	c := o.Compression
	return hdf5io.Filters{Shuffle: c.Compresses(), Compression: c, Fletcher32: c.Codec != hdf5io.Deflate}
}
