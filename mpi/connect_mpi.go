//go:build mpi

package mpi

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
)

// window bounds the pieces of data that are on their way out, each of which is a copy.
const window = 4 * maxPiece

// mpiNetwork is the network that MPI makes. One goroutine, locked to its thread, makes every call, as MPI_THREAD_FUNNELED
// demands. It polls with pauses, because MPI's own waits spin on a core and cannot be cancelled.
type mpiNetwork struct {
	*process
	output  string
	room    *semaphore.Weighted // what is left of the window
	outbox  chan transfer
	wake    wakeup
	leaving chan context.Context
	stopped chan struct{}

	// Only the goroutine of run uses these.
	active []transfer
	pieces assembler
}

// A transfer is a piece on its way out or in.
type transfer struct {
	*request
	to     int
	finish func(buffer []byte) error
}

// connect opens this build's network.
func connect(p *process, output string) (network, error) {
	output, err := filepath.Abs(output)
	if err != nil {
		return nil, err
	}
	m := &mpiNetwork{
		process: p, output: output, room: semaphore.NewWeighted(window), pieces: assembler{},
		outbox: make(chan transfer, 2*fanOut), wake: make(wakeup, 1),
		leaving: make(chan context.Context, 1), stopped: make(chan struct{}),
	}
	started := make(chan error, 1)
	go m.run(started)
	select {
	case err = <-started:
	case <-p.ctx.Done():
		err = context.Cause(p.ctx)
	case <-time.After(p.StartTimeout):
		err = fmt.Errorf("not all %d ranks started MPI within %v; %s", p.size, p.StartTimeout, optOutAdvice)
	}
	if err != nil {
		m.leaving <- p.ctx // the caller is about to cancel this context
		return nil, err
	}
	return m, nil
}

// start makes sure that all ranks have the same output. A fileNetwork needs no such check, as its ranks meet beside the output.
func (m *mpiNetwork) start() error {
	ctx, cancel := context.WithTimeoutCause(m.ctx, m.StartTimeout, errors.New("another rank fell silent during start-up"))
	defer cancel()
	outputs, err := m.Gather(ctx, []byte(m.output))
	if err != nil {
		return err
	}
	for rank, output := range outputs {
		if string(output) != m.output {
			return fmt.Errorf("its output is %s, but that of rank %d is %s; %s", m.output, rank, output, optOutAdvice)
		}
	}
	_, err = m.Broadcast(ctx, nil)
	return err
}

func (m *mpiNetwork) post(ctx context.Context, to int, h header, data []byte) error {
	for prefix, piece := range splitMessage(h, data) {
		weight := int64(len(piece))
		if h.kind.isSignal() {
			weight = 0 // a dead rank may have blocked the window
		} else if err := m.room.Acquire(ctx, weight); err != nil {
			return err
		}
		r := newRequest(len(prefix) + len(piece))
		copy(r.buffer[copy(r.buffer, prefix):], piece)
		release := func([]byte) error {
			m.room.Release(weight)
			return nil
		}
		select {
		case m.outbox <- transfer{r, to, release}:
			m.expect()
		case <-m.stopped:
			r.free()
			return errClosed
		}
	}
	return nil
}

func (m *mpiNetwork) expect() { m.wake.notify() }

func (m *mpiNetwork) leave(deadline context.Context, _ *RankError) {
	m.leaving <- deadline
	m.expect()
	<-m.stopped
}

func (m *mpiNetwork) run(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(m.stopped)
	rank, size, err := startMPI()
	if err == nil && (rank != m.rank || size != m.size) {
		err = fmt.Errorf("MPI calls this rank %d of %d, but the launcher calls it %d of %d: "+
			"use the launcher of the MPI that this program was built with", rank, size, m.rank, m.size)
	}
	started <- err
	if err != nil {
		return
	}
	m.until(context.Background(), func() bool { return len(m.leaving) > 0 })
	if m.drain(<-m.leaving) {
		stopMPI()
	}
}

// drain reports whether all ranks are leaving with no message under way, without which MPI_Finalize may hang.
// A rank enters the barrier once its own messages have been taken, and takes those of others until all have entered.
func (m *mpiNetwork) drain(deadline context.Context) bool {
	idle := func() bool { return len(m.active)+len(m.outbox) == 0 }
	if !m.until(deadline, idle) {
		return false
	}
	barrier, err := startBarrier()
	if err != nil {
		return false
	}
	passed := false
	notePassed := func([]byte) error {
		passed = true
		return nil
	}
	m.active = append(m.active, transfer{request: barrier, finish: notePassed})
	return m.until(deadline, idle) && passed
}

// until moves messages until done says so, and reports false if ctx ends first.
func (m *mpiNetwork) until(ctx context.Context, done func() bool) bool {
	pause := backoff{shortest: 20 * time.Microsecond}
	for !done() {
		if ctx.Err() != nil {
			return false
		}
		if m.step() {
			pause.reset()
			continue
		}
		pause.longest = 10 * time.Millisecond
		if len(m.active) > 0 {
			pause.longest = time.Millisecond // data moves only during calls
		}
		pause.sleep(ctx, m.wake)
	}
	return true
}

// step starts and finishes what it can, and reports whether there was anything.
func (m *mpiNetwork) step() bool {
	before := len(m.active)
	for range len(m.outbox) {
		t := <-m.outbox
		m.track(t, t.startSend(t.to))
	}
	r, err := startReceive()
	if r != nil || err != nil {
		m.track(transfer{request: r, finish: m.accept}, err)
	}
	started := len(m.active)
	m.active = slices.DeleteFunc(m.active, m.finished)
	return started > before || len(m.active) < started
}

func (m *mpiNetwork) track(t transfer, err error) {
	m.Abort(err)
	if err == nil {
		m.active = append(m.active, t)
	}
}

func (m *mpiNetwork) finished(t transfer) bool {
	done, err := t.done()
	if done && err == nil {
		err = t.finish(t.buffer)
		t.free()
	}
	m.Abort(err)
	return done || err != nil
}

func (m *mpiNetwork) accept(piece []byte) error {
	whole, err := m.pieces.add(piece)
	if whole != nil {
		m.deliver(*whole)
	}
	return err
}
