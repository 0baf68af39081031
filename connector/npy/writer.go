package npy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/schema"
)

// Options says how a directory is written.
type Options struct {
	// Replace lets it take the place of a directory that this package wrote and that holds nothing else.
	// Without it, such a directory gives an error that matches fs.ErrExist. Nothing else is ever replaced.
	Replace bool
}

// Writer is the [events.StoreWriter] of one directory. Its methods belong to one goroutine.
type Writer struct {
	name     string
	whole    *wholefile.Directory
	folder   folder
	planner  *planner
	manifest manifest
	meta     map[string][]byte
	added    columnar.TreePaths
	// err says why nothing can be added: a tree is open, something has failed, or the directory is finished.
	err error
}

var (
	errFinished = errors.New("the directory is complete")
	errClosed   = errors.New("the directory is closed")
)

// Create starts a directory, which has a temporary name until Close. Defer Discard, to leave nothing after a failure.
func Create(name string, options Options) (w *Writer, err error) {
	w = &Writer{name: name, planner: newPlanner(), manifest: manifest{Meta: []metaEntry{}}, meta: map[string][]byte{}}
	w.whole, err = wholefile.CreateDirectory(name, options.Replace, "Options.Replace", replaceable)
	if err != nil {
		return nil, err
	}
	w.folder, err = openFolder(w.whole.Temporary)
	if err != nil {
		w.whole.Discard()
		return nil, wholefile.About(name, err)
	}
	w.err = w.about(w.folder.mkdir(columnar.OwnName, metaDirectory))
	return w, nil
}

func replaceable(name string) error {
	d, err := Open(name, ReadOptions{})
	if err != nil {
		return err
	}
	defer d.Close()
	return d.checkNothingAdded()
}

func (w *Writer) about(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", w.name, err)
}

// AddTree starts a tree, whose sink must be closed before anything else is added.
func (w *Writer) AddTree(tree *schema.Tree) (events.Sink, error) { return w.add(tree, false) }

func (w *Writer) add(tree *schema.Tree, isObject bool) (events.Sink, error) {
	if w.err != nil {
		return nil, w.err
	}
	ledger, err := columnar.NewLedger(tree)
	if err != nil {
		return nil, err
	}
	if !isObject {
		w.err = w.about(w.added.Add(tree.Path))
	}
	if w.err != nil {
		return nil, w.err
	}
	s, err := newSink(w, ledger, isObject)
	w.err = w.about(err)
	if err != nil {
		return nil, w.err
	}
	w.err = columnar.ErrTreeOpen
	return s, nil
}

// AddObject stores an object at its path. No tree may be open.
func (w *Writer) AddObject(o *events.Object) error {
	sink, err := w.add(&schema.Tree{Path: o.Path, Products: []schema.Product{{Title: o.Title, Class: o.Class, Type: o.Value.Type}}}, true)
	if err != nil {
		return err
	}
	err = events.Write(sink, &events.Batch{Range: events.Range{End: 1}, Products: []int{0}, Columns: []events.Column{o.Value}})
	if err != nil {
		w.err = err
		return err
	}
	return sink.Close(1)
}

// SetMeta stores a copy of data under a name, in place of any before it, for [Dir.Meta].
func (w *Writer) SetMeta(name string, data []byte) { w.meta[name] = bytes.Clone(data) }

// Finish completes the directory under its temporary name, and returns that name, so that it can be checked before Close.
func (w *Writer) Finish() (temporary string, err error) {
	if w.err == nil {
		w.err = w.about(w.describe())
		if w.err == nil {
			w.err = errFinished
		}
	}
	if !errors.Is(w.err, errFinished) {
		return "", w.err
	}
	return w.whole.Temporary, nil
}

// describe writes the metadata and the manifest.
func (w *Writer) describe() error {
	pathOf := metaPaths()
	for _, name := range slices.Sorted(maps.Keys(w.meta)) {
		entry := metaEntry{columnar.EncodeText(name), pathOf(name), columnar.Checksum(w.meta[name])}
		if err := w.writeDescription(entry.Path, w.meta[name]); err != nil {
			return err
		}
		w.manifest.Meta = append(w.manifest.Meta, entry)
	}
	pieces, err := w.manifest.encode()
	if err != nil {
		return err
	}
	w.manifest = manifest{} // the caller may now open the directory, which takes as much memory again
	return w.writeDescription(manifestPath, pieces...)
}

func (w *Writer) writeDescription(path string, pieces ...[]byte) error {
	size := 0
	readers := make([]io.Reader, len(pieces))
	for i, piece := range pieces {
		size += len(piece)
		readers[i] = bytes.NewReader(piece)
	}
	if size > largestDescription {
		return fmt.Errorf("%s would have %d bytes, and the limit is %d", path, size, largestDescription)
	}
	return w.folder.create(path, io.MultiReader(readers...))
}

// Close completes the directory and gives it its name. It fails if a tree is open, or if anything could not be stored.
func (w *Writer) Close() error {
	if _, err := w.Finish(); err != nil {
		return err
	}
	defer w.Discard()
	w.folder.root.Close() // Windows renames nothing that is open
	return w.whole.Commit()
}

// Discard removes all that has been written, unless Close has succeeded.
func (w *Writer) Discard() {
	w.err = errClosed
	w.folder.root.Close()
	w.whole.Discard()
}
