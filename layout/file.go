package layout

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"example.org/root2h5/hdf5io"
)

// File is a file open for reading. It and its trees are safe for concurrent use.
type File struct {
	Layout Layout

	options ReadOptions
	size    int64
	root    *hdf5io.Group
	trees   []*Tree
	objects []*Object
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
	f := &File{options: options, size: size, root: file.Root()}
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
	const path = ownGroup + "/" + catalogName
	data, err := readBlob(f.root, path)
	if err != nil {
		return err
	}
	c, err := decodeCatalog(data)
	if err != nil {
		return fmt.Errorf("/%s: %w", path, err)
	}
	if f.Layout, err = c.layout(); err != nil {
		return err
	}
	for i, entry := range c.Trees {
		f.trees = append(f.trees, newTree(f, i, entry))
	}
	for _, entry := range c.Objects {
		f.objects = append(f.objects, &Object{entry.Schema.Path, entry.Schema.Products[0].Class, f, entry})
	}
	return nil
}

// Trees returns the trees, in the order in which they were written.
func (f *File) Trees() []*Tree { return f.trees }

// Meta returns what [Writer.SetMeta] stored under a name. If there is nothing, the error matches [fs.ErrNotExist].
func (f *File) Meta(name string) ([]byte, error) {
	return readBlob(f.root, ownGroup+"/"+metaGroup+"/"+metaLink(name))
}
