package mpi

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func environment(text string) func(string) string {
	values := map[string]string{}
	for pair := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

func TestDetectLaunch(t *testing.T) {
	const (
		openMPI = "OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=3 PMIX_NAMESPACE=77 "
		hydra   = "PMI_RANK=1 PMI_SIZE=4 "
		batch   = "SLURM_JOB_ID=9 SLURM_PROCID=0 SLURM_NTASKS=64 "
		step    = batch + "SLURM_PROCID=5 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=8 "
	)
	single := launch{size: 1}
	for env, want := range map[string]launch{
		"":                                single,
		openMPI:                           {2, 3, "77"},
		hydra:                             {1, 4, ""},
		step:                              {5, 8, "9.0"},
		step + openMPI:                    {2, 3, "77"},
		step + hydra:                      {1, 4, ""},
		batch:                             single,
		step + "SLURM_STEP_ID=4294967290": single,
		step + "SLURM_STEP_ID=-5":         single,
		step + "SLURM_PTY_PORT=4000 SLURM_PROCID=0 SLURM_TASK_PID=terminal": single,
		openMPI + "ROOT2H5_NO_MPI=1":                                        single,
		openMPI + "ROOT2H5_NO_MPI=0":                                        {2, 3, "77"},
	} {
		got, err := detectLaunch(environment(env), inspectFake)
		require.NoError(t, err, env)
		assert.Equal(t, want, got, env)
	}
	for _, env := range []string{"PMI_SIZE=2", "PMI_RANK=2 PMI_SIZE=2", "PMI_RANK=-1 PMI_SIZE=2", "PMI_RANK=0 PMI_SIZE=99999999999"} {
		_, err := detectLaunch(environment(env), inspectFake)
		assert.ErrorContains(t, err, "do not describe a rank", env)
	}
}

func TestJoinAlone(t *testing.T) {
	t.Setenv("PMI_RANK", "1")
	t.Setenv("PMI_SIZE", "2")
	t.Setenv(optOut, "1")
	_, err := Join(t.Context(), "out.h5", Options{Timeout: -time.Second})
	require.ErrorContains(t, err, "at least")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c, err := Join(ctx, "out.h5", Options{})
	require.NoError(t, err)
	assert.Equal(t, 1, c.Size())
	require.NoError(t, conform(c))
	cancel()
	<-c.Context().Done()
	assert.ErrorIs(t, c.Close(t.Context()), context.Canceled)
}
