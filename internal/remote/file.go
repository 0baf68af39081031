package remote

import (
	"bytes"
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
	version string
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
		return nil, publish(errors.New("not a valid root(s):// or http(s):// URL"), nil)
	}
	store, err := os.CreateTemp("", "root2h5-remote-")
	if err != nil {
		return nil, publish(storeError(err), nil)
	}
	f := &File{
		options: Options{cmp.Or(max(options.Timeout, 0), defaultTimeout), cmp.Or(options.Retries, defaultRetries)},
		secrets: l.secrets(),
		store:   store,
		linked:  os.Remove(store.Name()) != nil,
	}
	var id identity
	if strings.HasPrefix(l.scheme, "http") {
		f.source = newHTTPSource(url, f.secrets, &id)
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
	f.version = id.stamp
	f.schedule = newSchedule(f.size)
	return f, nil
}

// Size returns the length of the file in bytes.
func (f *File) Size() int64 { return f.size }

// Version returns the ETag or the modification time that the server gave, or "" if it gave neither.
// Replicas and caches of one content may each have a version of their own.
func (f *File) Version() string { return f.version }

// CheckUnchanged fails if any request has failed, or if the file at the URL is no longer the one that was opened.
// It asks the server once more, and compares the first bytes too: versions can be absent or as coarse as a second,
// and a ROOT file starts with its UUID. Its errors do not name the file.
//
// A server that no longer answers, or a token that has expired, is no error, since every answer so far was checked.
func (f *File) CheckUnchanged() error {
	err := f.compareHead()
	switch {
	case errors.Is(err, errChanged):
		f.fail(errChanged)
	case isNoFile(err):
		f.fail(errRemoved)
	}
	if err := context.Cause(f.ctx); err != nil {
		return publish(err, f.secrets)
	}
	return nil
}

func (f *File) compareHead() error {
	const headSize = 1024
	before := make([]byte, min(headSize, f.size))
	if _, err := f.ReadAt(before, 0); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(f.ctx, f.options.Timeout)
	defer cancel()
	now := make([]byte, len(before))
	if err := f.source.reread(ctx, now); err != nil {
		return err
	}
	if !bytes.Equal(before, now) {
		return errChanged
	}
	return nil
}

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
	if err != nil {
		f.fail(storeError(err))
		return n, publish(storeError(err), nil)
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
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
	err := f.fetch(s.at, s.end)
	if isNoFile(err) {
		err = errRemoved
	}
	if err != nil {
		f.fail(err)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.schedule.finish(s)
	f.changed.Broadcast()
	f.startRequests()
}
