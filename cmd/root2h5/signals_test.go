//go:build unix

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startWriting starts a command, and returns once it has put something in a directory.
func startWriting(t *testing.T, cmd *exec.Cmd, dir string) {
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool { return len(namesIn(t, dir)) > 0 }, time.Minute, time.Millisecond)
}

func TestHangUpIsIgnoredUnderNohup(t *testing.T) {
	output := newOutput(t)
	cmd := process(t, "nohup", os.Args[0], "convert", jobs+"maps.root", "-o", output)
	cmd.Stdout = new(strings.Builder)
	startWriting(t, cmd, filepath.Dir(output))
	require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
	require.NoError(t, cmd.Wait())
	assert.FileExists(t, output)
}

func TestTerminationDuringHistogramsCommitsNothing(t *testing.T) {
	inputs, output := dataset(t, "jobs/maps.root", 40, 0), newOutput(t)
	cmd := process(t, os.Args[0], "convert", inputs, "-o", output)
	startWriting(t, cmd, filepath.Dir(output))
	time.Sleep(100 * time.Millisecond)
	for range 2 { // as when a batch system signals both the process and its group
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	}
	require.Error(t, cmd.Wait())
	assert.Equal(t, syscall.SIGTERM, cmd.ProcessState.Sys().(syscall.WaitStatus).Signal())
	assert.Empty(t, namesIn(t, filepath.Dir(output)))
}

func TestCommittedOutputMeansSuccessThoughNobodyListens(t *testing.T) {
	for name, output := range map[string]string{"convert": newOutput(t), "export": filepath.Join(t.TempDir(), "out.root")} {
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		require.NoError(t, reader.Close())
		cmd := process(t, os.Args[0], name, jobs+"plain.root", "-o", output)
		cmd.Stdout = writer
		require.NoError(t, cmd.Run())
		require.NoError(t, writer.Close())
		assert.FileExists(t, output)
	}
}

func TestNextRunRemovesWhatAKilledOneLeft(t *testing.T) {
	// The server never answers, so that the job is sure to be unfinished.
	stalling := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer stalling.Close()
	for name, args := range map[string][]string{
		"out.root": {"export", stalling.URL + "/x.root"},
		"out.npy":  {"convert", dataset(t, "jobs/maps.root", 40, 0), "--store", "npy"},
	} {
		dir := t.TempDir()
		output := filepath.Join(dir, name)
		cmd := process(t, os.Args[0], append(args, "-o", output)...)
		startWriting(t, cmd, dir)
		time.Sleep(20 * time.Millisecond)
		succeed(t, "export", jobs+"plain.root", "-o", filepath.Join(dir, "other.root"))
		require.Len(t, namesIn(t, dir), 2, "a job that is alive keeps its file")
		require.NoError(t, cmd.Process.Kill())
		require.Error(t, cmd.Wait())
		args[1] = jobs + "plain.root"
		succeed(t, append(args, "-o", output)...)
		assert.Equal(t, []string{"other.root", name}, namesIn(t, dir))
	}
}
