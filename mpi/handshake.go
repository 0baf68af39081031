package mpi

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// The ranks of a job meet in a directory that may hold anything from earlier runs, even runs with the same job id,
// and that other jobs may be using. So each side trusts only an answer to a random name that it has just made up:
//
//  1. Rank 0 makes run-NONCE. Every other rank makes hello-JOB-COMMAND-TOKEN.
//  2. Rank 0 puts an empty file named run-NONCE into each hello of its job, old or new.
//  3. A rank that finds this in its own hello knows that rank 0 is alive, and makes its inbox in run-NONCE.
//     If the inbox is taken, the run belongs to a launch that looks like its own, and the rank waits for another.
//  4. Rank 0 knows from the inboxes that all are alive. It removes the leftovers and broadcasts the start.
const (
	runPrefix   = "run-"
	helloPrefix = "hello-"
)

var errStartTimeout = errors.New("the time to start is over")

func (f *fileNetwork) helloPrefix() string {
	return fmt.Sprintf("%s%d.%s-", helloPrefix, f.size, checksum(f.job))
}

// commandPrefix is the helloPrefix of the ranks that have this one's command line.
func (f *fileNetwork) commandPrefix() string { return f.helloPrefix() + checksum(f.command) + "-" }

// enter finds the directory of this run and makes an inbox in it.
func (f *fileNetwork) enter(output string) (err error) {
	if f.rank != 0 {
		return f.awaitInvitation(output)
	}
	f.run, err = f.makeOwnDirectory(output, runPrefix)
	if err != nil {
		return err
	}
	return os.Mkdir(f.inbox(0), 0o700)
}

func (f *fileNetwork) awaitInvitation(output string) error {
	hello, err := f.makeOwnDirectory(output, f.commandPrefix())
	if err != nil {
		return err
	}
	defer removeTree(hello)
	late := f.missingRanksError([]int{0})
	err = f.pollAtStart(func() (bool, error) {
		invitations, err := os.ReadDir(hello)
		for _, invitation := range invitations {
			f.run = filepath.Join(f.dir, invitation.Name())
			err := os.Mkdir(f.inbox(f.rank), 0o700)
			switch {
			case errors.Is(err, fs.ErrExist):
				late = fmt.Errorf("another process has joined %s as this rank", f.run)
			case !errors.Is(err, fs.ErrNotExist):
				return true, err
			}
		}
		return false, err
	})
	if errors.Is(err, errStartTimeout) {
		return late
	}
	return err
}

func (f *fileNetwork) pollAtStart(try func() (bool, error)) error {
	ctx, cancel := context.WithTimeoutCause(f.ctx, f.StartTimeout, errStartTimeout)
	defer cancel()
	return f.backoff().poll(ctx, try)
}

func (f *fileNetwork) start() error {
	if f.rank == 0 {
		absent, present, err := f.assemble()
		if errors.Is(err, errStartTimeout) {
			err = f.missingRanksError(absent)
		}
		f.removeLeftovers()
		if err != nil {
			f.announce(&RankError{0, err}, present) // the tree has gaps
			return err
		}
	}
	// Rank 0 alone knows who is missing, so its time-out must come first.
	ctx, cancel := context.WithTimeoutCause(f.ctx, f.StartTimeout+f.Timeout, errors.New("rank 0 fell silent during start-up"))
	defer cancel()
	_, err := f.Broadcast(ctx, nil)
	return err
}

// assemble invites ranks until all have an inbox.
func (f *fileNetwork) assemble() (absent, present []int, err error) {
	invited := map[string]bool{}
	began := time.Now()
	err = f.pollAtStart(func() (bool, error) {
		// If the launcher gives no job id, only the command line tells two launches apart. The ranks of one launch
		// may have different command lines too, so those are invited once their own rank 0 has had time to come.
		prefix := f.helloPrefix()
		if f.job == "" && time.Since(began) < f.StartTimeout/4 {
			prefix = f.commandPrefix()
		}
		if err := f.invite(prefix, invited); err != nil {
			return false, err
		}
		absent, present, err = f.checkInboxes()
		return len(absent) == 0, err
	})
	return absent, present, err
}

func (f *fileNetwork) invite(prefix string, invited map[string]bool) error {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, prefix) && !invited[name] {
			// A leftover may be unwritable. If the hello of a live rank stays unwritable, that rank is reported as absent.
			invited[name] = os.WriteFile(filepath.Join(f.dir, name, filepath.Base(f.run)), nil, 0o600) == nil
		}
	}
	return err
}

// checkInboxes sorts the other ranks by whether they have an inbox.
func (f *fileNetwork) checkInboxes() (absent, present []int, err error) {
	entries, err := os.ReadDir(f.run)
	inboxes := map[string]bool{}
	for _, entry := range entries {
		inboxes[entry.Name()] = true
	}
	for rank := 1; rank < f.size; rank++ {
		if inboxes[strconv.Itoa(rank)] {
			present = append(present, rank)
		} else {
			absent = append(absent, rank)
		}
	}
	return absent, present, err
}

func (f *fileNetwork) missingRanksError(ranks []int) error {
	return fmt.Errorf("%s of %d did not come to %s within %v: all ranks need the same output, on a shared file system; %s",
		describeRanks(ranks), f.size, f.dir, f.StartTimeout, optOutAdvice)
}

// describeRanks writes ascending ranks like "ranks 1, 4-9", and cuts a long list short.
func describeRanks(ranks []int) string {
	const maxRuns = 64
	if len(ranks) == 1 {
		return fmt.Sprint("rank ", ranks[0])
	}
	var runs []string
	for len(ranks) > 0 && len(runs) < maxRuns {
		n := 1
		for n < len(ranks) && ranks[n] == ranks[0]+n {
			n++
		}
		run := strconv.Itoa(ranks[0])
		if n > 1 {
			run += "-" + strconv.Itoa(ranks[n-1])
		}
		runs = append(runs, run)
		ranks = ranks[n:]
	}
	if len(ranks) > 0 {
		runs = append(runs, fmt.Sprintf("and %d more", len(ranks)))
	}
	return "ranks " + strings.Join(runs, ", ")
}
