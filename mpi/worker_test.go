//go:build unix

package mpi

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// TestMain makes the test binary a rank when its arguments are "rank SCENARIO DIR".
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "rank" {
		os.Exit(beRank(os.Args[2], os.Args[3]))
	}
	os.Exit(m.Run())
}

func signalSelf(s syscall.Signal) func() error {
	return func() error {
		_ = syscall.Kill(os.Getpid(), s)
		select {}
	}
}

var scenarios = map[string]func(Comm) error{
	"conform": conform,
	"pause":   pause,
	"apart":   conform,
	"error":   failLast(func() error { return errBoom }),
	"kill":    failLast(signalSelf(syscall.SIGKILL)),
	"hang":    failLast(signalSelf(syscall.SIGSTOP)),
}

// beRank leaves its outcome in DIR/RANK. The job's output is in DIR/shared.
func beRank(scenario, dir string) (status int) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	l, _ := detectLaunch(os.Getenv, inspectTask)
	output, opts := filepath.Join(dir, "shared", "out.h5"), Options{}
	switch scenario {
	case "apart":
		output, opts.StartTimeout = output+strconv.Itoa(l.rank), testTimeout
	case "pause", "kill", "hang":
		opts.Timeout = testTimeout
	}
	report := func(outcome any) {
		if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(l.rank)), fmt.Append(nil, outcome), 0o600); err != nil {
			panic(err)
		}
	}
	c, err := Join(ctx, output, opts)
	if err != nil {
		report(err)
		return 1
	}
	if c.Abort(scenarios[scenario](c)); c.Context().Err() != nil {
		if scenario == "error" && c.Rank() == 0 {
			time.Sleep(1500 * time.Millisecond) // cleaning up outlasts the grace that mpirun gives
		}
		report(context.Cause(c.Context()))
	}
	if c.Close(ctx) != nil {
		return 1
	}
	report(fmt.Sprintf("rank %d of %d over %T", c.Rank(), c.Size(), c.(*process).transport))
	return 0
}
