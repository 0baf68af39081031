package mpi

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	heartbeatsPerTimeout = 6
	// exitAfterSignal bounds the cleaning up of a process that was told to stop: mpirun kills it a second later.
	exitAfterSignal = 400 * time.Millisecond
	// maxCause bounds the text of a failure, so that it travels in one small message.
	maxCause = 2048
)

var errSilent = errors.New("no sign of life")

// A network is a transport between processes. It hands what arrives to process.deliver.
type network interface {
	transport
	// start returns when every rank is ready, or one is known not to be.
	start() error
	// leave releases everything. The job has succeeded if failure is nil.
	// It may wait for other ranks until the deadline.
	leave(deadline context.Context, failure *RankError)
}

// A process is a rank that can die alone. It watches its neighbours in the tree, and passes on the news of a failure.
// Each part of the tree that a dead rank cuts off contains one of its neighbours, so the news reaches everyone.
type process struct {
	*comm
	Options
	job     string
	command string                // the command line
	caller  context.Context       // the context given to Join
	silence map[int]*atomic.Int32 // for each neighbour, the beats since it was heard
}

func newProcess(ctx context.Context, l launch, opts Options) *process {
	p := &process{
		comm: newComm(context.WithoutCancel(ctx), l.rank, l.size), Options: opts,
		job: l.job, command: strings.Join(os.Args, " "), caller: ctx, silence: map[int]*atomic.Int32{},
	}
	for _, rank := range p.neighbours() {
		p.silence[rank] = new(atomic.Int32)
	}
	return p
}

func (p *process) join(connect func(p *process, output string) (network, error), output string) (Comm, error) {
	p.abortWith(p.caller)
	net, err := connect(p, output)
	if err != nil {
		p.Abort(err)
		return nil, context.Cause(p.ctx)
	}
	p.transport = net
	p.Abort(net.start())
	p.stats = Stats{}

	closing := make(chan struct{})
	exited := make(chan struct{})
	p.awaitExit = sync.OnceFunc(func() {
		close(closing)
		select {
		case <-exited:
		case <-time.After(p.Timeout): // the file system or MPI hangs
		}
	})
	go func() {
		defer close(exited)
		var watchers sync.WaitGroup
		watchers.Go(func() { p.onEachHeartbeat(p.sendHeartbeats) })
		watchers.Go(func() { p.onEachHeartbeat(p.countSilence) }) // on its own goroutine, because sending can hang
		watchers.Wait()
		p.exit(net, closing)
	}()
	if p.ctx.Err() != nil {
		return nil, p.Close(p.ctx)
	}
	return p, nil
}

func (p *process) heartbeatInterval() time.Duration { return p.Timeout / heartbeatsPerTimeout }

func (p *process) onEachHeartbeat(do func(count int64)) {
	ticker := time.NewTicker(p.heartbeatInterval())
	defer ticker.Stop()
	for count := int64(0); ; count++ {
		select {
		case <-ticker.C:
			do(count)
		case <-p.ctx.Done():
			return
		}
	}
}

func (p *process) sendHeartbeats(count int64) {
	for rank := range p.silence {
		// The neighbour may have left in good order. If not, one of the two will miss the other.
		_ = p.transport.post(p.ctx, rank, header{from: p.rank, kind: kindHeartbeat, serial: count}, nil)
	}
}

// countSilence counts beats and not time, so that a job survives being suspended as a whole.
func (p *process) countSilence(int64) {
	for rank, beats := range p.silence {
		missed := beats.Add(1)
		if missed >= heartbeatsPerTimeout {
			p.fail(&RankError{rank, fmt.Errorf("%w within %v: it was killed, or it or its host hangs", errSilent, p.Timeout)})
		}
	}
}

// deliver takes a message from the network. The same message may be delivered twice.
func (p *process) deliver(m message) {
	switch m.kind {
	case kindHeartbeat:
		if beats, ok := p.silence[m.from]; ok {
			beats.Store(0)
		}
	case kindFailure:
		p.fail(decodeFailure(m))
	default:
		p.mailbox.put(m)
	}
}

// exit runs when the context has ended. It holds the other ranks back until this rank calls Close,
// because a launcher may kill every rank as soon as the first exits with an error.
func (p *process) exit(net network, closing <-chan struct{}) {
	failure, failed := errors.AsType[*RankError](context.Cause(p.ctx))
	wait := p.Timeout
	if failed {
		wait = p.heartbeatInterval()
	}
	deadline, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	if failed {
		defer context.AfterFunc(p.caller, func() { time.AfterFunc(exitAfterSignal, cancel) })()
		p.announce(failure, p.neighbours())
	}
	select {
	case <-closing:
	case <-deadline.Done():
	}
	net.leave(deadline, failure)
}

func (p *process) announce(failure *RankError, ranks []int) {
	text := fmt.Sprintf("%d %v", failure.Rank, failure.Err)
	if len(text) > maxCause {
		text = strings.ToValidUTF8(text[:maxCause], "") + "…"
	}
	h := header{from: p.rank, kind: kindFailure, length: len(text)}
	for _, rank := range ranks {
		// A rank that cannot be told has left, or will miss the heartbeats.
		_ = p.transport.post(context.Background(), rank, h, []byte(text))
	}
}

func decodeFailure(m message) *RankError {
	text, loadErr := m.load()
	number, cause, _ := strings.Cut(string(text), " ")
	rank, err := strconv.Atoi(number)
	if loadErr != nil || err != nil {
		return &RankError{m.from, errors.New("it reported a failure whose cause cannot be read")}
	}
	return &RankError{rank, errors.New(cause)}
}
