package mpi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
)

// optOut names the variable that keeps a process out of the job that launched it.
const optOut = "ROOT2H5_NO_MPI"

const optOutAdvice = "if the ranks are meant to work apart, set " + optOut + "=1"

// Options tunes Join. Every rank gives the same. The zero value suits a cluster.
type Options struct {
	// StartTimeout is how long Join waits for the other ranks. The default is a minute.
	StartTimeout time.Duration
	// Timeout is the time within which a dead rank is noticed. The default is a minute.
	// A rank or file system that stalls for two thirds of it may be taken for dead.
	Timeout time.Duration
}

// minTimeout leaves room for heartbeats.
const minTimeout = 100 * time.Millisecond

// Join makes this process a rank of the job that launched it, and returns when all ranks have joined.
// It knows Open MPI's mpirun, launchers that speak PMI such as MPICH's Hydra, Cray's PALS, and Slurm's srun.
// Without one, as in a plain Slurm batch script, or if ROOT2H5_NO_MPI is set to anything but 0, the job has one rank.
// A process that a launcher has given a rank, but not the number of ranks, gets an error.
//
// Every rank gives the same output: the path of the file that the job is about. That file is not touched.
// The end of ctx fails the job, also after Join has returned.
// With -tags mpi a process can join only one job of several ranks, because MPI starts only once.
func Join(ctx context.Context, output string, opts Options) (Comm, error) {
	l, err := detectLaunch(os.Getenv, inspectTask)
	if err != nil {
		return nil, err
	}
	opts = Options{cmp.Or(opts.StartTimeout, time.Minute), cmp.Or(opts.Timeout, time.Minute)}
	if min(opts.StartTimeout, opts.Timeout) < minTimeout {
		return nil, fmt.Errorf("a time-out for ranks must be at least %v", minTimeout)
	}
	if l.size == 1 {
		return singleRank(ctx), nil
	}
	return newProcess(ctx, l, opts).join(connect, output)
}

// A launch is what a launcher tells a process.
type launch struct {
	rank, size int
	job        string // tells this job from others, if the launcher gives a way
}

// rankVariables are set by some launcher in each process that it starts.
var rankVariables = []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "ALPS_APP_PE", "MV2_COMM_WORLD_RANK"}

// detectLaunch asks mpirun's variables before Slurm's, because under Slurm its processes inherit those of a step as well.
func detectLaunch(getenv func(string) string, inspect func(pid string) slurmTask) (launch, error) {
	role := slurmRoleOf(getenv, inspect)
	// Slurm's own PMI sets PMI_JOBID, also in a shell. Hydra, if it is run from that shell, adds MPI_LOCALNRANKS.
	inheritsPMI := role == slurmShell && getenv("PMI_JOBID") != "" && getenv("MPI_LOCALNRANKS") == ""
	switch {
	case getenv(optOut) != "" && getenv(optOut) != "0":
		return launch{size: 1}, nil
	case getenv("OMPI_COMM_WORLD_SIZE") != "":
		// Before Open MPI 5 the namespace has only 16 bits that vary. The key for transports is random.
		job := getenv("PMIX_NAMESPACE") + getenv("OMPI_MCA_orte_precondition_transports")
		return parseLaunch(getenv, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", job)
	case getenv("PMI_PORT") != "" && getenv("PMI_ID") != "":
		return askPMIServer(getenv("PMI_PORT"), getenv("PMI_ID"))
	case getenv("PMI_SIZE") != "" && !inheritsPMI:
		return parseLaunch(getenv, "PMI_RANK", "PMI_SIZE", getenv("PMI_JOBID")+getenv("PALS_APID"))
	case role == slurmRank:
		return parseLaunch(getenv, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", getenv("SLURM_JOB_ID")+"."+getenv("SLURM_STEP_ID"))
	case role == slurmShell:
		return launch{size: 1}, nil
	case getenv("PALS_RANKID") != "" && getenv("PALS_APINFO") != "":
		return readPALSInfo(getenv)
	}
	for _, name := range rankVariables {
		if rank := getenv(name); rank != "" {
			return launch{}, errUnknownSize(name, rank, errors.New("its launcher sets no variable for that"))
		}
	}
	return launch{size: 1}, nil
}

// errUnknownSize refuses to let each rank run the whole job on its own.
func errUnknownSize(name, rank string, cause error) error {
	return fmt.Errorf("%s=%q makes this process a rank, but the number of ranks is unknown: %w; "+
		"set PMI_RANK and PMI_SIZE or, %s", name, rank, cause, optOutAdvice)
}

func parseLaunch(getenv func(string) string, rankName, sizeName, job string) (launch, error) {
	l, ok := newLaunch(getenv(rankName), getenv(sizeName), job)
	if !ok {
		return launch{}, fmt.Errorf("%s=%q and %s=%q do not describe a rank; %s",
			rankName, getenv(rankName), sizeName, getenv(sizeName), optOutAdvice)
	}
	return l, nil
}

func newLaunch(rankText, sizeText, job string) (l launch, ok bool) {
	const bits = 20 // a million ranks
	rank, rankErr := strconv.ParseUint(rankText, 10, bits)
	size, sizeErr := strconv.ParseUint(sizeText, 10, bits)
	return launch{int(rank), int(size), job}, rankErr == nil && sizeErr == nil && rank < size
}
