package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

const firstPause = 250 * time.Millisecond

// fetch brings intervals, which are in file order, into the spool. A retry resumes where the last attempt stopped.
func (f *File) fetch(intervals ...interval) error {
	transfers := make([]*transfer, len(intervals))
	for i, bytes := range intervals {
		transfers[i] = &transfer{interval: bytes, to: f.spool}
	}
	return f.retry(func(ctx context.Context) error {
		for _, t := range transfers {
			t.watchdog = watchdogOf(ctx)
		}
		for pending := unfinished(transfers); len(pending) > 0; pending = unfinished(pending) {
			if f.spool.whole.Load() {
				return nil
			}
			before := missingBytes(pending)
			if err := f.source.fetch(ctx, pending); err != nil {
				return err
			}
			if missingBytes(pending) == before {
				return fmt.Errorf("the server has no data at byte %d", pending[0].at)
			}
		}
		return nil
	})
}

// retry calls try until it succeeds or fails for good. Failures are counted, and waiting for a busy server is timed.
func (f *File) retry(try func(context.Context) error) error {
	var waited time.Duration
	failures := 0
	backoff := firstPause
	for {
		err := f.attempt(try, f.options.Timeout-waited)
		switch {
		case err == nil:
			return nil
		case f.ctx.Err() != nil:
			return context.Cause(f.ctx)
		case isPermanent(err) || f.options.Retries < 0:
			return err
		}
		// The jitter keeps connections that failed together from returning together.
		pause := min(backoff-rand.N(backoff/4+1), f.options.StallTimeout)
		backoff = min(2*backoff, f.options.StallTimeout)

		busy, isBusy := errors.AsType[busyError](err)
		if !isBusy {
			failures++
			if failures > f.options.Retries {
				return fmt.Errorf("%w (tried %d times)", err, failures)
			}
			f.sleep(pause)
			continue
		}
		switch {
		case waited >= f.options.Timeout:
			return timeoutError(err, f.options.Timeout)
		case busy.mayBeDown && !f.id.hasBeenSeen() && waited >= f.options.StallTimeout:
			return fmt.Errorf("%w (tried for %v)", err, waited.Round(time.Second))
		case busy.wait > 0:
			pause = busy.wait
		}
		pause = min(pause, f.options.Timeout-waited)
		waited += pause
		done := f.announceWait(err.Error())
		f.sleep(pause)
		done()
	}
}

func (f *File) sleep(pause time.Duration) {
	select {
	case <-time.After(pause):
	case <-f.ctx.Done():
	}
}

// announceWait tells the user why nothing is happening, until done is called.
func (f *File) announceWait(reason string) (done func()) {
	if f.options.OnWait == nil {
		return func() {}
	}
	return f.options.OnWait(f.name + ": " + cleanText(reason, f.credentials.secrets()))
}

// attempt calls try once, on one of the connections that the server allows, and ends the call if the server falls silent.
// A server that promises a later answer has waitLeft to give it.
func (f *File) attempt(try func(context.Context) error, waitLeft time.Duration) error {
	if err := f.throttle.acquire(f.ctx); err != nil {
		return err
	}
	ctx, w := startWatchdog(f.ctx, f.options, waitLeft, f.announceWait)
	defer w.stop()
	err := try(ctx)
	busy, _ := errors.AsType[busyError](err)
	f.throttle.release(busy.overloaded)
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the server closed the connection early")
	}
	return err
}
