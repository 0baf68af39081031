package remote

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// watchdog cancels one attempt when the server has been silent for too long. It travels in the attempt's context.
// A nil watchdog does nothing.
type watchdog struct {
	options  Options
	waitLeft time.Duration
	announce func(reason string) (done func())
	cancel   context.CancelCauseFunc

	mu      sync.Mutex // guards the rest
	timer   *time.Timer
	endWait func() // set while the server is preparing an answer that it has promised
}

type watchdogKey struct{}

func startWatchdog(ctx context.Context, options Options, waitLeft time.Duration, announce func(string) func()) (context.Context, *watchdog) {
	w := &watchdog{options: options, waitLeft: waitLeft, announce: announce}
	ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(options.StallTimeout, w.expire)
	return context.WithValue(ctx, watchdogKey{}, w), w
}

func watchdogOf(ctx context.Context) *watchdog {
	w, _ := ctx.Value(watchdogKey{}).(*watchdog)
	return w
}

func (w *watchdog) expire() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.endWait != nil {
		w.cancel(timeoutError(errors.New("the server has not sent the answer that it promised"), w.options.Timeout))
	} else {
		w.cancel(fmt.Errorf("the server sent nothing for %v", w.options.StallTimeout))
	}
}

// noteProgress puts off the time-out.
func (w *watchdog) noteProgress() {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.endWait == nil {
		w.timer.Reset(w.options.StallTimeout)
	}
}

// startWaiting allows a long silence, until stopWaiting.
func (w *watchdog) startWaiting(reason string) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.endWait == nil {
		w.endWait = w.announce(reason)
		w.timer.Reset(w.waitLeft)
	}
}

// extendWait starts the time of a long silence again.
func (w *watchdog) extendWait() { w.timer.Reset(w.waitLeft) }

func (w *watchdog) stopWaiting() {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.endWait != nil {
		w.endWait()
		w.endWait = nil
		w.timer.Reset(w.options.StallTimeout)
	}
}

func (w *watchdog) stop() {
	w.stopWaiting()
	w.timer.Stop()
	w.cancel(nil)
}
