package layout

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// File is the [events.StoreReader] of one file. It and its trees are safe for concurrent use.
type File struct {
	Layout Layout
	// Serializer names the encoding of each row in a serialized layout: msgpack or root.
	Serializer string

	options     ReadOptions
	size        int64
	compression hdf5io.Compression
	file        *hdf5io.File
	root        *hdf5io.Group
	trees       []*source
	objects     []objectEntry
	attributes  schema.Attributes
	// directories has the groups above the trees and objects that have been opened, by their absolute path.
	// Opening a group reads all its links, which is too slow to do for each of its children.
	directories sync.Map
	// sums is the group of checksums, which is opened when it is first needed.
	sums func() (*hdf5io.Group, error)
}

// Open reads the catalog of the size bytes in r. Datasets are opened when they are first needed.
func Open(r io.ReaderAt, size int64, options ReadOptions) (*File, error) {
	file, err := hdf5io.Open(r, size)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, fmt.Errorf("this HDF5 file was written or repacked by a program other than root2h5: %w", err)
	}
	if err != nil {
		return nil, err
	}
	f := &File{options: options, size: size, file: file, root: file.Root()}
	f.sums = sync.OnceValues(func() (*hdf5io.Group, error) {
		return openAs[*hdf5io.Group](f.root, ownPath+"/"+checksumsGroup)
	})
	if err := f.checkVersion(); err != nil {
		return nil, err
	}
	if err := f.readCatalog(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) checkVersion() error {
	value, err := f.root.Attr(versionAttr)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("this HDF5 file was not written by root2h5: it has no attribute %s", versionAttr)
	}
	if err != nil {
		return err
	}
	switch version, _ := value.(int64); {
	case version > formatVersion:
		return needsNewer("format version %d", version)
	case version < 1:
		return fmt.Errorf("the attribute %s is not a format version", versionAttr)
	}
	return nil
}

func (f *File) readCatalog() error {
	const path = columnar.OwnName + "/" + catalogName
	blob, err := openBlob(f.root, path)
	if err != nil {
		return explain("/"+path, "it", err)
	}
	c, err := decodeCatalog(blob)
	// Reading to the end compares the checksum. Damage is the better explanation of a catalog that cannot be decoded.
	if _, err := io.Copy(io.Discard, blob); err != nil {
		return explain("/"+path, "it", err)
	}
	if err != nil {
		return fmt.Errorf("/%s: %w", path, err)
	}
	f.Layout, err = c.layout()
	if err != nil {
		return err
	}
	f.Serializer = c.Serializer
	for i, entry := range c.Trees {
		f.trees = append(f.trees, newSource(f, i, entry))
	}
	f.objects = c.Objects
	f.attributes = c.Attributes
	f.compression = c.Compression
	return nil
}

// Trees returns the trees, in the order in which they were written.
func (f *File) Trees() []events.Source {
	trees := make([]events.Source, len(f.trees))
	for i, t := range f.trees {
		trees[i] = t
	}
	return trees
}

// directory opens the group at an absolute path, which is empty for the root.
func (f *File) directory(path string) (*hdf5io.Group, error) {
	if path == "" {
		return f.root, nil
	}
	if known, ok := f.directories.Load(path); ok {
		return known.(*hdf5io.Group), nil
	}
	group, err := openAt[*hdf5io.Group](f, path)
	if err != nil {
		return nil, err
	}
	f.directories.Store(path, group)
	return group, nil
}

// openAt is openAs for the absolute path of a directory, tree or object.
func openAt[T hdf5io.Object](f *File, path string) (object T, err error) {
	parentPath, link := splitLink(path)
	parent, err := f.directory(parentPath)
	if err != nil {
		return object, err
	}
	return openAs[T](parent, link)
}

func (f *File) openChecksums(name string) (*hdf5io.Dataset, error) {
	group, err := f.sums()
	if err != nil {
		return nil, err
	}
	return openAs[*hdf5io.Dataset](group, name)
}

// Meta returns what [Writer.SetMeta] stored under a name. If there is nothing, the error matches [fs.ErrNotExist].
func (f *File) Meta(name string) ([]byte, error) {
	return readBlob(f.root, columnar.OwnName+"/"+metaGroup+"/"+metaLink(name))
}
