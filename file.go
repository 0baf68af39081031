package root2h5

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// File is one tree of an HDF5 file, in any layout, as an [events.Source]. It is safe for concurrent use.
type File struct {
	events.Source
	// Store is the whole file, with its other trees and its histograms.
	Store events.StoreReader
	state *fileState
}

type fileState struct {
	name       string
	attributes schema.Attributes
	// mu guards closed, and is held for reading during each read, so that Close waits for it.
	mu     sync.RWMutex
	closed bool
	file   *os.File // nil for an image
}

// Open opens an HDF5 file that this package or the converter wrote. It takes the options [Tree] and [Serializer].
// Like libhdf5, it refuses a file that a writer has locked, unless HDF5_USE_FILE_LOCKING is FALSE.
func Open(path string, options ...Option) (*File, error) {
	file, _, err := wholefile.Open(path)
	if err != nil {
		return nil, err
	}
	size, unlock, err := wholefile.LockForReading(file)
	if err != nil {
		file.Close()
		return nil, err
	}
	f, err := open(file, size, &fileState{name: path, file: file}, options)
	unlock() // an append leaves alone all that an open reader can see
	if err != nil {
		file.Close()
	}
	return f, err
}

// OpenImage opens the bytes of an HDF5 file, which must not change while it is read.
// It takes the options [Tree] and [Serializer].
func OpenImage(image []byte, options ...Option) (*File, error) {
	return open(bytes.NewReader(image), int64(len(image)), &fileState{name: "image"}, options)
}

func open(r io.ReaderAt, size int64, state *fileState, options []Option) (*File, error) {
	s, err := configure("Open", options, "Tree", "Serializer")
	if err != nil {
		return nil, err
	}
	f := &File{state: state}
	store, err := layout.Open(r, size, layout.ReadOptions{Serializer: s.serializer})
	if err != nil && isROOT(r) {
		err = errIsROOT
	}
	if err == nil {
		f.Source, err = chooseTree(store.Trees(), s.tree)
	}
	if err != nil {
		return nil, wholefile.About(state.name, err)
	}
	f.Store = store
	state.attributes = store.Attributes()
	return f, nil
}

var errIsROOT = errors.New("it is a ROOT file, not HDF5; open it with package rootio, or convert it with root2h5 convert")

// isROOT looks for ROOT's magic bytes, and for the zero byte that starts its version number, which a text file lacks.
func isROOT(r io.ReaderAt) bool {
	const start = "root\x00"
	head := make([]byte, len(start))
	_, err := r.ReadAt(head, 0)
	return err == nil && string(head) == start
}

func chooseTree(trees []events.Source, path string) (events.Source, error) {
	if path == "" && len(trees) == 1 {
		return trees[0], nil
	}
	path = cmp.Or(path, defaultTree)
	names := treeNames(trees)
	if i := slices.Index(names, path); i >= 0 {
		return trees[i], nil
	}
	if slices.ContainsFunc(trees, func(tree events.Source) bool { return pathOf(tree) == path }) {
		return nil, fmt.Errorf("it has several trees %q; the option Tree chooses among %q", path, names)
	}
	return nil, fmt.Errorf("it has no tree %q; the option Tree chooses among %q", path, names)
}

func pathOf(tree events.Source) string { return strings.Join(tree.Schema().Path, "/") }

// treeNames numbers all the trees that share a path, even the first, so that none is taken for the whole.
func treeNames(trees []events.Source) []string {
	total := map[string]int{}
	for _, tree := range trees {
		total[pathOf(tree)]++
	}
	seen := map[string]int{}
	names := make([]string, len(trees))
	for i, tree := range trees {
		path := pathOf(tree)
		seen[path]++
		names[i] = path
		if total[path] > 1 {
			names[i] = fmt.Sprintf("%s~%d", path, seen[path])
		}
	}
	return names
}

// Attributes returns those of the whole file. The attributes of the tree and of its products are in its Schema.
func (f *File) Attributes() schema.Attributes { return f.state.attributes.With(nil) }

// Close waits for the batches that are being read, and closes the file. Later reads fail with an error that matches
// [fs.ErrClosed], so a loop over [Events] ends with that once it has used what was read ahead.
func (f *File) Close() error {
	s := f.state
	s.mu.Lock()
	defer s.mu.Unlock()
	wasClosed := s.closed
	s.closed = true
	if wasClosed || s.file == nil {
		return nil
	}
	return s.file.Close()
}

// Prune implements [events.Pruner].
func (f *File) Prune(parts events.Parts) events.Source {
	return &File{events.Prune(f.Source, parts), f.Store, f.state}
}

// NewReader implements [events.Source]. To read structs, use the function [NewReader].
func (f *File) NewReader(products []int) events.Reader {
	return fileReader{f.Source.NewReader(products), f.state}
}

type fileReader struct {
	events.Reader
	state *fileState
}

func (r fileReader) Read(b *events.Batch) error {
	r.state.mu.RLock()
	defer r.state.mu.RUnlock()
	err := fs.ErrClosed
	if !r.state.closed {
		err = r.Reader.Read(b)
	}
	if err != nil {
		return wholefile.About(r.state.name, err)
	}
	return nil
}
