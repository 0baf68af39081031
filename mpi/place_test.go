//go:build unix

package mpi

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// launchAs runs a job that has an id and a command line of its own.
func (j fileJob) launchAs(ctx context.Context, id string, command func(rank int) string, work func(Comm) error) error {
	var ranks errgroup.Group
	for rank := range j.size {
		ranks.Go(func() error {
			p := newProcess(ctx, launch{rank, j.size, id}, j.opts)
			p.command = command(rank)
			c, err := p.join(connectFiles, j.output)
			if err != nil {
				return err
			}
			c.Abort(work(c))
			return c.Close(ctx)
		})
	}
	return ranks.Wait()
}

func TestAJobSurvivesAnotherOnItsOutput(t *testing.T) {
	j := newFileJob(t, 3)
	errs := j.run(t.Context(), func(c Comm) error {
		var err error
		if c.Rank() == 0 {
			err = errors.Join(j.run(t.Context(), conform)...)
		}
		_, after := c.Broadcast(t.Context(), nil)
		return errors.Join(err, after)
	})
	require.NoError(t, errors.Join(errs...))
}

func TestLaunchesAtOnceKeepTheirRanks(t *testing.T) {
	j := newFileJob(t, 3)
	var launches errgroup.Group
	for _, l := range [][2]string{{"1", "a"}, {"2", "a"}, {"", "a"}, {"", "b"}, {"", "c"}, {"", "c"}} {
		id, command := l[0], l[1]
		launches.Go(func() error {
			return j.launchAs(t.Context(), id, func(int) string { return command }, func(c Comm) error {
				got, err := c.Broadcast(t.Context(), []byte(id+command))
				assert.Equal(t, id+command, string(got))
				return err
			})
		})
	}
	require.NoError(t, launches.Wait())
}

func TestRanksMayHaveDifferentCommandLines(t *testing.T) {
	j := newFileJob(t, 2)
	j.opts.StartTimeout = testTimeout
	require.NoError(t, j.launchAs(t.Context(), "", func(rank int) string { return strings.Repeat("x", rank) }, conform))
}

func TestAnotherHostsRunStaysUntilItIsOld(t *testing.T) {
	j := newFileJob(t, 2)
	foreign := filepath.Join(j.output+".ranks", "run-X@elsewhere")
	require.NoError(t, os.MkdirAll(foreign, 0o700))
	require.NoError(t, errors.Join(j.run(t.Context(), conform)...))
	require.NoError(t, os.Chtimes(foreign, time.Time{}, time.Now().Add(-2*staleAfter)))
	require.NoError(t, errors.Join(j.run(t.Context(), conform)...))
}

func TestRanksMeetElsewhereIfTheyMust(t *testing.T) {
	current, closed := t.TempDir(), t.TempDir()
	t.Chdir(current)
	// Permissions do not bind the superuser, so a file is in the way too.
	require.NoError(t, os.WriteFile(filepath.Join(closed, "file"), nil, 0o600))
	require.NoError(t, os.Chmod(closed, 0o500))
	defer func() { assert.NoError(t, os.Chmod(closed, 0o700)) }()
	outputs := []string{filepath.Join(closed, "file", "out.h5"), "https://localhost/out.h5?token=x"}
	if os.Getuid() != 0 {
		outputs = append(outputs, filepath.Join(closed, "out.h5"))
	}
	for _, output := range outputs {
		errs := fileJob{output, 3, Options{time.Minute, time.Minute}}.run(t.Context(), func(c Comm) error {
			assert.Equal(t, current, filepath.Dir(c.(*process).transport.(*fileNetwork).dir))
			return nil
		})
		require.NoError(t, errors.Join(errs...))
		assertEmpty(t, current)
	}
}
