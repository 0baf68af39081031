package wholefile

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// Scratch is a temporary file with no name, which is made when it is first used. It is safe for concurrent use.
type Scratch struct {
	// Dir is where it is made. If that is empty, it is that of [os.TempDir].
	Dir string

	once sync.Once
	file *os.File
	err  error
}

func (s *Scratch) open() error {
	s.once.Do(func() {
		s.file, s.err = os.CreateTemp(s.Dir, "root2h5-spool-")
		if s.err != nil {
			s.err = fmt.Errorf("cannot make a spool: %w", s.err)
			return
		}
		_ = os.Remove(s.file.Name()) // Windows refuses, so Close does it there
	})
	return s.err
}

// WriteAt implements [io.WriterAt].
func (s *Scratch) WriteAt(p []byte, offset int64) (int, error) {
	if err := s.open(); err != nil {
		return 0, err
	}
	return s.file.WriteAt(p, offset)
}

// ReadAt implements [io.ReaderAt].
func (s *Scratch) ReadAt(p []byte, offset int64) (int, error) {
	if err := s.open(); err != nil {
		return 0, err
	}
	return s.file.ReadAt(p, offset)
}

// Close frees its space.
func (s *Scratch) Close() {
	s.once.Do(func() { s.err = fs.ErrClosed })
	if s.file != nil && s.file.Close() == nil && runtime.GOOS == "windows" {
		_ = os.Remove(s.file.Name())
	}
}

// ScratchDir returns where a job's scratch files go: beside its output unless $TMPDIR says where, for a node's /tmp is
// often its memory.
func ScratchDir(output string) string { return cmp.Or(os.Getenv("TMPDIR"), filepath.Dir(output)) }
