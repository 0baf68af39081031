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
	beatsInTimeout = 6
	// hurriedExit bounds the cleaning up of a process that was told to stop: mpirun kills it a second later.
	hurriedExit = 400 * time.Millisecond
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
	// It may wait for other ranks until patience ends.
	leave(patience context.Context, failure *RankError)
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
		watchers.Go(func() { p.everyBeat(p.beat) })
		watchers.Go(func() { p.everyBeat(p.listen) }) // apart, so that a hung beat does not stop it
		watchers.Wait()
		p.exit(net, closing)
	}()
	if p.ctx.Err() != nil {
		return nil, p.Close(p.ctx)
	}
	return p, nil
}

func (p *process) beatInterval() time.Duration { return p.Timeout / beatsInTimeout }

func (p *process) everyBeat(do func(count int64)) {
	ticker := time.NewTicker(p.beatInterval())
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

func (p *process) beat(count int64) {
	for rank := range p.silence {
		// The neighbour may have left in good order. If not, one of the two will miss the other.
		_ = p.transport.post(p.ctx, rank, header{from: p.rank, kind: kindHeartbeat, serial: count}, nil)
	}
}

// listen counts beats and not time, so that a job survives being suspended as a whole.
func (p *process) listen(int64) {
	for rank, beats := range p.silence {
		if beats.Add(1) >= beatsInTimeout {
			p.fail(&RankError{rank, fmt.Errorf("%w within %v: it was killed, or it or its host hangs", errSilent, p.Timeout)})
		}
	}
}

// deliver takes a message from the network. It may be given the same one again.
func (p *process) deliver(m message) {
	switch m.kind {
	case kindHeartbeat:
		if beats := p.silence[m.from]; beats != nil {
			beats.Store(0)
		}
	case kindFailure:
		p.fail(decodeFailure(m))
	default:
		p.mailbox.put(m)
	}
}

// exit follows the end of the context. It holds the other ranks back until this one calls Close,
// because a launcher may kill every rank as soon as the first exits with an error.
func (p *process) exit(net network, closing <-chan struct{}) {
	failure, failed := errors.AsType[*RankError](context.Cause(p.ctx))
	wait := p.Timeout
	if failed {
		wait = p.beatInterval()
	}
	patience, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	if failed {
		defer context.AfterFunc(p.caller, func() { time.AfterFunc(hurriedExit, cancel) })()
		p.announce(failure, p.neighbours())
	}
	select {
	case <-closing:
	case <-patience.Done():
	}
	net.leave(patience, failure)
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
