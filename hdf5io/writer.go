package hdf5io

import (
	"cmp"
	"io"
	"runtime"
	"sync"

	"example.org/root2h5/internal/parallel"
)

// Writer writes a new HDF5 file, or continues one. It and its objects are safe for concurrent use, up to Close.
// After a write to the file has failed, every later call returns that error.
type Writer struct {
	out    output
	heap   heapWriter
	chunks gatherer
	root   *GroupWriter
	sync   func() error // of a reopened file; otherwise it does nothing

	mu sync.Mutex // guards the fields below, and the links and attributes of every object
	// k is half the children of a node in a chunk index: one number for the whole file. It is 0 until a sealed index fixes it.
	k        int
	metadata metadataWriter
	closed   bool
}

// NewWriter starts a file at offset 0 of w, which must allow concurrent writes to disjoint ranges.
func NewWriter(w io.WriterAt) *Writer { return newEmptyWriter(w, superblockSize) }

// newEmptyWriter returns a writer with only a root group, whose fresh space begins at start.
func newEmptyWriter(w io.WriterAt, start int64) *Writer {
	file := newWriter(w, start)
	file.root = &GroupWriter{node: node{file: file, path: "/", links: 1}}
	return file
}

// newWriter returns a writer with no objects, whose fresh space begins at start.
func newWriter(w io.WriterAt, start int64) *Writer {
	file := &Writer{out: output{w: w}, sync: func() error { return nil }}
	file.out.claim(start)
	file.heap.out = &file.out
	file.chunks.out = &file.out
	return file
}

// Root returns the root group.
func (w *Writer) Root() *GroupWriter { return w.root }

// Close finishes every dataset and writes the metadata. The superblock goes last, so the output
// is not an HDF5 file until all else is written. Close does not close the underlying writer,
// and syncs it only after [Reopen].
func (w *Writer) Close() error {
	err := w.edit(func() error {
		w.closed = true
		return nil
	})
	if err != nil {
		return err
	}
	set := collect(w.root)
	finish := func(i int) error { return set.datasets[i].Finish() }
	if err := parallel.Each(runtime.GOMAXPROCS(0), len(set.datasets), finish); err != nil {
		return w.out.fail(err)
	}
	if err := w.flush(); err != nil {
		return err
	}
	return w.commit(w.writeMetadata(set))
}

// flush writes the data that is still held.
func (w *Writer) flush() error { return cmp.Or(w.chunks.flush(), w.heap.flush()) }

// commit writes the superblock, which must not reach the disk before all that it leads to.
func (w *Writer) commit(s superblock) error {
	if err := w.out.err(); err != nil {
		return err
	}
	if err := w.sync(); err != nil {
		return err
	}
	if err := w.out.writeAt(s.encode(), 0); err != nil {
		return err
	}
	return w.sync()
}

// edit changes the objects of the file, if that is still possible.
func (w *Writer) edit(change func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.out.err(); err != nil {
		return err
	}
	if w.closed {
		return errClosed
	}
	return change()
}

// beginMetadata returns the writer of metadata, ready at the end of the file.
func (w *Writer) beginMetadata() *metadataWriter {
	w.metadata.out = &w.out
	w.metadata.start = w.out.end.Load()
	return &w.metadata
}

func (w *Writer) writeMetadata(set *objectSet) superblock {
	out := w.beginMetadata()
	s := superblock{extension: undefined}
	k := cmp.Or(w.k, chooseK(set.datasets))
	if k != defaultK {
		var settings messages
		settings.add(msgBTreeK, encodeBTreeK(k))
		s.extension = out.addHeader(settings)
	}
	set.write(out, k)
	out.flush()
	s.root = w.root.address
	s.end = out.address()
	return s
}
