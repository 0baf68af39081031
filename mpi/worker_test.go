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
	l, _ := detectLaunch(os.Getenv)
	output, opts := filepath.Join(dir, "shared", "out.h5"), Options{Timeout: testTimeout}
	if scenario == "apart" {
		output, opts.StartTimeout = output+strconv.Itoa(l.rank), testTimeout
	}
	outcome := ""
	c, err := Join(ctx, output, opts)
	if err == nil {
		c.Abort(scenarios[scenario](c))
		err = c.Close(ctx)
		outcome = fmt.Sprintf("rank %d of %d over %T", c.Rank(), c.Size(), c.(*process).transport)
	}
	if err != nil {
		outcome, status = err.Error(), 1
	}
	if err := os.WriteFile(filepath.Join(dir, strconv.Itoa(l.rank)), []byte(outcome), 0o600); err != nil {
		panic(err)
	}
	return status
}
