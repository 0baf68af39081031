package mpi

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// Comm is one rank's connection to its job.
//
// Broadcast, Gather, Scan and Close are collective: every rank calls them in the same order, one at a time.
// The other methods are safe for concurrent use, also during a collective.
// A call keeps none of the slices that it is given, and those that it returns belong to the caller.
// A call that fails, if only because its context ends, fails the whole job.
type Comm interface {
	// Rank is this rank's number, from 0 to Size()-1.
	Rank() int
	// Size is the number of ranks.
	Size() int

	// Send passes data of any length to a rank, without waiting for that rank to call Receive.
	// Until then the message takes room in the receiver's memory, or on the file system.
	Send(ctx context.Context, to int, data []byte) error
	// Receive waits for the next message from a rank. Messages arrive in the order in which that rank sent them.
	Receive(ctx context.Context, from int) ([]byte, error)

	// Broadcast returns rank 0's data on every rank. The data of the others is ignored.
	Broadcast(ctx context.Context, data []byte) ([]byte, error)
	// Gather returns the data of each rank, in order, on rank 0, and nil on the others.
	Gather(ctx context.Context, data []byte) ([][]byte, error)
	// Scan sums counts, element by element, over the ranks before this one and over all ranks.
	// Every rank gives the same number of counts.
	Scan(ctx context.Context, counts []int64) (before, total []int64, err error)

	// Context ends when the job fails, with a *RankError as its cause, or when this rank has closed.
	Context() context.Context
	// Abort fails the job and returns at once. It does nothing if cause is nil or Context has ended.
	Abort(cause error)
	// Close waits until every rank has called it, cleans up, and returns the job's failure if there is one.
	// Every rank calls it before it exits, also after a failure, when it waits only briefly: see the package's doc.
	Close(ctx context.Context) error
	// Stats returns this rank's traffic so far.
	Stats() Stats
}

// Stats counts a rank's traffic, which is the same on every transport. Start-up and heartbeats are left out.
type Stats struct {
	// Rounds is the length of the longest chain of messages, each sent after the last arrived, that ends at this rank.
	Rounds                   int64
	MessagesSent             int64
	BytesSent, BytesReceived int64
}

// RankError tells which rank made a job fail, and why. Between processes only the text of Err is kept.
type RankError struct {
	Rank int
	Err  error
}

func (e *RankError) Error() string { return fmt.Sprintf("rank %d: %v", e.Rank, e.Err) }
func (e *RankError) Unwrap() error { return e.Err }

var errClosed = errors.New("this rank has left the job")

// A transport carries messages, in any order, to other ranks.
type transport interface {
	// post sends a message, and does not keep data. It is safe for concurrent use.
	post(ctx context.Context, to int, h header, data []byte) error
	// expect says that a message is now awaited, so that the transport should poll often.
	expect()
}

// comm builds Comm on any transport.
type comm struct {
	rank, size int
	tree       node
	transport  transport
	mailbox    mailbox

	ctx       context.Context
	end       context.CancelCauseFunc // ends ctx
	fail      context.CancelCauseFunc // ends ctx, and soon the context of every rank
	awaitExit func()                  // waits for the cleaning up that follows the end of ctx

	mu    sync.Mutex // guards stats and sent
	stats Stats
	sent  map[lane]int64
}

func newComm(ctx context.Context, rank, size int) *comm {
	c := &comm{rank: rank, size: size, tree: locate(rank, size), mailbox: newMailbox(), sent: map[lane]int64{}}
	c.ctx, c.end = context.WithCancelCause(ctx)
	c.fail = c.end
	c.awaitExit = func() {}
	return c
}

// abortWith makes the end of ctx fail the job.
func (c *comm) abortWith(ctx context.Context) {
	stop := context.AfterFunc(ctx, func() { c.Abort(context.Cause(ctx)) })
	context.AfterFunc(c.ctx, func() { stop() })
}

func (c *comm) Rank() int                { return c.rank }
func (c *comm) Size() int                { return c.size }
func (c *comm) Context() context.Context { return c.ctx }

func (c *comm) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

func (c *comm) Abort(cause error) {
	if cause != nil && c.ctx.Err() == nil {
		c.fail(&RankError{c.rank, cause})
	}
}

// call runs the body of a method. If the body fails or ctx ends, the job fails, and that interrupts the body.
func (c *comm) call(ctx context.Context, body func() error) error {
	c.Abort(context.Cause(ctx))
	if c.ctx.Err() == nil {
		defer context.AfterFunc(ctx, func() { c.Abort(context.Cause(ctx)) })()
		err := body()
		if err == nil {
			return nil
		}
		c.Abort(err)
	}
	<-c.ctx.Done() // a failure reaches goroutine ranks one by one
	return context.Cause(c.ctx)
}

func (c *comm) Send(ctx context.Context, to int, data []byte) error {
	return c.call(ctx, func() error { return c.send(to, kindSend, data) })
}

func (c *comm) Receive(ctx context.Context, from int) (data []byte, err error) {
	err = c.call(ctx, func() error {
		data, err = c.receive(from, kindSend)
		return err
	})
	return data, err
}

func (c *comm) send(to int, k kind, data []byte) error {
	if err := c.checkRank(to); err != nil {
		return err
	}
	l := laneOf(to, k)
	c.mu.Lock()
	h := header{from: c.rank, kind: k, serial: c.sent[l], round: c.stats.Rounds + 1, length: len(data)}
	c.sent[l]++
	c.stats.MessagesSent++
	c.stats.BytesSent += int64(len(data))
	c.mu.Unlock()
	if err := c.transport.post(c.ctx, to, h, data); err != nil {
		return fmt.Errorf("sending to rank %d: %w", to, err)
	}
	return nil
}

func (c *comm) receive(from int, k kind) ([]byte, error) {
	if err := c.checkRank(from); err != nil {
		return nil, err
	}
	m, err := c.mailbox.take(c.ctx, laneOf(from, k), c.transport.expect)
	if err != nil {
		return nil, err
	}
	if m.kind != k {
		return nil, fmt.Errorf("called %v where rank %d called %v", k, from, m.kind)
	}
	data, err := m.load()
	if err != nil {
		return nil, fmt.Errorf("receiving from rank %d: %w", from, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stats.Rounds = max(c.stats.Rounds, m.round)
	c.stats.BytesReceived += int64(len(data))
	return data, nil
}

func (c *comm) checkRank(rank int) error {
	if rank < 0 || rank >= c.size {
		return fmt.Errorf("there is no rank %d in a job of %d", rank, c.size)
	}
	return nil
}
