package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"time"

	"example.org/root2h5/internal/pool"
)

const firstPause = 250 * time.Millisecond

// transfer is the bytes of a request that have yet to arrive, and where they go.
type transfer struct {
	interval
	store    io.WriterAt
	progress func() // puts off the time-out
}

// Write stores the next bytes.
func (t *transfer) Write(p []byte) (int, error) {
	if int64(len(p)) > t.end-t.at {
		return 0, permanent("the server sent more bytes than it should")
	}
	if _, err := t.store.WriteAt(p, t.at); err != nil {
		return 0, storeError(err)
	}
	t.at += int64(len(p))
	t.progress()
	return len(p), nil
}

// copyAll is [io.Copy] with a recycled buffer.
func copyAll(w io.Writer, r io.Reader) (int64, error) {
	buf := pool.Bytes.Get(128 << 10)
	defer pool.Bytes.Put(buf)
	return io.CopyBuffer(w, r, buf)
}

// fetch brings the bytes from at to end into the store. A retry resumes where the last attempt stopped.
func (f *File) fetch(at, end int64) error {
	t := &transfer{interval: interval{at, end}, store: f.store}
	pause := firstPause
	for attempts := 1; ; attempts++ {
		err := f.attempt(t)
		switch {
		case err == nil:
			return nil
		case f.ctx.Err() != nil:
			return context.Cause(f.ctx)
		case isPermanent(err) || f.options.Retries < 0:
			return err
		case attempts > f.options.Retries:
			return fmt.Errorf("%w (tried %d times)", err, attempts)
		}
		if t.at == t.end {
			// The last byte is fetched again, so that an attempt confirms that the file is unchanged.
			t.at = max(at, t.end-1)
		}
		busy, _ := errors.AsType[busyError](err)
		// The jitter keeps connections that failed together from returning together.
		wait := max(busy.wait, pause-rand.N(pause/4+1))
		pause = min(2*pause, f.options.Timeout)
		select {
		case <-time.After(min(wait, f.options.Timeout)):
		case <-f.ctx.Done():
			return context.Cause(f.ctx)
		}
	}
}

// attempt completes t, unless a request fails or makes no progress for the time-out.
func (f *File) attempt(t *transfer) error {
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	watchdog := time.AfterFunc(f.options.Timeout, cancel)
	defer watchdog.Stop()
	t.progress = func() { watchdog.Reset(f.options.Timeout) }
	for {
		before := t.at
		err := f.source.fetch(ctx, t)
		switch {
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("the server sent nothing for %v", f.options.Timeout)
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			return errors.New("the server closed the connection early")
		case err != nil || t.at >= t.end:
			return err
		case t.at == before:
			return fmt.Errorf("the server has no data at byte %d", t.at)
		}
	}
}

func isPermanent(err error) bool {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.IsNotFound
	}
	return errors.As(err, new(permanentError))
}
