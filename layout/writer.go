package layout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// Writer is the [events.StoreWriter] of one file. Its methods belong to one goroutine.
type Writer struct {
	options   Options
	file      *hdf5io.Writer
	own       *hdf5io.GroupWriter
	sums      *hdf5io.GroupWriter
	metaGroup *hdf5io.GroupWriter
	// directories has the groups above the trees, by the pathKey of their path in the source.
	directories map[string]directory
	meta        map[string][]byte
	trees       []treeEntry
	objects     []objectEntry
	valueTypes  valueTypes
	added       columnar.TreePaths
	attributes  schema.Attributes
	// rootLinks has the names that Options.AtRoot has taken in the root group.
	rootLinks map[string]bool
	// hasLumi and hasAtRoot say that some tree is linked as /Lumi, or has its products linked in the root group.
	hasLumi, hasAtRoot bool
	// old is the file that Reopen continues, and replaced is Options.Replaces.
	old, replaced predecessor
	open          columnar.OpenTrees
	// err is the first failure, which keeps the file from being completed.
	err error
}

type directory struct {
	group *hdf5io.GroupWriter
	path  string
}

// creator adds something to a group, under a link.
type creator func(parent *hdf5io.GroupWriter, link string) error

// NewWriter starts a file at offset 0 of w, which must allow concurrent writes to disjoint ranges.
func NewWriter(w io.WriterAt, options Options) *Writer {
	writer := newWriter(hdf5io.NewWriter(w), options)
	writer.err = writer.start()
	return writer
}

func newWriter(file *hdf5io.Writer, options Options) *Writer {
	return &Writer{
		options: options, file: file, directories: map[string]directory{}, meta: map[string][]byte{},
		valueTypes: valueTypes{}, rootLinks: map[string]bool{}, replaced: newPredecessor(options.Replaces),
	}
}

func (w *Writer) start() (err error) {
	if !w.options.Layout.isKnown() {
		return fmt.Errorf("unknown %v", w.options.Layout)
	}
	w.own, err = w.file.Root().CreateGroup(columnar.OwnName)
	if err != nil {
		return err
	}
	w.sums, err = w.own.CreateGroup(checksumsGroup)
	if err != nil {
		return err
	}
	w.metaGroup, err = w.own.CreateGroup(metaGroup)
	if err != nil {
		return err
	}
	if err := w.file.Root().SetAttr(versionAttr, formatVersion); err != nil {
		return err
	}
	return w.replaced.carryOwn(w)
}

// AddTree starts a tree, which must be closed before the next is added, unless [Options].SeveralOpen is set.
// The schema is in use until the file is closed.
func (w *Writer) AddTree(tree *schema.Tree) (events.Sink, error) {
	if err := w.checkCanAdd(); err != nil {
		return nil, err
	}
	ledger, err := columnar.NewLedger(tree)
	if err != nil {
		return nil, err
	}
	sink, err := w.addTree(ledger.Tree)
	if err != nil {
		// The file is not completed without the events that were refused.
		w.err = err
		return nil, err
	}
	w.open++
	return sink, nil
}

func (w *Writer) checkCanAdd() error { return cmp.Or(w.err, w.open.CheckAdd(w.options.SeveralOpen)) }

// treeClosed notes the end of a tree, and how that went.
func (w *Writer) treeClosed(err error) {
	w.open--
	w.err = cmp.Or(w.err, err)
}

// addTree takes a copy of the schema that has no entries.
func (w *Writer) addTree(tree *schema.Tree) (events.Sink, error) {
	if err := w.added.Add(tree.Path); err != nil {
		return nil, err
	}
	t := &treeWriter{options: w.options, file: w, wantsRootLinks: w.wantsRootLinks(tree.Path)}
	if err := t.open(tree); err != nil {
		return nil, err
	}
	return newTreeSink(t, tree)
}

// place calls create to add a tree or an object at a path, after creating any directories that do not exist yet.
// It returns the absolute path of the new link.
func (w *Writer) place(path []string, create creator) (string, error) {
	current := directory{group: w.file.Root()}
	reserved := []string{columnar.OwnName}
	if w.options.Layout.traits().linksLumi {
		reserved = append(reserved, lumiName)
	}
	if link := columnar.EscapeName(path[0], reserved...); w.rootLinks[link] {
		return "", errRootClash(link)
	}
	for i, name := range path[:len(path)-1] {
		link := columnar.EscapeName(name, reserved...)
		key := pathKey(path[:i+1])
		reserved = nil
		if _, known := w.directories[key]; !known {
			var inner directory
			var err error
			inner.path, err = current.add(link, inner.create)
			if err != nil {
				return "", err
			}
			if err := w.replaced.carryDirectory(key, inner.group); err != nil {
				return "", err
			}
			w.directories[key] = inner
		}
		current = w.directories[key]
	}
	return current.add(columnar.EscapeName(path[len(path)-1], reserved...), create)
}

// add calls create with the first form of a name that is free.
func (d directory) add(escaped string, create creator) (string, error) {
	for n := 1; ; n++ {
		link := columnar.Numbered(escaped, n)
		if err := create(d.group, link); !errors.Is(err, fs.ErrExist) {
			return d.path + "/" + link, err
		}
	}
}

func (d *directory) create(parent *hdf5io.GroupWriter, link string) (err error) {
	d.group, err = parent.CreateGroup(link)
	return err
}

// SetMeta stores a copy of data under a name, in place of any before it, for [File.Meta].
func (w *Writer) SetMeta(name string, data []byte) { w.meta[metaLink(name)] = bytes.Clone(data) }

func metaLink(name string) string { return columnar.Numbered(columnar.EscapeName(name), 1) }

// Close completes the file, unless a tree is open or has failed. It does not close the underlying writer,
// and syncs it only after [Reopen].
func (w *Writer) Close() error {
	if err := cmp.Or(w.err, w.open.CheckNone()); err != nil {
		return err
	}
	if err := setAttrs(w.file.Root(), sortedAttrs(w.attributes, "")); err != nil {
		return err
	}
	if err := w.writeCatalog(); err != nil {
		return err
	}
	if err := w.writeMeta(); err != nil {
		return err
	}
	return w.file.Close()
}

func (w *Writer) writeCatalog() error {
	c := catalog{
		Layout: w.options.Layout.String(), Compression: w.options.Compression,
		Trees: w.trees, Objects: w.objects, Attributes: w.attributes,
	}
	if w.options.Layout.IsSerialized() {
		c.Serializer = w.options.serializer().Name()
	}
	return w.writeBlob(w.own, ownPath, catalogName, c.encode)
}

func (w *Writer) writeMeta() error {
	for _, link := range slices.Sorted(maps.Keys(w.meta)) {
		write := func(out io.Writer) error {
			_, err := out.Write(w.meta[link])
			return err
		}
		if err := w.writeBlob(w.metaGroup, ownPath+"/"+metaGroup, link, write); err != nil {
			return err
		}
	}
	return nil
}
