package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"
)

// DefaultTimeout is how long a server may make a request wait, unless [Options] say otherwise. XRootD's client has the same.
const DefaultTimeout = 30 * time.Minute

const (
	defaultStallTimeout = 30 * time.Second
	defaultRetries      = 5
)

// Options say how patient to be with a server. A zero field means its default.
type Options struct {
	// Timeout is how long one request may wait for a server that asks it to wait, as a server does to stage a file.
	Timeout time.Duration
	// OnWait is called when such a wait begins, with a line for the user, and done is called when the wait ends.
	// Several waits can overlap.
	OnWait func(notice string) (done func())
	// StallTimeout is how long a server may be silent without a reason, and the longest pause before a retry.
	StallTimeout time.Duration
	// Retries is how often a failed request is repeated. A negative number means never, and no waiting either.
	Retries int
	// ReadsNext, if not nil, tells from the head of a file where its reader will go next. That can save a round trip.
	ReadsNext func(head []byte, size int64) (at int64)
}

type optionsKey struct{}

// WithOptions returns a context that carries options to wherever a job opens its files.
func WithOptions(ctx context.Context, options Options) context.Context {
	return context.WithValue(ctx, optionsKey{}, options)
}

// OptionsOf returns the options that a context carries, or the defaults.
func OptionsOf(ctx context.Context) Options {
	options, _ := ctx.Value(optionsKey{}).(Options)
	return options
}

// Extent is a range of bytes in a file.
type Extent struct{ At, Size int64 }

// File is an open remote file. It is safe for concurrent use.
type File struct {
	name        string // safe to print
	options     Options
	credentials *credentials
	id          *identity
	source      source
	throttle    *throttle
	spool       *spool
	size        int64

	ctx      context.Context // ends with the first failure, which is its cause
	fail     context.CancelCauseFunc
	requests sync.WaitGroup

	mu       sync.Mutex // guards schedule and its spans
	schedule schedule
	changed  sync.Cond // a span arrived or ctx ended
}

// Open connects to the server and fetches both ends of the file, or all of it if the server cannot send ranges.
// The context governs the File until it is closed. Errors begin with the redacted URL.
func Open(ctx context.Context, url string, options Options) (*File, error) {
	f, err := newFile(ctx, url, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Redact(url), publish(err, nil))
	}
	if err := f.open(); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", f.name, f.publish(err))
	}
	return f, nil
}

func newFile(ctx context.Context, url string, options Options) (*File, error) {
	l, ok := parseLocation(url)
	protocol := protocols[l.scheme]
	if !ok || protocol == "" {
		return nil, errInvalidURL
	}
	options.Timeout = cmp.Or(max(options.Timeout, 0), DefaultTimeout)
	options.StallTimeout = cmp.Or(max(options.StallTimeout, 0), defaultStallTimeout)
	options.Retries = cmp.Or(options.Retries, defaultRetries)
	spool, err := newSpool()
	if err != nil {
		return nil, err
	}
	f := &File{
		name:        Redact(url),
		options:     options,
		credentials: &credentials{known: l.secrets()},
		id:          &identity{size: unknownSize},
		throttle:    newThrottle(),
		spool:       spool,
	}
	l.scheme = protocol
	if protocol == "http" || protocol == "https" {
		f.source = newHTTPSource(l, f.credentials, f.id, spool)
	} else {
		f.source = newXRootDSource(l, f.credentials, f.id)
	}
	f.changed.L = &f.mu
	f.ctx, f.fail = context.WithCancelCause(ctx)
	context.AfterFunc(f.ctx, f.wakeReaders)
	return f, nil
}

func (f *File) open() error {
	err := f.fetchEnds()
	if needed, ok := errors.AsType[xrdcpNeededError](err); ok {
		f.source.close()
		f.source, err = newXrdcpSource(needed, f.id, f.spool)
		if err == nil {
			err = f.fetchEnds()
		}
	}
	return err
}

// fetchEnds fetches the head and the tail of the file, which give its identity. They are read first in any case,
// since a ROOT file has its header at the start, and its keys and trees at the end.
func (f *File) fetchEnds() error {
	hasTail, err := f.fetchHead()
	if err != nil {
		return err
	}
	f.size = f.id.size
	if err := f.id.addSample(f.spool, 0); err != nil {
		return err
	}
	ends := endsOf(f.size)
	if !hasTail {
		ends = f.withNextBlock(ends[0], ends[1])
		if err := f.fetch(ends[1:]...); err != nil {
			return err
		}
	}
	f.schedule = newSchedule(f.size, ends...)
	if f.size <= sampleSize {
		return nil
	}
	return f.id.addSample(f.spool, f.size-sampleSize)
}

