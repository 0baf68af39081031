package remote

import (
	"context"
	"io"
	"os"
	"sync"
	"sync/atomic"
)

// spool is a sparse temporary file that holds each byte at its offset in the remote file. It is safe for concurrent use.
type spool struct {
	file   *os.File
	linked bool // the file still has a name

	wholeMu sync.Mutex // held during a download of the whole file, and while bytes are freed
	whole   atomic.Bool
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "root2h5-remote-")
	if err != nil {
		return nil, newSpoolError(err)
	}
	return &spool{file: file, linked: os.Remove(file.Name()) != nil}, nil
}

func (s *spool) WriteAt(p []byte, at int64) (int, error) {
	n, err := s.file.WriteAt(p, at)
	return n, newSpoolError(err)
}

func (s *spool) ReadAt(p []byte, at int64) (int, error) {
	n, err := s.file.ReadAt(p, at)
	return n, newSpoolError(err)
}

// free gives disk space back, unless the bytes could not be fetched again.
func (s *spool) free(bytes interval) {
	if !s.wholeMu.TryLock() {
		return
	}
	defer s.wholeMu.Unlock()
	if !s.whole.Load() {
		punchHole(s.file, bytes)
	}
}

// downloadWhole lets download write the file from its first byte to its last, unless that has been done.
func (s *spool) downloadWhole(ctx context.Context, id *identity, download func(io.Writer) error) error {
	s.wholeMu.Lock()
	defer s.wholeMu.Unlock()
	if s.whole.Load() {
		return nil
	}
	all := &transfer{interval{0, maxFileSize}, s, watchdogOf(ctx)}
	if err := download(all); err != nil {
		return err
	}
	if err := id.confirm(all.at, ""); err != nil {
		return err
	}
	for _, check := range id.checks(ctx) {
		if _, err := copyAll(check, io.NewSectionReader(s, check.at, check.size())); err != nil {
			return err
		}
	}
	s.whole.Store(true)
	return nil
}

func (s *spool) close() error {
	err := s.file.Close()
	if err == nil && s.linked {
		err = os.Remove(s.file.Name())
	}
	return err
}
