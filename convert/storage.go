package convert

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"syscall"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/wholefile"
)

// storage is the bytes of a local or remote file, or a local directory.
type storage struct {
	reader io.ReaderAt
	io.Closer
	// name is safe to print and to record: a URL has lost its credentials.
	name   string
	size   int64
	remote *remote.File
	// directory is the path of a directory, which has no bytes to read.
	directory string
	// stamp is the file's state as its file system or server gave it before the first read. It may be empty.
	stamp string
	// failure is the first read that failed.
	failure atomic.Pointer[accessError]
}

// accessError is a failure to get at a file, for which the file's content is not to blame.
type accessError struct{ error }

func (e accessError) Unwrap() error { return e.error }

func errInputChanged(name string) error {
	return accessError{errors.New(name + ": it has changed since the job began")}
}

func openStorage(ctx context.Context, name string) (*storage, error) {
	if remote.IsURL(name) {
		f, err := remote.Open(ctx, name, remote.Options{})
		if errors.Is(err, remote.ErrUnavailable) {
			return nil, accessError{err}
		}
		if err != nil {
			return nil, err
		}
		return &storage{reader: f, Closer: f, name: remote.Redact(name), size: f.Size(), remote: f, stamp: f.Version()}, nil
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return &storage{Closer: nothingToClose, name: name, directory: name}, nil
	}
	stamp := wholefile.Stamp(name)
	f, size, err := wholefile.Open(name)
	if _, fromSystem := errors.AsType[syscall.Errno](err); fromSystem && !errors.Is(err, os.ErrNotExist) {
		return nil, accessError{err}
	}
	if err != nil {
		return nil, err
	}
	return &storage{reader: f, Closer: f, name: name, size: size, stamp: stamp}, nil
}

func (s *storage) ReadAt(p []byte, at int64) (int, error) {
	n, err := s.reader.ReadAt(p, at)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	s.failure.CompareAndSwap(nil, &accessError{aboutFile(s.name, err)})
	return n, accessError{err}
}

// checkStable fails if what has been read cannot be trusted, because a read has failed or the file has changed.
func (s *storage) checkStable() error {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	if s.remote == nil {
		return checkStamp(s.name, s.stamp)
	}
	if err := s.remote.CheckUnchanged(); err != nil {
		return accessError{aboutFile(s.name, err)}
	}
	return nil
}

// checkStamp fails if a local file has changed. One that has been removed has not: what was read of it is sound.
func checkStamp(name, stamp string) error {
	if now := wholefile.Stamp(name); stamp != "" && now != "" && now != stamp {
		return errInputChanged(name)
	}
	return nil
}

// conclude returns the outcome of some reading. A file that is overwritten meanwhile may look damaged, or sound.
func (s *storage) conclude(err error) error {
	if _, isAccess := errors.AsType[accessError](err); isAccess {
		return err
	}
	if unstable := s.checkStable(); unstable != nil {
		return unstable
	}
	return err
}

func aboutFile(name string, err error) error { return wholefile.About(name, err) }

// isConversion reports whether it can only be an HDF5 file or an npy directory.
func (s *storage) isConversion() bool {
	if s.directory != "" {
		return true
	}
	const signature = "\x89HDF\r\n\x1a\n"
	head := make([]byte, len(signature))
	_, _ = s.ReadAt(head, 0) // whatever cannot be read is not the signature
	return bytes.Equal(head, []byte(signature))
}

// prefetch tells a remote file which baskets are about to be read.
func (s *storage) prefetch(source events.Source) {
	if s.remote == nil {
		return
	}
	var extents []remote.Extent
	for segment := range segments(source) {
		if segment.At > 0 {
			extents = append(extents, remote.Extent{At: segment.At, Size: segment.Stored})
		}
	}
	s.remote.Prefetch(extents)
}
