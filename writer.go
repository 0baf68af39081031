package root2h5

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"unsafe"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/internal/structs"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// Writer writes events of type T as one tree. It belongs to one goroutine, and compresses on others.
type Writer[T any] struct {
	encoder *structs.Encoder
	batches *batch.Accumulator
	entries int64
	// commit completes the file that holds the tree. cleanUp runs last, whether or not commit has succeeded.
	commit  func() error
	cleanUp func()
	// err, once set, says why the writer has ended.
	err error
}

var errWriterClosed = fmt.Errorf("the writer is closed: %w", fs.ErrClosed)

// Create starts an HDF5 file, which appears at its path when the writer is closed, and not before.
// If the path is taken, the error matches [fs.ErrExist].
//
// It takes the options [Overwrite], [Tree], [Layout], [Compression], [Lossy] and [Limits].
func Create[T any](path string, options ...Option) (*Writer[T], error) {
	s, err := configure("Create", options, "Overwrite", "Tree", "Layout", "Compression", "Lossy", "Limits")
	if err != nil {
		return nil, err
	}
	file, err := wholefile.Create(path, s.overwrite, "the option Overwrite")
	if err != nil {
		return nil, err
	}
	w, err := createHDF5[T](file, s, file.Commit)
	if err != nil {
		file.Discard()
		return nil, err
	}
	w.cleanUp = file.Discard
	return w, nil
}

// CreateImage starts an HDF5 file in memory. Closing the writer sets *image to its bytes,
// which [OpenImage] or any HDF5 library can open.
//
// It takes the options [Tree], [Layout], [Compression], [Lossy] and [Limits].
func CreateImage[T any](image *[]byte, options ...Option) (*Writer[T], error) {
	s, err := configure("CreateImage", options, "Tree", "Layout", "Compression", "Lossy", "Limits")
	if err != nil {
		return nil, err
	}
	if image == nil {
		return nil, errors.New("CreateImage needs a place for the image, not nil")
	}
	var file memoryFile
	return createHDF5[T](&file, s, func() error {
		*image = file.data
		return nil
	})
}

func createHDF5[T any](to io.WriterAt, s settings, publish func() error) (*Writer[T], error) {
	store := layout.NewWriter(to, s.file())
	w, err := newWriter[T](store.AddTree, s)
	if err != nil {
		return nil, err
	}
	w.commit = func() error {
		if err := store.Close(); err != nil {
			return err
		}
		return publish()
	}
	return w, nil
}

// NewWriter writes to any sink. It calls addTree once, with the schema of T: pass the AddTree method of an
// [events.StoreWriter], or a function of your own. Closing the writer closes the sink, and leaves its store open.
//
// It takes the options [Tree] and [Limits].
func NewWriter[T any](addTree func(*schema.Tree) (events.Sink, error), options ...Option) (*Writer[T], error) {
	s, err := configure("NewWriter", options, "Tree", "Limits")
	if err != nil {
		return nil, err
	}
	return newWriter[T](addTree, s)
}

func newWriter[T any](addTree func(*schema.Tree) (events.Sink, error), s settings) (*Writer[T], error) {
	plan, err := structs.PlanOf(reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	tree := s.layout.Arrange(&schema.Tree{Path: s.treePath(), Products: plan.Products()})
	if err := tree.Validate(); err != nil {
		return nil, err
	}
	sink, err := addTree(tree)
	if err != nil {
		return nil, err
	}
	return &Writer[T]{
		encoder: structs.NewEncoder(plan), batches: batch.NewAccumulator(sink, tree, s.batches()),
		commit: func() error { return nil }, cleanUp: func() {},
	}, nil
}

// Write appends a copy of an event, which the caller may change as soon as it returns.
//
// Any error ends the writer, as [Writer.Discard] does, and every later call returns it again.
// A failure to store an event may show only in a later Write, or in Close.
func (w *Writer[T]) Write(event *T) error {
	if w.err != nil {
		return w.err
	}
	if event == nil {
		return w.end(fmt.Errorf("entry %d: the event is nil", w.entries))
	}
	bytes, err := w.encoder.Encode(w.batches.Columns(), unsafe.Pointer(event))
	if err != nil {
		return w.end(fmt.Errorf("entry %d: %w", w.entries, err))
	}
	w.entries++
	if err := w.batches.Added(bytes); err != nil {
		return w.end(err)
	}
	return nil
}

// Close stores the last events and completes the file. If it returns an error, there is no new file.
func (w *Writer[T]) Close() error {
	if w.err != nil {
		return w.err
	}
	err := w.batches.Close()
	if err == nil {
		err = w.commit()
	}
	if err != nil {
		return w.end(err)
	}
	w.Discard()
	return nil
}

// Discard ends the writer and leaves no file; the sink of [NewWriter] stays open. After Close it does nothing,
// so it can be deferred.
func (w *Writer[T]) Discard() { _ = w.end(errWriterClosed) }

func (w *Writer[T]) end(why error) error {
	if w.err == nil {
		w.err = why
		if cause, ok := errors.AsType[wholefile.WriteError](why); ok {
			w.err = cause.Unwrap()
		}
		w.batches.Discard()
		w.cleanUp()
	}
	return w.err
}
