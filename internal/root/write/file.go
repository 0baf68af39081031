package write

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"runtime"
	"sync/atomic"
	"time"

	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/root/zip"
)

// Options say how to write a file.
type Options struct {
	// Name is what the file calls itself.
	Name        string
	Compression zip.Setting
	// Threads bounds the goroutines that the writer starts itself. With 0 it uses all cores.
	Threads int
	// Flat writes every product as one that has no class.
	Flat bool
	// Trees are those that will be added, as far as that is known. Any other gets clusters of 10,000 entries.
	Trees []TreeSize
}

// TreeSize tells the writer how many entries of a tree make a good cluster.
type TreeSize struct {
	Path []string
	// Bytes estimates the size of the entries, uncompressed.
	Entries, Bytes int64
}

// Output is where a file goes. It must be empty, and safe for concurrent use.
// The writer reads from it only the lengths of arrays that need a new counter.
type Output interface {
	io.WriterAt
	io.ReaderAt
}

// File is a ROOT file that is being written. It is an [events.StoreWriter].
type File struct {
	Report
	options Options
	out     Output
	// end is where the next record goes.
	end  atomic.Int64
	date uint32
	uuid []byte
	// directories starts with the top of the file.
	directories []*directory
	streamers   wire.StreamerList
	// catalog has the classes of the inputs.
	catalog *wire.Catalog
	// attached are the objects that belong to trees.
	attached []attachment
	// open is the tree that is being written, if any.
	open *tree
}

// Report lists what a file holds in another way than it was given.
type Report struct {
	// Counters are the branches that were added to hold the lengths of lists, each as TREE/BRANCH.
	Counters []string
	// Flattened are the products that have a class, but could not be written as objects of it.
	Flattened []Remark
	// Zeroed are the products that lack members of their class. Those are written as zero or empty.
	Zeroed []string
	// LeftOut are the objects that could not be written.
	LeftOut []Remark
}

// Remark says why a product or object is in a [Report].
type Remark struct {
	Path          []string
	Class, Reason string
}

const (
	// firstRecord is where the header ends.
	firstRecord = 100
	// rootVersion is that of the ROOT whose classes are written.
	rootVersion = 63800
)

// New starts a file. It is complete once it has been closed.
func New(out Output, options Options) *File {
	options.Compression = cmp.Or(options.Compression, zip.DefaultSetting)
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	f := &File{options: options, out: out, date: dateOf(time.Now()), uuid: newUUID(), catalog: wire.NewCatalog()}
	f.end.Store(firstRecord)
	f.addDirectory(&key{class: "TFile", name: options.Name}, textLen(options.Name)+textLen(""))
	return f
}

// AddStreamers adds the streamer infos of an input, whose references count from keyLen bytes before the record.
// Call it before anything else is added.
func (f *File) AddStreamers(record []byte, keyLen int) error {
	err := f.streamers.AddRecord(record, keyLen)
	f.catalog = f.streamers.Catalog()
	return err
}

// SetMeta does nothing: a ROOT file has no place for it that other programs would pass over.
func (f *File) SetMeta(string, []byte) {}

// reserve returns the position of n new bytes at the end of the file.
func (f *File) reserve(n int) int64 { return f.end.Add(int64(n)) - int64(n) }

// writePlain writes a record that ROOT never compresses.
func (f *File) writePlain(k *key, object []byte) error {
	k.size = len(object)
	return f.writeStored(k, object)
}

func (f *File) writeCompressed(k *key, object []byte) error {
	k.size = len(object)
	stored, err := zip.Compress(nil, object, 0, f.options.Compression)
	if err != nil {
		return err
	}
	return f.writeStored(k, stored)
}

func (f *File) writeStored(k *key, stored []byte) error {
	if err := k.check(); err != nil {
		return err
	}
	k.stored = len(stored)
	k.at = f.reserve(k.len() + k.stored)
	_, err := f.out.WriteAt(append(k.append(nil, f.date), stored...), k.at)
	return err
}

func (f *File) writeInstance(k *key, o *wire.Instance) error {
	object, err := wire.Encode(f.catalog, o, k.len())
	if err != nil {
		return err
	}
	return f.writeCompressed(k, object)
}

var errOpenTree = errors.New("a tree is still being written")

// Close completes the file. It does not close the output.
func (f *File) Close() error {
	if f.open != nil {
		return errOpenTree
	}
	top := f.directories[0]
	streamers := f.keyIn(top, "TList", "StreamerInfo", "Doubly linked list")
	if err := f.writeInstance(streamers, f.streamers.List()); err != nil {
		return err
	}
	for _, d := range f.directories {
		if err := f.writeDirectory(d); err != nil {
			return err
		}
	}
	free, err := f.writeFreeSpace()
	if err != nil {
		return err
	}
	_, err = f.out.WriteAt(f.header(streamers, free), 0)
	return err
}

// writeFreeSpace writes the list of free segments (io/doc/TFile/freesegments.md). It has one, after the file's end.
func (f *File) writeFreeSpace() (*key, error) {
	const version, growth, mostOfRecord = 1, 1_000_000_000, 1 << 16
	top := f.directories[0]
	k := f.keyIn(top, top.class, top.name, top.title)
	last := max(wideFrom, (f.end.Load()+mostOfRecord)/growth*growth+growth)
	isWide := last > wideFrom
	segment := func(first int64) []byte {
		return appendPosition(appendPosition(appendVersion(nil, version, isWide), first, isWide), last, isWide)
	}
	return k, f.writePlain(k, segment(f.end.Load()+int64(k.len()+len(segment(0)))))
}

// header returns the start of the file (io/doc/TFile/header.md).
func (f *File) header(streamers, free *key) []byte {
	const wideFile = 1_000_000
	version := uint32(rootVersion)
	pointerSize := byte(4)
	isWide := f.end.Load() >= wideFrom
	if isWide {
		version += wideFile
		pointerSize = 8
	}
	b := binary.BigEndian.AppendUint32([]byte("root"), version)
	b = binary.BigEndian.AppendUint32(b, firstRecord)
	b = appendPosition(b, f.end.Load(), isWide)
	b = appendPosition(b, free.at, isWide)
	b = binary.BigEndian.AppendUint32(b, uint32(free.len()+free.stored))
	b = binary.BigEndian.AppendUint32(b, 1) // the number of free segments
	b = binary.BigEndian.AppendUint32(b, uint32(f.directories[0].nameLen))
	b = append(b, pointerSize)
	b = binary.BigEndian.AppendUint32(b, uint32(f.options.Compression))
	b = appendPosition(b, streamers.at, isWide)
	b = binary.BigEndian.AppendUint32(b, uint32(streamers.len()+streamers.stored))
	b = append(b, f.uuid...)
	return append(b, make([]byte, firstRecord-len(b))...)
}
