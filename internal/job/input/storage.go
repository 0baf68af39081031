package input

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/wholefile"
)

// Storage is the bytes of a local or remote file, or a local directory.
type Storage struct {
	// Name is safe to print and to record: a URL has lost its credentials.
	Name string
	Size int64
	// Stamp is the file's state as its file system or server gave it before the first read. It may be empty.
	Stamp string

	reader io.ReaderAt
	closer io.Closer
	remote *remote.File
	local  *os.File
	unlock func() // nil without a lock
	// directory is the path of a directory, which has no bytes to read.
	directory string
	// path is that of a local file. For a member of an archive it is the archive's, and the member lies at start.
	path  string
	start int64
	// siblings has, as keys, the *Storage of each other file that holds baskets of this one.
	siblings sync.Map
	// failure is the first read that failed.
	failure atomic.Pointer[error]
}

// NewStorage returns the storage of a file that the caller has open or, if reader is nil, of a directory.
func NewStorage(name string, reader io.ReaderAt, size int64, directory string) *Storage {
	return &Storage{Name: name, Size: size, reader: reader, directory: directory}
}

// ErrChanged returns the error for an input that is not what it was when the job began.
func ErrChanged(name string) error {
	return job.Errorf(job.ErrInputChanged, "%s: it has changed since the job began", name)
}

func openWhole(ctx context.Context, name string) (*Storage, error) {
	if s := spoolOf(ctx); name == StandardInput && s != nil && s.stdin != nil {
		return s.openStandardInput(ctx)
	}
	if remote.IsURL(name) {
		options := remote.OptionsOf(ctx)
		options.ReadsNext = firstReadAfter
		f, err := remote.Open(ctx, name, options)
		if errors.Is(err, remote.ErrUnavailable) {
			return nil, job.Mark(job.ErrUnavailable, err)
		}
		if err != nil {
			return nil, err
		}
		return &Storage{Name: remote.Redact(name), Size: f.Size(), Stamp: f.Version(), reader: f, closer: f, remote: f}, nil
	}
	name = remote.LocalPath(name)
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return &Storage{Name: name, directory: name}, nil
	}
	stamp := wholefile.Stamp(name)
	f, size, err := wholefile.Open(name)
	if errors.As(err, new(syscall.Errno)) && !errors.Is(err, os.ErrNotExist) {
		return nil, job.Mark(job.ErrUnavailable, err)
	}
	if err != nil {
		return nil, err
	}
	return &Storage{Name: name, Size: size, Stamp: stamp, path: name, reader: f, closer: f, local: f}, nil
}

// lockForReading keeps libhdf5's writers, and appends, away from a local HDF5 file until Close.
func (s *Storage) lockForReading() (err error) {
	if s.local == nil || s.start > 0 { // libhdf5 cannot write to a member of an archive
		return nil
	}
	s.Size, s.unlock, err = wholefile.LockForReading(s.local)
	if err != nil {
		return job.Mark(job.ErrUnavailable, err)
	}
	return nil
}

// Close closes the file, unless it belongs to the caller of NewStorage.
func (s *Storage) Close() error {
	for sibling := range s.siblings.Range {
		sibling.(*Storage).Close()
	}
	if s.closer == nil {
		return nil
	}
	if s.unlock != nil {
		s.unlock()
	}
	return s.closer.Close()
}

// IsRemote reports whether the storage is behind a URL.
func (s *Storage) IsRemote() bool { return s.remote != nil }

// ReadAt implements [io.ReaderAt], and remembers a failure.
func (s *Storage) ReadAt(p []byte, at int64) (int, error) {
	if s.reader == nil { // a directory
		return 0, io.EOF
	}
	n, err := s.reader.ReadAt(p, at)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	failure := job.Mark(job.ErrUnavailable, wholefile.About(s.Name, err))
	s.failure.CompareAndSwap(nil, &failure)
	return n, job.Mark(job.ErrUnavailable, err)
}

// CheckStable fails if what has been read cannot be trusted, because a read has failed or the file has changed.
func (s *Storage) CheckStable() error {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	for sibling := range s.siblings.Range {
		if err := sibling.(*Storage).CheckStable(); err != nil {
			return err
		}
	}
	if s.remote == nil {
		return CheckStamp(s.path, s.Stamp)
	}
	if err := s.remote.CheckUnchanged(); err != nil {
		return job.Mark(job.ErrUnavailable, wholefile.About(s.Name, err))
	}
	return nil
}

// CheckStamp fails if a local file has changed. One that has been removed has not: what was read of it is sound.
func CheckStamp(name, stamp string) error {
	now := wholefile.Stamp(remote.LocalPath(name))
	if stamp != "" && now != "" && now != stamp {
		return ErrChanged(name)
	}
	return nil
}

// Explain returns the outcome of some reading, or the change to the file that makes it meaningless.
// A file that is overwritten while it is read may look damaged, or sound.
func (s *Storage) Explain(outcome error) error {
	if job.IsAccessError(outcome) {
		return outcome
	}
	if unstable := s.CheckStable(); unstable != nil {
		return unstable
	}
	return outcome
}

// Prefetch tells a remote file which baskets are about to be read.
func (s *Storage) Prefetch(source events.Source) {
	if s.remote == nil {
		return
	}
	var extents []remote.Extent
	for segment := range Segments(source) {
		if segment.At > 0 {
			extents = append(extents, remote.Extent{At: s.start + segment.At, Size: segment.Stored})
		}
	}
	s.remote.Prefetch(extents)
}
