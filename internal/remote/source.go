package remote

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

const (
	maxRedirects = 10
	maxFileSize  = 1 << 42 // bounds the memory that a schedule can take
	unknownSize  = -1
)

// source is a file behind one protocol. It is safe for concurrent use.
type source interface {
	// fetch makes one request and writes the answer, which may be only the first part, to t.
	// It lowers t.end to the size of the file.
	fetch(ctx context.Context, t *transfer) error
	// reread fills head with the first bytes of the file that is at the URL now, and confirms its identity.
	reread(ctx context.Context, head []byte) error
	// close frees the connections that are not in use.
	close()
}

// identity is what the first answer said about a file. Every later answer must agree with it.
type identity struct {
	mu    sync.Mutex // guards all of the fields
	seen  bool
	size  int64
	stamp string // changes with the content
}

func (id *identity) confirm(size int64, stamp string) error {
	if size > maxFileSize {
		return permanent("%w: a remote file of %d bytes", errors.ErrUnsupported, size)
	}
	id.mu.Lock()
	defer id.mu.Unlock()
	if !id.seen {
		id.seen = true
		id.size = size
		id.stamp = stamp
	}
	if id.size == unknownSize {
		id.size = size
	}
	if stamp != id.stamp || (size != id.size && size != unknownSize) {
		return errChanged
	}
	return nil
}

// route remembers where redirects led. Going straight there saves round trips, and keeps to one
// replica, whose stamp the others need not share.
type route[Address comparable] struct {
	origin   Address
	shortcut atomic.Pointer[Address]
}

// follow calls visit, which returns where it ended up, with the shortcut. If that fails, as it does
// once a signed address has expired, it starts again from the origin.
func (r *route[Address]) follow(ctx context.Context, visit func(Address) (Address, error)) error {
	if shortcut := r.shortcut.Load(); shortcut != nil {
		_, err := visit(*shortcut)
		if err == nil || errors.As(err, new(busyError)) {
			return err
		}
		r.shortcut.CompareAndSwap(shortcut, nil)
		if ctx.Err() != nil {
			return err
		}
	}
	final, err := visit(r.origin)
	if err == nil && final != r.origin {
		r.shortcut.Store(&final)
	}
	return err
}
