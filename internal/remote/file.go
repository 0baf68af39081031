package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// What the zero [Options] mean.
const (
	defaultTimeout = 30 * time.Second
	defaultRetries = 5
)

// Options say how patient to be with a server.
type Options struct {
	// Timeout is how long a request may go without progress, and the longest pause before a retry.
	Timeout time.Duration
	// Retries is how often a failed request is repeated. A negative number means never.
	Retries int
}

// Extent is a range of bytes in a file.
type Extent struct{ At, Size int64 }

// File is an open remote file. It is safe for concurrent use.
type File struct {
	options Options
	source  source
	secrets []string
	size    int64
	store   *os.File // holds each byte that arrived, at its own offset
	linked  bool     // the store still has a name

	ctx      context.Context // ends with the first failure, which is its cause
	fail     context.CancelCauseFunc
	requests sync.WaitGroup

	mu       sync.Mutex // guards schedule and its spans
	schedule schedule
	changed  sync.Cond // a span arrived or ctx ended
}

// Open connects to the server and fetches the start of the file, or all of it if the server ignores
// ranges. The context governs the File until it is closed. Errors begin with the redacted URL.
func Open(ctx context.Context, url string, options Options) (*File, error) {
	f, err := open(ctx, url, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Redact(url), err)
	}
	return f, nil
}

func open(ctx context.Context, url string, options Options) (*File, error) {
	l, ok := parseLocation(url)
	if !ok || !slices.Contains(schemes, l.scheme) {
		return nil, errors.New("not a valid root:// or http(s):// URL")
	}
	store, err := os.CreateTemp("", "root2h5-remote-")
	if err != nil {
		return nil, err
	}
	f := &File{
		options: Options{cmp.Or(max(options.Timeout, 0), defaultTimeout), cmp.Or(options.Retries, defaultRetries)},
		secrets: l.secrets(),
		store:   store,
		linked:  os.Remove(store.Name()) != nil,
	}
	var id identity
	if strings.HasPrefix(l.scheme, "http") {
		f.source = newHTTPSource(url, &id)
	} else {
		f.source = newXRootDSource(l, &id)
	}
	f.changed.L = &f.mu
	f.ctx, f.fail = context.WithCancelCause(ctx)
	context.AfterFunc(f.ctx, f.wakeReaders)
	if err := f.fetch(0, readBlock); err != nil {
		f.Close()
		return nil, publish(err, f.secrets)
	}
	f.size = id.size
	f.schedule = newSchedule(f.size)
	return f, nil
}

// Size returns the length of the file in bytes.
func (f *File) Size() int64 { return f.size }

// Prefetch starts to fetch extents, which may overlap and come in any order, and returns at once.
// Whatever lies outside the file is ignored.
func (f *File) Prefetch(extents []Extent) {
	wanted := mergeExtents(extents, f.size)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.schedule.plan(wanted)
	f.startRequests()
}

// ReadAt implements [io.ReaderAt]. Its errors do not name the file.
func (f *File) ReadAt(p []byte, at int64) (int, error) {
	if at < 0 {
		return 0, fmt.Errorf("negative offset %d", at)
	}
	if at >= f.size {
		return 0, io.EOF
	}
	inside := p[:min(int64(len(p)), f.size-at)]
	if err := f.await(at, at+int64(len(inside))); err != nil {
		return 0, publish(err, f.secrets)
	}
	n, err := f.store.ReadAt(inside, at)
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// Close ends all requests and frees the temporary file.
func (f *File) Close() error {
	f.mu.Lock() // so that no request starts after the wait has begun
	f.fail(fs.ErrClosed)
	f.mu.Unlock()
	f.requests.Wait()
	f.source.close()
	err := f.store.Close()
	if err == nil && f.linked {
		err = os.Remove(f.store.Name())
	}
	return err
}

// await returns once the bytes from at to end are in the store.
func (f *File) await(at, end int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	missing := f.schedule.demand(at, end)
	f.startRequests()
	for _, s := range missing {
		for s.state != arrived && f.ctx.Err() == nil {
			f.changed.Wait()
		}
	}
	return context.Cause(f.ctx)
}

func (f *File) wakeReaders() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.changed.Broadcast()
}

// startRequests puts free connections to work. The caller holds mu.
func (f *File) startRequests() {
	for f.ctx.Err() == nil {
		s := f.schedule.next()
		if s == nil {
			return
		}
		f.requests.Go(func() { f.request(s) })
	}
}

func (f *File) request(s *span) {
	if err := f.fetch(s.at, s.end); err != nil {
		f.fail(err)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.schedule.finish(s)
	f.changed.Broadcast()
	f.startRequests()
}