// fetchHead opens the file and gets its head. If it has to ask for the head and knows the size, it asks for the tail too.
func (f *File) fetchHead() (hasTail bool, err error) {
	var head []byte
	err = f.retry(func(ctx context.Context) (err error) {
		head, err = f.source.open(ctx)
		return err
	})
	switch {
	case err != nil:
		return false, err
	case head != nil:
		_, err = f.spool.WriteAt(head, 0)
		return false, err
	case f.id.size == unknownSize:
		return false, f.fetch(interval{0, readBlock})
	}
	return true, f.fetch(endsOf(f.id.size)...)
}

// withNextBlock returns the head, which has arrived, the block that is read after it if that lies between the two, and the tail.
func (f *File) withNextBlock(head, tail interval) []interval {
	data := make([]byte, head.size())
	if _, err := f.spool.ReadAt(data, 0); err == nil && f.options.ReadsNext != nil {
		at := f.options.ReadsNext(data, f.size)
		if head.end <= at && at < tail.at {
			return []interval{head, blocksAround(interval{at, at}).intersect(interval{head.end, tail.at}), tail}
		}
	}
	return []interval{head, tail}
}

// endsOf returns the head and the tail of a file. The tail is empty if the head is the whole file.
func endsOf(size int64) []interval {
	const maxTail = 1 << 20
	head := interval{0, min(readBlock, size)}
	tailSize := min(max(size/64, sampleSize), maxTail)
	return []interval{head, {max(head.end, size-tailSize), size}}
}

func (f *File) publish(err error) error { return publish(err, f.credentials.secrets()) }

// Size returns the length of the file in bytes.
func (f *File) Size() int64 { return f.size }

// Version returns the ETag or the modification time that the server first gave, or "" if it gave neither.
// Replicas and caches of one content may each have a version of their own.
func (f *File) Version() string { return f.id.stamp }

// CheckUnchanged fails if any request has failed, or if the file at the URL no longer has the size, the first bytes
// and the last bytes of the file that was opened. Its errors do not name the file.
//
// The answer may be a second old, but is never from before the last byte was fetched.
// A server that no longer answers, or a token that has expired, is no error, since every answer so far was checked.
func (f *File) CheckUnchanged() error {
	ctx, cancel := context.WithTimeout(f.ctx, f.options.StallTimeout)
	defer cancel()
	err := f.source.recheck(ctx)
	switch {
	case errors.Is(err, errChanged):
		f.fail(errChanged)
	case isNoFile(err):
		f.fail(errRemoved)
	}
	if err := context.Cause(f.ctx); err != nil {
		return f.publish(err)
	}
	return nil
}

// Prefetch starts to fetch extents, which may overlap and come in any order, and returns at once.
// Whatever lies outside the file is ignored. The bytes leave the spool soon after they have been read,
// and are fetched again if they are needed again.
func (f *File) Prefetch(extents []Extent) {
	wanted := intervalsOf(extents, f.size)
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
	bytes := interval{at, at + min(int64(len(p)), f.size-at)}
	held, err := f.acquire(bytes)
	if err != nil {
		return 0, f.publish(err)
	}
	defer f.release(bytes, held)
	n, err := f.spool.ReadAt(p[:bytes.size()], at)
	if err != nil {
		f.fail(err)
		return n, f.publish(err)
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// Close ends all requests and frees the spool.
func (f *File) Close() error {
	f.mu.Lock() // so that no request starts after the wait has begun
	f.fail(fs.ErrClosed)
	f.mu.Unlock()
	f.requests.Wait()
	f.source.close()
	return f.spool.close()
}

// acquire returns once some bytes are in the spool, where they stay until release.
func (f *File) acquire(bytes interval) ([]*span, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	held := f.schedule.acquire(bytes)
	f.startRequests()
	for _, s := range held {
		for s.state != arrived && f.ctx.Err() == nil {
			f.changed.Wait()
		}
	}
	return held, context.Cause(f.ctx)
}

func (f *File) release(bytes interval, held []*span) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ctx.Err() != nil {
		return // the spool may be closed
	}
	for _, hole := range f.schedule.release(bytes, held) {
		f.spool.free(hole)
	}
	f.startRequests()
}

func (f *File) wakeReaders() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.changed.Broadcast()
}

// startRequests puts free connections to work. The caller holds mu.
func (f *File) startRequests() {
	for f.ctx.Err() == nil {
		spans := f.schedule.next(f.source.maxRanges())
		if len(spans) == 0 {
			return
		}
		f.requests.Go(func() { f.request(spans) })
	}
}

func (f *File) request(spans []*span) {
	intervals := make([]interval, len(spans))
	for i, s := range spans {
		intervals[i] = s.interval
	}
	err := f.fetch(intervals...)
	if isNoFile(err) {
		err = errRemoved
	}
	if err != nil {
		f.fail(err)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.schedule.finish(spans)
	f.changed.Broadcast()
	f.startRequests()
}
