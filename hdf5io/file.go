package hdf5io

import (
	"errors"
	"io"

	"example.org/root2h5/internal/pool"
)

// File is an HDF5 file open for reading. It and its objects are safe for any number of goroutines,
// and take no lock.
type File struct {
	r           io.ReaderAt
	size        int64
	root        *Group
	collections collectionCache
}

// Open reads the superblock and the root group of the size bytes in r.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{r: r, size: size}
	start, err := f.read(extent{0, min(size, superblockSize)})
	if err != nil {
		return nil, err
	}
	s, err := decodeSuperblock(start)
	if err != nil {
		return nil, err
	}
	if s.end < 0 || s.end > size {
		return nil, malformed("the file is cut short, at %d of %d bytes", size, uint64(s.end))
	}
	f.size = s.end
	if s.extension != undefined {
		// Nothing in it bears on reading, but libhdf5 fails if it is damaged.
		if _, err := f.readHeader(s.extension); err != nil {
			return nil, err
		}
	}
	root, err := f.open("/", s.root)
	if err != nil {
		return nil, err
	}
	var ok bool
	if f.root, ok = root.(*Group); !ok {
		return nil, malformed("the root is not a group")
	}
	return f, nil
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
	n, err := f.r.ReadAt(dst, address)
	switch {
	case n == len(dst):
		return nil
	case err == nil || errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}
