package npy

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/store/wholefile"
)

// mostOpen is how many files of one store are open at once.
const mostOpen = 8

// folder is the way to a store's files. No path or symbolic link leads out of it. It is safe for concurrent use.
type folder struct {
	root  *os.Root
	slots chan struct{} // has an element for each open file
}

func openFolder(name string) (folder, error) {
	root, err := os.OpenRoot(name)
	return folder{root, make(chan struct{}, mostOpen)}, err
}

// with calls use on a file, which is open only for that long.
func (d folder) with(path string, flag int, use func(*os.File) error) error {
	d.slots <- struct{}{}
	defer func() { <-d.slots }()
	// Without O_NONBLOCK, a pipe in a file's place would wait for a writer.
	f, err := d.root.OpenFile(path, flag|syscall.O_NONBLOCK, 0o666)
	if err != nil {
		return about(path, err)
	}
	return about(path, cmp.Or(use(f), f.Close()))
}

// read calls use on a regular file, with its size.
func (d folder) read(path string, use func(f *os.File, size int64) error) error {
	err := d.with(path, os.O_RDONLY, func(f *os.File) error {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return columnar.Altered(path, "it is not a file")
		}
		return use(f, info.Size())
	})
	if errors.Is(err, fs.ErrNotExist) {
		return columnar.Altered(path, "it is missing")
	}
	return err
}

// readAll returns the content of a file that has at most limit bytes.
func (d folder) readAll(path string, limit int64) (data []byte, err error) {
	err = d.read(path, func(f *os.File, size int64) error {
		if size > limit {
			return columnar.Altered(path, "it has %d bytes, and the most is %d", size, limit)
		}
		data = make([]byte, size)
		_, err := io.ReadFull(f, data)
		return err
	})
	return data, err
}

// create writes a new file, and waits until it is on disk.
func (d folder) create(path string, content io.Reader) error {
	return d.with(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, func(f *os.File) error {
		if _, err := io.Copy(f, content); err != nil {
			return err
		}
		return f.Sync()
	})
}

// link gives a file a second name or, where the file system has no more links, a copy.
func (d folder) link(original, path string) error {
	if d.root.Link(original, path) == nil {
		return nil
	}
	f, err := d.root.Open(original) // without a slot: waiting for a second one could deadlock
	if err != nil {
		return about(original, err)
	}
	defer f.Close()
	return d.create(path, f)
}

func (d folder) mkdir(paths ...string) error {
	for _, path := range paths {
		if err := d.root.Mkdir(path, 0o777); err != nil {
			return about(path, err)
		}
	}
	return nil
}

// about names a file in an error from the system by its path within the store.
func about(path string, err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return wholefile.About(path, err)
	}
	return err
}
