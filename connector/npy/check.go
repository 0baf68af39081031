package npy

import (
	"io/fs"
	"os"

	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/internal/pool"
)

// Check compares the names, sizes and headers of the files with those that were written, and reports the first
// difference with an error that matches [ErrAltered]. It reads the objects, the metadata, and links that have become
// copies against their checksums, and none of the other values of the trees.
func (d *Dir) Check() error {
	if err := d.checkNothingAdded(); err != nil {
		return err
	}
	for _, s := range d.items {
		if err := s.check(); err != nil {
			return err
		}
	}
	for name := range d.meta {
		if _, err := d.Meta(name); err != nil {
			return err
		}
	}
	return nil
}

// paths returns the type of everything that the directory should hold.
func (d *Dir) paths() map[string]fs.FileMode {
	const regular = 0
	paths := map[string]fs.FileMode{".": fs.ModeDir, columnar.OwnName: fs.ModeDir, metaDirectory: fs.ModeDir, manifestPath: regular}
	for _, entry := range d.meta {
		paths[entry.Path] = regular
	}
	for _, s := range d.items {
		for _, path := range s.plan.directories {
			paths[path] = fs.ModeDir
		}
		for _, f := range s.plan.files {
			paths[f.Path] = regular
			for _, path := range f.links {
				paths[path] = regular
			}
		}
	}
	return paths
}

func (d *Dir) checkNothingAdded() error {
	paths := d.paths()
	return fs.WalkDir(d.folder.root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		switch want, known := paths[path]; {
		case err != nil:
			return about(path, err)
		case !known:
			return columnar.Altered(path, "it was added")
		case entry.Type() != want:
			return columnar.Altered(path, "it was replaced by another kind of file")
		}
		return nil
	})
}

func (s *source) check() error {
	for _, f := range s.plan.files {
		original, err := s.stored(f.Array).stat()
		if err != nil {
			return err
		}
		for _, path := range f.links {
			link := s.stored(f.Array)
			link.path, link.skipChecksums = path, false
			if err := link.checkLink(original); err != nil {
				return err
			}
		}
	}
	if !s.item.IsObject {
		return nil
	}
	_, err := s.object()
	return err
}

func (f *storedFile) stat() (info fs.FileInfo, err error) {
	err = f.open(func(opened *os.File) error {
		info, err = opened.Stat()
		return err
	})
	return info, err
}

// checkLink reads all of a link that is not the original itself, since numpy's users will and no reader here does.
func (f *storedFile) checkLink(original fs.FileInfo) error {
	info, err := f.stat()
	if err != nil || os.SameFile(info, original) {
		return err
	}
	for block := range f.blocks().All {
		data, err := f.load(nil, block)
		if err != nil {
			return err
		}
		pool.Bytes.Put(data)
	}
	return nil
}
