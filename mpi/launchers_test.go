package mpi

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// inspectFake takes SLURM_TASK_PID for a description of the task.
func inspectFake(pid string) slurmTask {
	return slurmTask{isThisProcess: pid == "self", isBatchScript: pid == "script", hasTerminal: pid == "terminal" || pid == "self"}
}

func TestInheritedSlurmVariables(t *testing.T) {
	const (
		shell = "SLURM_JOB_ID=9 SLURM_STEP_ID=1 SLURM_STEP_NUM_TASKS=3 SLURM_PTY_PORT=4000 SLURM_PROCID=0 SLURM_TASK_PID=terminal "
		pmi2  = "PMI_JOBID=9.1 PMI_RANK=0 PMI_SIZE=3 "
	)
	for env, want := range map[string]launch{
		shell:                           {size: 1},
		shell + pmi2:                    {size: 1},
		shell + "PMIX_RANK=0":           {size: 1},
		shell + "SLURM_TASK_PID=script": {size: 1},
		shell + "SLURM_TASK_PID=task":   {0, 3, "9.1"},
		shell + "SLURM_TASK_PID=self":   {0, 3, "9.1"},
		shell + "SLURM_PROCID=2":        {2, 3, "9.1"},
		shell + pmi2 + "MPI_LOCALNRANKS=2 PMI_RANK=1 PMI_SIZE=2": {1, 2, "9.1"},
	} {
		got, err := detectLaunch(environment(env), inspectFake)
		require.NoError(t, err, env)
		assert.Equal(t, want, got, env)
	}
}

func TestARankOfUnknownSizeIsRefused(t *testing.T) {
	for _, env := range []string{
		"PALS_RANKID=0", "PMIX_RANK=1", "PMI_RANK=0", "PALS_RANKID=1 PALS_APINFO=launch.go", "PALS_RANKID=1 PALS_APINFO=absent",
		"SLURM_STEP_ID=0 SLURM_PROCID=1",
	} {
		_, err := detectLaunch(environment(env), inspectFake)
		assert.ErrorContains(t, err, optOutAdvice, env)
	}
}

func TestPALS(t *testing.T) {
	info, err := binary.Append(nil, binary.NativeEndian, palsHeader{Version: 1, TotalSize: 400, Ranks: palsTable{EntrySize: 12, Offset: 148, Count: 5}})
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "apinfo")
	require.NoError(t, os.WriteFile(path, info, 0o600))
	got, err := detectLaunch(environment("PALS_RANKID=4 PALS_APID=a PALS_APINFO="+path), inspectFake)
	require.NoError(t, err)
	assert.Equal(t, launch{4, 5, "a"}, got)
}

func TestPMIPort(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	requests := make(chan []byte, 1)
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, "cmd=initack\ncmd=set size=4\ncmd=set rank=2\ncmd=set debug=0\n"+
			"cmd=response_to_init rc=0\ncmd=my_kvsname kvsname=kvs_7\ncmd=finalize_ack\n")
		sent, _ := io.ReadAll(conn)
		requests <- sent
	}()
	got, err := detectLaunch(environment("PMI_ID=2 PMI_PORT="+listener.Addr().String()), inspectFake)
	require.NoError(t, err)
	assert.Equal(t, launch{2, 4, "kvs_7"}, got)
	assert.Regexp(t, "(?s)^cmd=initack pmiid=2\n.*cmd=finalize\n$", string(<-requests))
}
