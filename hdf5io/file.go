package hdf5io

import (
	"errors"
	"io"
	"os"

	"example.org/root2h5/internal/pool"
)

// File is an HDF5 file open for reading. It and its objects are safe for any number of goroutines,
// and take no lock.
type File struct {
	r           io.ReaderAt
	owned       io.Closer // nil if r is the caller's
	base        int64     // where address 0 is in r: after any user block
	size        int64     // from base on
	k           int       // of the indexes of chunks, which matters only to a writer
	root        *Group
	collections collectionCache
	reads       gate
}

// OpenFile opens the file at a path. Close releases it.
func OpenFile(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var f *File
	info, err := file.Stat()
	if err == nil {
		f, err = Open(file, info.Size())
	}
	if err != nil {
		file.Close()
		return nil, within(path, err)
	}
	f.owned = file
	return f, nil
}

// Open reads the superblock and the root group of the size bytes in r, which stays the caller's to close.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{r: r, size: size, reads: gate{drained: make(chan struct{})}}
	s, err := f.readSuperblock()
	if err != nil {
		return nil, err
	}
	root, err := f.open("/", s.root)
	if err != nil {
		return nil, err
	}
	var ok bool
	f.root, ok = root.(*Group)
	if !ok {
		return nil, malformed("the root is not a group")
	}
	return f, nil
}

// Close waits for the reads under way, which finish as usual. Once it has returned, nothing touches the
// underlying reader. Reads that begin after it, and a second Close, fail with an error that matches
// [io/fs.ErrClosed]. Methods that return no error, such as Names and Shape, go on working.
func (f *File) Close() error {
	if err := f.reads.shut(); err != nil || f.owned == nil {
		return err
	}
	return f.owned.Close()
}

// Root returns the root group.
func (f *File) Root() *Group { return f.root }

func (f *File) check(e extent) error {
	if e.address < 0 || e.size < 0 || e.size > f.size-e.address {
		return malformed("%d bytes at byte %d are outside the file", e.size, e.address)
	}
	return nil
}

func (f *File) read(e extent) ([]byte, error) {
	if err := f.check(e); err != nil {
		return nil, err
	}
	b := make([]byte, e.size)
	return b, f.readInto(b, e.address)
}

// readUpTo is read for a structure that may be shorter than size, and be the last in the file.
func (f *File) readUpTo(address, size int64) ([]byte, error) {
	return f.read(extent{address, min(size, max(f.size-address, 1))})
}

// readPooled is read with storage from the pool.
func (f *File) readPooled(e extent) ([]byte, error) {
	if err := f.check(e); err != nil {
		return nil, err
	}
	b := pool.Bytes.Get(int(e.size))
	return b, f.readInto(b, e.address)
}

// readInto reads a range that is known to be inside the file.
func (f *File) readInto(dst []byte, address int64) error {
	n, err := f.r.ReadAt(dst, f.base+address)
	switch {
	case n == len(dst):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}
