package npy

import (
	"io/fs"
	"os"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/columnar"
)

// Check compares the names, sizes and headers of the files with those that were written, and reports the first
// difference with an error that matches [ErrAltered]. It reads the objects, the metadata, and links that have become
// copies against their checksums, and none of the other values of the trees.
func (d *Dir) Check() error {
	if err := d.checkNothingAdded(); err != nil {
		return err
	}
	for _, s := range d.trees {
		if err := s.check(); err != nil {
			return err
		}
	}
	for _, o := range d.objects {
		s, err := o.source()
		if err != nil {
			return err
		}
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

// pathTypes has the type of each file that should be there.
type pathTypes map[string]fs.FileMode

const regular fs.FileMode = 0

func (paths pathTypes) add(p *plan) {
	for _, path := range p.directories {
		paths[path] = fs.ModeDir
	}
	for _, f := range p.files {
		paths[f.Path] = regular
		for _, path := range f.links {
			paths[path] = regular
		}
	}
}

func (d *Dir) checkNothingAdded() error {
	paths := pathTypes{".": fs.ModeDir, columnar.OwnName: fs.ModeDir, metaDirectory: fs.ModeDir, manifestPath: regular}
	for _, entry := range d.meta {
		paths[entry.Path] = regular
	}
	for _, path := range d.directories {
		paths[path] = fs.ModeDir
	}
	for _, s := range d.trees {
		paths.add(s.plan)
	}
	objects := make(map[string]*objectItem, len(d.objects))
	for _, o := range d.objects {
		objects[o.path] = o
	}
	return fs.WalkDir(d.folder.root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return about(path, err)
		}
		// An object's paths are in the map only from when the walk reaches it until each has been seen.
		if o, ok := objects[path]; ok {
			s, err := o.source()
			if err != nil {
				return err
			}
			paths.add(s.plan)
		}
		want, known := paths[path]
		delete(paths, path)
		switch {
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
			link.path = path
			link.skipChecksums = false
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

// checkLink checks the values of a link that has become a copy. numpy's users read the copy, though this package never does.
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
