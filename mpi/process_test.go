//go:build unix && !mpi

package mpi

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

// A job is a directory in which the test binary runs as ranks.
type job struct {
	*testing.T
	dir string
}

func newJob(t *testing.T) job {
	j := job{t, t.TempDir()}
	require.NoError(t, os.Mkdir(filepath.Join(j.dir, "shared"), 0o700))
	return j
}

// command is told to stop if it hangs.
func (j job) command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(j.Context(), 3*time.Minute)
	j.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// mpirun keeps to this host: shared memory for data, and loopback for control.
func (j job) mpirun(binary, scenario string, n int) error {
	cmd := j.command("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--host", "localhost",
		"--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "osc", "sm", "--mca", "oob_tcp_if_include", "lo",
		"-n", strconv.Itoa(n), binary, "rank", scenario, j.dir)
	cmd.Env = append(os.Environ(), "TMPDIR="+j.dir, "OMPI_MCA_btl_vader_backing_directory="+j.dir)
	out, err := cmd.CombinedOutput()
	assert.NotContains(j, string(out), "panic")
	j.Logf("%s", out)
	return err
}

// hydra starts ranks as MPICH's launcher does, which lets the others live on when one dies.
func (j job) hydra(scenario string, n int) (failures int) {
	ranks := make([]*exec.Cmd, n)
	for rank := range ranks {
		cmd := j.command(os.Args[0], "rank", scenario, j.dir)
		cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprint("PMI_RANK=", rank), fmt.Sprint("PMI_SIZE=", n)), os.Stderr
		require.NoError(j, cmd.Start())
		ranks[rank] = cmd
	}
	for _, cmd := range ranks {
		if cmd.Wait() != nil {
			failures++
		}
	}
	return failures
}

func (j job) outcome(rank int) string {
	text, _ := os.ReadFile(filepath.Join(j.dir, strconv.Itoa(rank))) // a killed rank has none
	return string(text)
}

func (j job) assertNoLitter() { assertEmpty(j.T, filepath.Join(j.dir, "shared")) }

func TestFilesUnderMpirun(t *testing.T) {
	t.Parallel()
	testUnderMpirun(t, os.Args[0], "*mpi.fileNetwork")
}

func TestMPIUnderMpirun(t *testing.T) {
	t.Parallel()
	oracle.Run(t, "mpicc", "--version")
	binary := filepath.Join(t.TempDir(), "mpi.test")
	oracle.NeedsMPICompiler(t)
	oracle.Run(t, "env", "CGO_ENABLED=1", "go", "test", "-c", "-tags", "mpi", "-o", binary)
	assert.Contains(t, oracle.Run(t, binary, "-test.v", "-test.run", "Piece"), "--- PASS")
	testUnderMpirun(t, binary, "*mpi.mpiNetwork")
}

func testUnderMpirun(t *testing.T, binary, transport string) {
	oracle.Run(t, "mpirun", "--version")
	// These mostly wait, so they run at once whatever the number of cores.
	var tests sync.WaitGroup
	defer tests.Wait()
	run := func(scenario string, n int, check func(j job, err error)) {
		tests.Go(func() {
			t.Run(fmt.Sprint(scenario, n), func(t *testing.T) {
				j := newJob(t)
				check(j, j.mpirun(binary, scenario, n))
			})
		})
	}
	succeeds := func(n int) func(job, error) {
		return func(j job, err error) {
			require.NoError(j, err)
			for rank := range n {
				assert.Equal(j, fmt.Sprintf("rank %d of %d over %s", rank, n, transport), j.outcome(rank))
			}
			j.assertNoLitter()
		}
	}
	fails := func(survivors int, cause string) func(job, error) {
		return func(j job, err error) {
			require.Error(j, err)
			for rank := range survivors {
				assert.Contains(j, j.outcome(rank), cause)
			}
			j.assertNoLitter()
		}
	}
	for _, n := range []int{2, 3, 7} {
		run("conform", n, succeeds(n))
		run("error", n, fails(n, fmt.Sprintf("rank %d: boom", n-1)))
		run("kill", n, func(j job, err error) {
			require.Error(j, err)
			for rank := range n {
				assert.NotContains(j, j.outcome(rank), transport)
			}
			j.assertNoLitter()
		})
		tests.Wait()
	}
	run("pause", 3, succeeds(3))
	run("hang", 3, fails(2, "rank 2: no sign of life within 2s"))
	run("apart", 2, func(j job, err error) {
		require.Error(j, err)
		assert.Contains(j, j.outcome(0)+j.outcome(1), optOutAdvice)
	})
}

func TestSurvivorsNoticeAKilledRank(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	assert.Equal(t, 7, j.hydra("kill", 7))
	for rank := range 6 {
		assert.Contains(t, j.outcome(rank), "rank 6: no sign of life within 2s")
	}
	j.assertNoLitter()
}
