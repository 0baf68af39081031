package mpi

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fileJob is a job on the file system whose ranks are goroutines of the test.
type fileJob struct {
	output string
	size   int
	opts   Options
}

func newFileJob(t *testing.T, size int) fileJob {
	j := fileJob{filepath.Join(t.TempDir(), "out.h5"), size, Options{time.Minute, time.Minute}}
	t.Cleanup(func() { assertEmpty(t, filepath.Dir(j.output)) })
	return j
}

func assertEmpty(t *testing.T, dir string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func (j fileJob) runRank(ctx context.Context, rank int, work func(Comm) error) error {
	c, err := newProcess(ctx, launch{rank: rank, size: j.size}, j.opts).join(connectFiles, j.output)
	if err != nil {
		return err
	}
	c.Abort(work(c))
	return c.Close(ctx)
}

// run returns the error of each rank that is not absent.
func (j fileJob) run(ctx context.Context, work func(Comm) error, absent ...int) (errs []error) {
	var ranks sync.WaitGroup
	var mu sync.Mutex // guards errs
	for rank := range j.size {
		if !slices.Contains(absent, rank) {
			ranks.Go(func() {
				err := j.runRank(ctx, rank, work)
				mu.Lock()
				defer mu.Unlock()
				errs = append(errs, err)
			})
		}
	}
	ranks.Wait()
	return errs
}

func assertAllFail(t *testing.T, errs []error, cause string) {
	t.Helper()
	require.NotEmpty(t, errs)
	for _, err := range errs {
		assert.ErrorContains(t, err, cause)
	}
}

// twoLevels is a size at which some ranks are not children of rank 0.
const twoLevels = 2*fanOut + 6

func TestFilesConform(t *testing.T) {
	require.NoError(t, errors.Join(newFileJob(t, twoLevels).run(t.Context(), conform)...))
}

func TestFilesSpreadAFailure(t *testing.T) {
	errs := newFileJob(t, twoLevels).run(t.Context(), failLast(func() error { return errBoom }))
	assertAllFail(t, errs, "rank 69: boom")
}

func TestFilesServeOneJobAfterAnother(t *testing.T) {
	j := newFileJob(t, 3)
	assert.NoError(t, Run(t.Context(), j.size, func(outer Comm) (err error) {
		for range 10 {
			err = errors.Join(err, j.runRank(outer.Context(), outer.Rank(), func(Comm) error { return nil }))
		}
		return err
	}))
}

// plantLeftovers leaves what a killed job of 3 might: an invitation, every inbox, and messages in them.
func plantLeftovers(t *testing.T, j fileJob) {
	hello := (&fileNetwork{process: newProcess(t.Context(), launch{size: j.size}, j.opts)}).helloPrefix() + "OLD"
	start, stale := header{kind: kindBroadcast}, header{kind: kindFailure}
	for _, name := range []string{
		hello + "/run-OLD", "run-OLD/0/" + stale.String(), "run-OLD/1/" + start.String(), "run-OLD/2/" + start.String(),
	} {
		path := filepath.Join(j.output+".ranks", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, nil, 0o600))
	}
}

func TestLeftoversAreNotTrusted(t *testing.T) {
	j := newFileJob(t, 3)
	impatient := j
	impatient.opts.StartTimeout = 300 * time.Millisecond

	plantLeftovers(t, j)
	assertAllFail(t, impatient.run(t.Context(), conform, 0), "rank 0 of 3 did not come")
	assertAllFail(t, impatient.run(t.Context(), conform, 1, 2), "ranks 1-2 of 3 did not come")
	plantLeftovers(t, j)
	require.NoError(t, errors.Join(j.run(t.Context(), conform)...))
}

func TestAllLearnWhoNeverCame(t *testing.T) {
	j := newFileJob(t, twoLevels)
	j.opts.StartTimeout = testTimeout
	errs := j.run(t.Context(), conform, 1, 4, 5, 6, 69)
	assertAllFail(t, errs, "ranks 1, 4-6, 69 of 70 did not come")
	assertAllFail(t, errs, "ROOT2H5_NO_MPI=1")
}

func TestOtherFilesInTheDirectoryStay(t *testing.T) {
	j := newFileJob(t, 2)
	notes := filepath.Join(j.output+".ranks", "notes")
	require.NoError(t, os.MkdirAll(notes, 0o700))
	require.NoError(t, errors.Join(j.run(t.Context(), conform)...))
	require.NoError(t, os.Remove(notes))
	require.NoError(t, os.Remove(filepath.Dir(notes)))
}

func TestFilesReportTrouble(t *testing.T) {
	wait := func(c Comm) error { <-c.Context().Done(); return nil }
	t.Run("no directory", func(t *testing.T) {
		j := newFileJob(t, 2)
		j.output = filepath.Join(j.output, "out.h5")
		assertAllFail(t, j.run(t.Context(), wait), j.output)
	})
	t.Run("cancelled at start", func(t *testing.T) {
		ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, errBoom)
		defer cancel()
		assertAllFail(t, newFileJob(t, 3).run(ctx, wait, 2), "boom")
	})
	t.Run("directory removed", func(t *testing.T) {
		j := newFileJob(t, 2)
		assertAllFail(t, j.run(t.Context(), func(c Comm) error {
			if c.Rank() == 1 {
				removeTree(j.output + ".ranks")
			}
			return wait(c)
		}), "is gone")
	})
	t.Run("long cause", func(t *testing.T) {
		errs := newFileJob(t, 2).run(t.Context(), failLast(func() error { return errors.New(strings.Repeat("€", maxCause)) }))
		assertAllFail(t, errs, "rank 1: €€€")
		assert.True(t, utf8.ValidString(errors.Join(errs...).Error()))
	})
}

func TestATruncatedMessageIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "message")
	require.NoError(t, writeAtomically(t.Context(), path, []byte("abc")))
	_, err := readAndRemove(t.Context(), path, 1<<30)
	assert.ErrorContains(t, err, "has 3 bytes")
}
