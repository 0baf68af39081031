package collective

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"

	"example.org/root2h5/internal/pool"
)

// scratch is a temporary file with no name, which is made when it is first used. It is safe for concurrent use.
type scratch struct {
	dir  string
	once sync.Once
	file *os.File
	err  error
}

func (s *scratch) open() error {
	s.once.Do(func() {
		s.file, s.err = os.CreateTemp(s.dir, "root2h5-spool-")
		if s.err != nil {
			s.err = fmt.Errorf("cannot make a spool: %w", s.err)
			return
		}
		_ = os.Remove(s.file.Name()) // Windows refuses, so close does it there
	})
	return s.err
}

func (s *scratch) WriteAt(p []byte, offset int64) (int, error) {
	if err := s.open(); err != nil {
		return 0, err
	}
	return s.file.WriteAt(p, offset)
}

func (s *scratch) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.open(); err != nil {
		return 0, err
	}
	return s.file.ReadAt(p, offset)
}

// copyTo copies the first size bytes to an address in a file.
func (s *scratch) copyTo(file io.WriterAt, address, size int64) error {
	const pieceSize = 1 << 20
	if size == 0 {
		return nil
	}
	buffer := pool.Bytes.Get(int(min(size, pieceSize)))
	defer pool.Bytes.Put(buffer)
	copied, err := io.CopyBuffer(io.NewOffsetWriter(file, address), io.NewSectionReader(s, 0, size), buffer)
	if err == nil && copied < size {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (s *scratch) close() {
	s.once.Do(func() { s.err = fs.ErrClosed })
	if s.file != nil && s.file.Close() == nil && runtime.GOOS == "windows" {
		_ = os.Remove(s.file.Name())
	}
}
