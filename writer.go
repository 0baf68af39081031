package root2h5

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// Writer writes events of type T to one tree. It belongs to one goroutine, and compresses on others.
// [Writer.NewHandle] gives another goroutine a writer of its own.
type Writer[T any] struct {
	handle *handle
	// ownsFile says that closing this writer completes the file.
	ownsFile bool
}

// Create starts an HDF5 file of one tree, which appears at its path when the writer is closed, and not before.
// It is short for [CreateFile] and [AddTree]. If the path is taken, the error matches [fs.ErrExist].
//
// It takes the options [Overwrite], [Append], [Ranks], [Tree], [Attributes], [ProductAttributes], [Layout], [Compression],
// [Lossy] and [Limits].
func Create[T any](path string, options ...Option) (*Writer[T], error) {
	s, err := configure("Create", options,
		"Overwrite", "Append", "Ranks", "Tree", "Attributes", "ProductAttributes", "Layout", "Compression", "Lossy", "Limits")
	if err != nil {
		return nil, err
	}
	f, err := createFile(path, s)
	if err != nil {
		return nil, err
	}
	return soleWriter[T](&f.trees, f.settings)
}

// CreateImage starts an HDF5 file in memory. Closing the writer sets *image to its bytes,
// which [OpenImage] or any HDF5 library can open.
//
// It takes the options [Tree], [Attributes], [ProductAttributes], [Layout], [Compression], [Lossy] and [Limits].
func CreateImage[T any](image *[]byte, options ...Option) (*Writer[T], error) {
	s, err := configure("CreateImage", options, "Tree", "Attributes", "ProductAttributes", "Layout", "Compression", "Lossy", "Limits")
	if err != nil {
		return nil, err
	}
	if image == nil {
		return nil, errors.New("CreateImage needs a place for the image, not nil")
	}
	var file memoryFile
	store := layout.NewWriter(&file, s.file())
	commit := func() error {
		if err := store.Close(); err != nil {
			return err
		}
		*image = file.data
		return nil
	}
	return soleWriter[T](&treeSet{addTree: store.AddTree, commit: commit, cleanUp: func(error) {}}, s)
}

// NewWriter writes to any sink. It calls addTree once, with the schema of T: pass the AddTree method of an
// [events.StoreWriter], or a function of your own. Closing the writer closes the sink, and leaves its store open.
//
// It takes the options [Tree], [Attributes], [ProductAttributes] and [Limits].
func NewWriter[T any](addTree func(*schema.Tree) (events.Sink, error), options ...Option) (*Writer[T], error) {
	s, err := configure("NewWriter", options, "Tree", "Attributes", "ProductAttributes", "Limits")
	if err != nil {
		return nil, err
	}
	return soleWriter[T](&treeSet{addTree: addTree, commit: func() error { return nil }, cleanUp: func(error) {}}, s)
}

// soleWriter returns the writer of the only tree of a file.
func soleWriter[T any](trees *treeSet, s settings) (*Writer[T], error) {
	h, err := trees.add(reflect.TypeFor[T](), s)
	if err != nil {
		return nil, err
	}
	return &Writer[T]{handle: h, ownsFile: true}, nil
}

// NewHandle returns another writer of the same tree, for another goroutine. Any goroutine may call it, at any time.
//
// Each handle gathers its events in a buffer of its own, so the goroutines seldom wait for each other.
// The tree gets the events of each handle in order, in runs that alternate with those of the other handles.
// A handle need not be closed: closing the file stores the last events of all.
func (w *Writer[T]) NewHandle() *Writer[T] {
	return &Writer[T]{handle: w.handle.tree.set.newHandle(w.handle.tree)}
}

// Write appends a copy of an event, which the caller may change as soon as it returns.
//
// Any error ends the file, as [Writer.Discard] does, and every later call on any of its writers returns it again.
// A failure to store an event may show only in a later Write, or in Close.
func (w *Writer[T]) Write(event *T) error {
	err := w.handle.write(unsafe.Pointer(event))
	if err == nil || errors.Is(err, errWriterClosed) {
		return err
	}
	if !w.ownsFile {
		err = fmt.Errorf("a writer of %s: %w", w.handle.tree.name(), err)
	}
	return w.handle.tree.set.end(err)
}

// Close ends the writer. For one from [Create] or [CreateImage], it stores the last events and completes the file;
// if it returns an error, there is no new file. For one from [AddTree] or [Writer.NewHandle], it hands over the last events
// and frees the buffer, and the file stays open.
func (w *Writer[T]) Close() error {
	trees := w.handle.tree.set
	if w.ownsFile {
		return trees.close()
	}
	return trees.closeHandle(w.handle)
}

// Discard ends the file as [FileWriter.Discard] does; the sink of [NewWriter] stays open. After Close it does nothing,
// so it can be deferred.
func (w *Writer[T]) Discard() {
	if !w.handle.isClosed() {
		_ = w.handle.tree.set.end(errDiscarded)
	}
}
