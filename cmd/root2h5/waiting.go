package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/spelling"
)

// addTimeoutFlag gives each command --timeout, and makes it tell the user when it waits for a server.
func addTimeoutFlag(root *cobra.Command) {
	var timeout time.Duration
	for _, command := range root.Commands() {
		command.Flags().DurationVar(&timeout, "timeout", remote.DefaultTimeout, "wait at most this `TIME` for a server that asks to wait, as to stage a file")
	}
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if timeout <= 0 {
			return usageError(command, "--timeout wants a time above 0, such as 90s or 2h")
		}
		w := &waits{out: command.ErrOrStderr(), printed: map[string]time.Time{}}
		ctx := remote.WithOptions(command.Context(), remote.Options{Timeout: timeout, OnWait: w.begin})
		command.SetContext(context.WithValue(ctx, waitsKey{}, w))
		return nil
	}
}

// waits shows why a command stands still: in the progress bar if there is one, and otherwise in a line of its own.
type waits struct {
	out io.Writer

	mu      sync.Mutex // guards the rest
	hasBar  bool
	notices []*string            // of the waits that are going on
	printed map[string]time.Time // when a line was last printed, by file
}

type waitsKey struct{}

func waitsOf(command *cobra.Command) *waits { return command.Context().Value(waitsKey{}).(*waits) }

// begin notes a wait. One that ends within a moment, as a redirector's search does, is not printed.
func (w *waits) begin(notice string) (done func()) {
	const moment = 800 * time.Millisecond
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notices = append(w.notices, &notice)
	timer := time.AfterFunc(moment, func() { w.print(&notice) })
	return func() {
		timer.Stop()
		w.mu.Lock()
		defer w.mu.Unlock()
		w.notices = slices.DeleteFunc(w.notices, func(other *string) bool { return other == &notice })
	}
}

// print writes at most one line a minute about each file.
func (w *waits) print(notice *string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	file, _, _ := strings.Cut(*notice, ": ")
	if !w.hasBar && slices.Contains(w.notices, notice) && time.Since(w.printed[file]) >= time.Minute {
		w.printed[file] = time.Now()
		fmt.Fprintln(w.out, "root2h5: waiting for", spelling.Escape(*notice))
	}
}

func (w *waits) setHasBar(hasBar bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hasBar = hasBar
}

// oldest returns the reason for the longest wait that is going on, or "".
func (w *waits) oldest() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.notices) == 0 {
		return ""
	}
	_, reason, _ := strings.Cut(*w.notices[0], ": ")
	return spelling.Escape(reason)
}
