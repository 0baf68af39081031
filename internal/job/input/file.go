package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/root/edm"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/rootio"
)

// File is a ROOT file or a conversion, seen as its trees and objects.
type File struct {
	*Storage
	// Conversion is nil for a ROOT file.
	Conversion *Conversion
	Keys       []Key
	// Friends has the paths of the trees of a conversion whose rows belong together. Only its record knows them.
	Friends []string
	// EDM reads the tables that the file has if it is one of CMS's, or a conversion of some.
	EDM *edm.File

	root *rootio.File
	// firstRevision says that only histograms, parameters and texts are taken besides the trees.
	firstRevision bool
}

// Key is one thing in a file. It is a tree, an object, or neither, and then it cannot be converted.
type Key struct {
	// Path is its directories and then its name.
	Path         []string
	Class, Title string
	// OpenTree is set for a tree.
	OpenTree func() (events.Source, error)

	// readObject is set for an object, and also returns what is attached to it. bytes is about its size in memory.
	readObject func() (*events.Object, []*rootio.Key, error)
	bytes      int64
	isAttached bool
	// unreadable says why the key is neither, if not for its class.
	unreadable  string
	olderCycles []int
}

// SkippedKey is something in a ROOT file that an output does not hold.
type SkippedKey struct {
	Path   string `json:"path"`
	Class  string `json:"class"`
	Reason string `json:"reason"`
}

// JoinPath returns a path as users write it.
func JoinPath(names []string) string { return strings.Join(names, "/") }

// PathKey returns a path as the key of a map. Unlike JoinPath, it tells a slash in a name from one between names.
func PathKey(names []string) string { return strings.Join(names, "\x00") }

// Options say how to read a file.
type Options struct {
	// Recover takes what is whole of an incomplete file.
	Recover bool
	// FirstRevision gives a ROOT file the keys, products and types that the first release gave it.
	FirstRevision bool
	// Lenders have been parsed.
	Lenders []*Lender
	// Triggers adds the trigger paths of an EDM file to its products. Names are those that expressions use, and
	// can be paths even without Triggers, or the labels of modules.
	Triggers bool
	Names    []string
	// Resources bound the decoding of an Arrow input.
	Resources job.Resources
	// References says that expressions follow references.
	References bool
}

// Open opens a ROOT file, a conversion or an Arrow stream, by path or URL. The context governs a remote file until it is closed.
func Open(ctx context.Context, name string, options Options) (*File, error) {
	f, err := open(ctx, name, func(f *File) error {
		if f.isConversion() {
			return f.lockAndReadConversion()
		}
		if f.isArrow() {
			return f.readArrow(ctx, options.Resources)
		}
		return f.readROOT(ctx, name, options)
	})
	if err == nil {
		f.readEDM(ctx, options)
	}
	return f, err
}

// ErrNotConversion is the error of OpenConversion for any other file.
var ErrNotConversion = errors.New("not an HDF5 file")

// OpenConversion opens a file or directory that has to be one of our outputs.
func OpenConversion(ctx context.Context, name string) (*File, error) {
	return openConversion(ctx, name, (*File).lockAndReadConversion)
}

// OpenClaimed is OpenConversion for a file that this job has claimed, and whose lock is therefore the job's own.
func OpenClaimed(ctx context.Context, name string) (*File, error) {
	return openConversion(ctx, name, (*File).readConversion)
}

func openConversion(ctx context.Context, name string, read func(*File) error) (*File, error) {
	if !remote.IsURL(name) {
		wholefile.Refresh(name) // another host may just have written it
	}
	return open(ctx, name, func(f *File) error {
		if !f.isConversion() {
			return fmt.Errorf("%s: %w", f.Name, ErrNotConversion)
		}
		return read(f)
	})
}

