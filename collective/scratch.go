package collective

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"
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

func (s *scratch) close() {
	s.once.Do(func() { s.err = fs.ErrClosed })
	if s.file != nil && s.file.Close() == nil && runtime.GOOS == "windows" {
		_ = os.Remove(s.file.Name())
	}
}
