//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

// process returns a command in whose environment the test binary is root2h5.
func process(t *testing.T, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(os.Environ(), "ROOT2H5_TEST_MAIN=1")
	return cmd
}

// dataset returns a directory of n files with the events of a fixture, each with a UUID of its own.
func dataset(t *testing.T, fixture string, n int, firstID uint32) string {
	const uuidAt = 47
	data, err := os.ReadFile(testdata + fixture)
	require.NoError(t, err)
	dir := t.TempDir()
	for i := range n {
		binary.BigEndian.PutUint32(data[uuidAt:], firstID+uint32(i))
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%03d.root", i)), data, 0o600))
	}
	return dir
}

func TestOutOfSpace(t *testing.T) {
	dir := t.TempDir()
	output := filepath.Join(dir, "out.h5")
	text, err := process(t, "sh", "-c", `ulimit -f 8; exec "$@"`, "sh", os.Args[0], "convert", testdata+"nano.root", "-o", output).CombinedOutput()
	require.Error(t, err)
	assert.Equal(t, "root2h5: "+output+": file too large\n", string(text))
	assert.Empty(t, namesIn(t, dir))
}

func TestManyInputsWithFewDescriptors(t *testing.T) {
	inputs, output := dataset(t, "nano.root", 500, 0), filepath.Join(t.TempDir(), "out.h5")
	list := strings.Join(namesIn(t, inputs), "\r\n\r\n")
	cmd := process(t, "sh", "-c", `ulimit -n 64; exec "$@"`, "sh", os.Args[0], "convert", "--files-from", "-", "-o", output, "--threads", "32")
	cmd.Dir, cmd.Stdin = inputs, strings.NewReader(list)
	text, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", text)
	assert.Contains(t, string(text), "Events: 50,000 events")
	assert.Contains(t, succeed(t, "verify", inputs+"/*.root", output), "the same values as 500 files")
}

func TestKillsLoseNothing(t *testing.T) {
	t.Parallel()
	first, second := dataset(t, "dataset_old.root", 4, 0), dataset(t, "dataset_old.root", 12, 100)
	random := rand.New(rand.NewPCG(1, 2))
	kills := 0
	// untilDone kills a command at random until it is let finish. Each try may take longer, so that one is.
	untilDone := func(check func(), args ...string) {
		for limit := 8 * time.Millisecond; ; limit += limit / 4 {
			cmd := process(t, os.Args[0], args...)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			require.NoError(t, cmd.Start())
			signal := []os.Signal{os.Kill, os.Kill, os.Interrupt}[random.IntN(3)]
			timer := time.AfterFunc(limit/2+time.Duration(random.Int64N(int64(limit/2))), func() { _ = cmd.Process.Signal(signal) })
			err := cmd.Wait()
			timer.Stop()
			if check(); err == nil {
				return
			}
			status := cmd.ProcessState.Sys().(syscall.WaitStatus)
			require.True(t, status.Signaled() || strings.Contains(stderr.String(), "interrupted"), stderr.String())
			if signal == os.Kill {
				kills++
			}
		}
	}
	for kills < 100 {
		dir := t.TempDir()
		output := filepath.Join(dir, "out.h5")
		untilDone(func() {
			if slices.Contains(namesIn(t, dir), "out.h5") {
				succeed(t, "verify", first, output)
			}
		}, "convert", first, "-o", output, "--resume", "--checkpoint", "1ns")
		untilDone(func() {
			if _, _, code := command(t, "verify", first, output); code != 0 {
				succeed(t, "verify", first, second, output)
			}
		}, "convert", second, "-o", output, "--resume", "--append")
		succeed(t, "verify", first, second, output)
		assert.Equal(t, []string{"out.h5"}, namesIn(t, dir))
	}
}

// mpirun keeps to this host: shared memory for data, and loopback for control.
func mpirun(t *testing.T, ranks int, program string, args ...string) (string, error) {
	cmd := process(t, "mpirun", append([]string{
		"--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--host", "localhost", "--mca", "pml", "ob1",
		"--mca", "btl", "self,vader", "--mca", "osc", "sm", "--mca", "oob_tcp_if_include", "lo", "-n", strconv.Itoa(ranks), program,
	}, args...)...)
	cmd.Env = append(cmd.Env, "TMPDIR="+t.TempDir())
	text, err := cmd.CombinedOutput()
	return string(text), err
}

func TestUnderMpirun(t *testing.T) {
	t.Parallel()
	oracle.Run(t, "mpirun", "--version")
	oracle.Run(t, "mpicc", "--version")
	tagged := filepath.Join(t.TempDir(), "root2h5-mpi")
	oracle.NeedsMPICompiler(t)
	oracle.Run(t, "env", "CGO_ENABLED=1", "go", "build", "-tags", "mpi", "-o", tagged, ".")
	inputs := dataset(t, "nano.root", 3, 0)
	jobs := map[int][]string{
		2: {inputs, "--layout", "products"},
		3: {inputs, "--chunk", "256", "--checkpoint", "1ns"},
		7: {inputs + "/001.root", "--entries", "3:5"},
	}
	for build, program := range map[string]string{"static": os.Args[0], "mpi": tagged} {
		for ranks, args := range jobs {
			t.Run(fmt.Sprint(build, ranks), func(t *testing.T) {
				dir := t.TempDir()
				serial, parallel := filepath.Join(dir, "serial.h5"), filepath.Join(dir, "parallel.h5")
				succeed(t, append([]string{"convert", "-o", serial}, args...)...)
				text, err := mpirun(t, ranks, program, append([]string{"convert", "-o", parallel}, args...)...)
				require.NoError(t, err, text)
				assert.Equal(t, 1, strings.Count(text, "Events:"), text)
				assert.Empty(t, oracle.Run(t, "h5diff", "--exclude-path", "/_root2h5", serial, parallel))
				text, err = mpirun(t, ranks, program, "verify", args[0], parallel)
				require.NoError(t, err, text)
				assert.Equal(t, []string{"parallel.h5", "serial.h5"}, namesIn(t, dir))
			})
		}
		t.Run(build+" failure", func(t *testing.T) {
			damaged, dir := dataset(t, "nano.root", 3, 0), t.TempDir()
			data, err := os.ReadFile(damaged + "/002.root")
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(damaged+"/002.root", []byte(strings.Replace(string(data), "TBasket\x06Jet_pt", "damaged\x06Jet_pt", 1)), 0o600))
			text, err := mpirun(t, 3, program, "convert", damaged, "-o", dir+"/out.h5")
			require.Error(t, err)
			assert.Contains(t, text, "002.root: Events/Jet_pt: basket 0")
			assert.Empty(t, namesIn(t, dir))
		})
	}
}
