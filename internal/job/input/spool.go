package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/store/wholefile"
)

// StandardInput is the name of the input that comes through a pipe.
const StandardInput = "-"

// spool has temporary copies of the inputs that can be read only from start to end. A job opens an input several times,
// and reads it in any order.
type spool struct {
	// stdin is nil if there is none to read.
	stdin io.Reader

	mu     sync.Mutex // guards copies, and is held while a copy is made, so that only one takes memory
	copies map[copyKey]spooled
}

// copyKey names a copy: of the bytes of standard input, or of the table in one state of an Arrow input.
type copyKey struct {
	name, stamp string
	isTable     bool
}

// spooled is a copy, or the reason why there is none.
type spooled struct {
	*os.File
	size int64
	err  error
}

type spoolKey struct{}

// WithSpool returns a context within which [StandardInput] can be opened, and each Arrow input is decoded only once.
// The function removes the temporary files, when no input is open any more.
func WithSpool(ctx context.Context, stdin io.Reader) (context.Context, func()) {
	s := &spool{stdin: stdin, copies: map[copyKey]spooled{}}
	return context.WithValue(ctx, spoolKey{}, s), s.close
}

// EnsureSpool is WithSpool, without standard input, for a context that may have a spool already.
func EnsureSpool(ctx context.Context) (context.Context, func()) {
	if spoolOf(ctx) != nil {
		return ctx, func() {}
	}
	return WithSpool(ctx, nil)
}

func spoolOf(ctx context.Context) *spool {
	s, _ := ctx.Value(spoolKey{}).(*spool)
	return s
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.copies {
		if c.File != nil {
			c.Close()
			_ = os.Remove(c.Name()) // it has a name still only on Windows
		}
	}
	clear(s.copies)
}

// get returns a copy. The first call for a key has fill write it.
func (s *spool) get(key copyKey, fill func(*os.File) error) spooled {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, isKnown := s.copies[key]
	if !isKnown {
		c = makeCopy(fill)
		s.copies[key] = c
	}
	return c
}

func makeCopy(fill func(*os.File) error) spooled {
	f, err := os.CreateTemp("", "root2h5-spool-")
	if err != nil {
		return spooled{err: errSpool(err)}
	}
	_ = os.Remove(f.Name()) // so that not even a kill leaves it behind
	if err := fill(f); err != nil {
		if failed, ok := errors.AsType[*os.PathError](err); ok && failed.Path == f.Name() {
			err = errSpool(failed)
		}
		return spooled{File: f, err: err}
	}
	size, err := f.Seek(0, io.SeekEnd)
	return spooled{f, size, err}
}

// errSpool reports a failure of the temporary directory, which is no fault of the input.
func errSpool(err error) error {
	return job.Errorf(job.ErrUnavailable, "cannot make a temporary copy in %w; TMPDIR chooses another directory", wholefile.About(os.TempDir(), err))
}

// openStandardInput reads all of standard input, the first time that it is called.
func (s *spool) openStandardInput(ctx context.Context) (*Storage, error) {
	const name = "standard input"
	c := s.get(copyKey{name: StandardInput}, func(f *os.File) error {
		done := make(chan error, 1)
		go func() { // a context cannot interrupt a read from a pipe
			_, err := io.Copy(f, s.stdin)
			done <- err
		}()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	if c.err != nil {
		return nil, fmt.Errorf("%s: %w", name, c.err)
	}
	if c.size == 0 {
		return nil, errors.New(name + " is empty")
	}
	return NewStorage(name, c.File, c.size, ""), nil
}
