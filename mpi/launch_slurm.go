package mpi

import (
	"os"
	"strconv"
	"strings"
)

// slurmRole says what Slurm's variables for a step mean for this process.
type slurmRole int

const (
	noSlurmStep slurmRole = iota
	// slurmRank is a task of srun.
	slurmRank
	// slurmShell is a command in an interactive shell, or in a batch script that has inherited such a shell's variables.
	slurmShell
)

// slurmRoleOf cannot go by the variables alone, since a step and a batch job inherit them from wherever they were
// submitted. A shell or a batch script is always task 0, so only task 0 is in doubt.
func slurmRoleOf(getenv func(string) string, inspect func(pid string) slurmTask) slurmRole {
	if getenv("SLURM_STEP_ID") == "" {
		return noSlurmStep
	}
	const firstReservedStep = 0xfffffff0 // the batch, external and interactive steps are numbered above
	step, err := strconv.ParseUint(getenv("SLURM_STEP_ID"), 10, 32)
	if err != nil || step >= firstReservedStep {
		return slurmShell
	}
	if task := getenv("SLURM_PROCID"); task != "0" && task != "" {
		return slurmRank
	}
	task := inspect(getenv("SLURM_TASK_PID"))
	isInteractive := getenv("SLURM_PTY_PORT") != "" && task.hasTerminal && !task.isThisProcess
	if isInteractive || task.isBatchScript || getenv("SLURM_PROCID") == "" {
		return slurmShell
	}
	return slurmRank
}

// slurmTask describes the process that Slurm has started: this process, or one of its ancestors.
type slurmTask struct{ isThisProcess, isBatchScript, hasTerminal bool }

// inspectTask reads /proc. Where a container hides the task, it finds only whether this process has a terminal.
func inspectTask(pid string) slurmTask {
	task := slurmTask{isThisProcess: pid == strconv.Itoa(os.Getpid())}
	if terminal, err := os.Open("/dev/tty"); err == nil {
		terminal.Close()
		task.hasTerminal = true
	}
	// After the name in brackets come the state, the parent, the group, the session and the terminal.
	stat := readProc(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if pid == "" || len(fields) < 5 {
		return task
	}
	task.hasTerminal = fields[4] != "0"
	// The parent is called "slurmstepd: [JOB.STEP]". Some sites hide it, because it belongs to root.
	task.isBatchScript = strings.Contains(readProc(fields[1], "cmdline"), ".batch]") ||
		strings.Contains(readProc(pid, "cmdline"), "/slurm_script\x00")
	return task
}

func readProc(pid, name string) string {
	text, _ := os.ReadFile("/proc/" + pid + "/" + name) // what cannot be read gives no evidence
	return string(text)
}