func open(ctx context.Context, name string, read func(*File) error) (*File, error) {
	storage, err := openStorage(ctx, name)
	if err != nil {
		return nil, err
	}
	f := &File{Storage: storage}
	if err := read(f); err != nil {
		defer storage.Close()
		return nil, storage.Explain(err)
	}
	return f, nil
}

// Close closes the file. Its trees may no longer be read.
func (f *File) Close() error {
	if f.Conversion != nil {
		f.Conversion.Close()
	}
	return f.Storage.Close()
}

func (f *File) readROOT(ctx context.Context, location string, options Options) (err error) {
	f.root, err = rootio.Open(f, f.Size, f.Name, rootio.Options{
		Recover: options.Recover, Unsettled: true, FirstRevision: options.FirstRevision,
		Lent:        job.Map(options.Lenders, func(l *Lender) *rootio.Streamers { return l.parsed }),
		OpenSibling: func(name string) (io.ReaderAt, int64, error) { return f.openSibling(ctx, location, name) },
	})
	if errors.Is(err, rootio.ErrIncomplete) && !options.Recover {
		return fmt.Errorf("%w; Options.Recover saves every complete entry", err)
	}
	if err != nil {
		return err
	}
	f.firstRevision = options.FirstRevision
	keys := f.root.Keys
	if !f.firstRevision {
		keys = f.root.Contents()
	}
	f.Keys = job.Map(keys, f.rootKey)
	return nil
}

func (f *File) lockAndReadConversion() error {
	if err := f.lockForReading(); err != nil {
		return err
	}
	return f.readConversion()
}

func (f *File) rootKey(k *rootio.Key) Key {
	key := Key{Path: k.Path, Class: k.Class, Title: k.Title, unreadable: k.Unreadable, olderCycles: k.OlderCycles}
	if f.root.IsTree(k) {
		key.OpenTree = func() (events.Source, error) { return f.root.Tree(k) }
	} else if f.root.IsObject(k) {
		// A histogram is held both with and without its flow bins, and most other objects both as bytes and decoded.
		key.bytes = 2 * k.Size()
		key.readObject = func() (*events.Object, []*rootio.Key, error) { return f.root.ObjectWithAttachments(k) }
	}
	return key
}

func (f *File) readConversion() (err error) {
	if !f.IsRemote() {
		f.Stamp = "" // an append leaves alone all that an open reader can see, and checksums show any other change
	}
	f.Conversion, err = f.OpenConversion(false)
	if err != nil {
		return err
	}
	f.listConversion()
	return nil
}

// listConversion fills in the keys.
func (f *File) listConversion() {
	for _, tree := range f.Conversion.Trees() {
		f.Keys = append(f.Keys, Key{Path: tree.Schema().Path, OpenTree: func() (events.Source, error) { return tree, nil }})
	}
	for _, object := range f.Conversion.Objects() {
		read := func() (*events.Object, []*rootio.Key, error) {
			value, err := object.Read()
			return value, nil, err
		}
		f.Keys = append(f.Keys, Key{Path: object.Path, Class: object.Class, Title: object.Title, bytes: object.Bytes, readObject: read})
	}
}

// About names the file in an error from reading it. Package rootio has done so already.
func (f *File) About(err error) error {
	if err == nil || f.root != nil {
		return err
	}
	return wholefile.About(f.Name, err)
}

// Provenance is what a ROOT file says of how it was written. It is empty for a conversion.
type Provenance struct {
	Version   int
	Recovered bool
	// Streamers are its class descriptions, whose references count from KeyLength bytes before them.
	Streamers []byte
	KeyLength int
}

// Provenance reads the file's provenance.
func (f *File) Provenance() (p Provenance, err error) {
	if f.root == nil {
		return p, nil
	}
	p = Provenance{Version: f.root.Version, Recovered: f.root.Recovered}
	p.Streamers, p.KeyLength, err = f.root.StreamerInfos()
	if err != nil {
		return p, wholefile.About(f.Name, err)
	}
	return p, nil
}
