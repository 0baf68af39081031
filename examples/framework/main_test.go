package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
)

const eventsPerRun = 2000

func TestMain(m *testing.M) {
	if os.Getenv("FRAMEWORK_TEST_MAIN") == "" {
		os.Exit(m.Run())
	}
	main()
}

// ranksOf returns the processes of a job, with the variables that mpirun would give them.
func ranksOf(t *testing.T, ranks int, path string, runs int64) (all []*exec.Cmd) {
	self, err := os.Executable()
	require.NoError(t, err)
	for rank := range ranks {
		process := exec.CommandContext(t.Context(), self, "-o", path, "-runs", fmt.Sprint(runs), "-events", fmt.Sprint(eventsPerRun))
		process.Env = append(os.Environ(), "FRAMEWORK_TEST_MAIN=1", "GOMAXPROCS=2",
			fmt.Sprint("OMPI_COMM_WORLD_RANK=", rank), fmt.Sprint("OMPI_COMM_WORLD_SIZE=", ranks), fmt.Sprint("PMIX_NAMESPACE=job", runs))
		all = append(all, process)
	}
	return all
}

func openTree(t *testing.T, path, tree string) *root2h5.File {
	f, err := root2h5.Open(path, root2h5.Tree(tree))
	require.NoError(t, err)
	t.Cleanup(func() { f.Close() })
	require.NoError(t, f.Store.Check())
	return f
}

// killHalfway starts a job that would never end, and kills it after its second checkpoint. It returns the runs that were saved.
func killHalfway(t *testing.T, path string) int64 {
	ranks := ranksOf(t, 2, path, 1e9)
	output, err := ranks[0].StdoutPipe()
	require.NoError(t, err)
	for _, rank := range ranks {
		rank.Stderr = os.Stderr
		require.NoError(t, rank.Start())
	}
	lines := bufio.NewScanner(output)
	for range 2 {
		require.True(t, lines.Scan())
	}

	rival, err := ranksOf(t, 1, path, 1)[0].CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(rival), "is in use by another program")

	for _, rank := range ranks {
		require.NoError(t, rank.Process.Kill())
	}
	for _, rank := range ranks {
		require.Error(t, rank.Wait())
	}
	assert.NoFileExists(t, path)
	checkpoint := openTree(t, path+".root2h5-partial", "Runs")
	defer checkpoint.Close()
	return checkpoint.Schema().Entries
}

func TestKillAndResume(t *testing.T) {
	path := filepath.Join(t.TempDir(), "toy.h5")
	saved := killHalfway(t, path)
	runs := saved + 2
	ranks := ranksOf(t, 3, path, runs)
	for _, rank := range ranks[1:] {
		require.NoError(t, rank.Start())
	}
	output, err := ranks[0].CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, fmt.Sprintf("run %d is saved\nrun %d is saved\n", saved, saved+1), string(output))
	for _, rank := range ranks[1:] {
		require.NoError(t, rank.Wait())
	}

	seen := map[[2]int64]bool{}
	muons := make([]int64, runs)
	events := openTree(t, path, "Events")
	var want Event
	for event, err := range root2h5.Events[Event](t.Context(), events) {
		require.NoError(t, err)
		simulate(&want, event.Run, event.Number)
		require.True(t, want.MET == event.MET && slices.Equal(want.Muons, event.Muons))
		seen[[2]int64{event.Run, event.Number}] = true
		muons[event.Run] += int64(len(event.Muons))
	}
	assert.Equal(t, runs*eventsPerRun, events.Schema().Entries)
	assert.Len(t, seen, int(runs*eventsPerRun), "no event is there twice")
	totals, _, err := root2h5.Column[int64](t.Context(), openTree(t, path, "Runs"), "Muons")
	require.NoError(t, err)
	assert.Equal(t, muons, totals)

	output, err = ranksOf(t, 1, path, runs)[0].Output()
	require.NoError(t, err)
	assert.Contains(t, string(output), "is there already")
}
