package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruption is the cause of a context that a signal has ended.
type interruption struct{ signal os.Signal }

func (interruption) Error() string { return "interrupted" }

// watchSignals returns a context that ends when the program is asked to stop. The job then cleans up, or completes a
// commit that it has begun.
func watchSignals() context.Context {
	// A job that is stuck, say on a pipe, ends after this time or at a second Ctrl-C.
	const grace = 10 * time.Second
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as SIGHUP is under nohup
			signal.Notify(signals, s)
		}
	}
	go func() {
		first := interruption{<-signals}
		cancel(first)
		time.AfterFunc(grace, first.die)
		// Batch systems send their signal to both a process and its group, so one may arrive twice.
		time.Sleep(time.Second)
		for s := range signals {
			if s == os.Interrupt {
				first.die()
			}
		}
	}()
	return ctx
}

// die ends the program by the signal, which is how a shell or batch system knows that it did not fail by itself.
func (i interruption) die() {
	signal.Reset(i.signal)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(i.signal) == nil {
		time.Sleep(time.Second) // another thread may get it
	}
	os.Exit(exitTrouble)
}

// afterCommit marks a failure that came when the output was complete, and so does not change the exit status.
type afterCommit struct{ error }

// reportCommitted prints the summary of a job whose output is in place. Nobody may be listening any more.
func reportCommitted(report func() error) error {
	signal.Ignore(syscall.SIGPIPE)
	if err := report(); err != nil {
		return afterCommit{err}
	}
	return nil
}
