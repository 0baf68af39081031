package mpi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// verdict collects failed assertions as an error, which can leave a rank in any process.
type verdict struct{ err error }

func (v *verdict) Errorf(format string, args ...any) {
	v.err = errors.Join(v.err, fmt.Errorf(format, args...))
}

func (*verdict) FailNow() { runtime.Goexit() }

// conform is the test that every transport passes.
func conform(c Comm) error {
	checks := []func(context.Context, *verdict, Comm){
		checkStats, checkRing, checkLongMessage, checkBroadcast, checkGather, checkScan, checkConcurrentCalls,
	}
	for _, check := range checks {
		var t verdict
		var running sync.WaitGroup
		running.Go(func() { check(c.Context(), &t, c) })
		if running.Wait(); t.err != nil {
			return t.err
		}
	}
	return nil
}

func noise(seed, length int) []byte {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return data
}

func around(c Comm) (previous, next int) {
	return (c.Rank() + c.Size() - 1) % c.Size(), (c.Rank() + 1) % c.Size()
}

func assertReceives(ctx context.Context, t *verdict, c Comm, from int, want []byte) {
	got, err := c.Receive(ctx, from)
	require.NoError(t, err)
	assert.Truef(t, bytes.Equal(want, got), "sent %d bytes, and %d others came", len(want), len(got))
}

func checkStats(ctx context.Context, t *verdict, c Comm) {
	previous, next := around(c)
	assert.Zero(t, c.Stats())
	for range 2 {
		require.NoError(t, c.Send(ctx, next, noise(0, c.Rank())))
		assertReceives(ctx, t, c, previous, noise(0, previous))
	}
	assert.Equal(t, Stats{Rounds: 2, MessagesSent: 2, BytesSent: 2 * int64(c.Rank()), BytesReceived: 2 * int64(previous)}, c.Stats())
}

// All send before any receives, reuse their buffers at once, and let a collective overtake the messages.
func checkRing(ctx context.Context, t *verdict, c Comm) {
	previous, next := around(c)
	lengths := []int{70_000, 0, 1, 0, 300, 5, 6, 7, 8, 9, 10, 11}
	for _, length := range lengths {
		data := noise(c.Rank(), length)
		require.NoError(t, c.Send(ctx, next, data))
		clear(data)
	}
	require.NoError(t, c.Send(ctx, c.Rank(), []byte("to itself")))
	_, _, err := c.Scan(ctx, nil)
	require.NoError(t, err)
	for _, length := range lengths {
		assertReceives(ctx, t, c, previous, noise(previous, length))
	}
	assertReceives(ctx, t, c, c.Rank(), []byte("to itself"))
}

func checkLongMessage(ctx context.Context, t *verdict, c Comm) {
	length := int64(filePiece + 1)
	if os.Getenv("ROOT2H5_TEST_HUGE") != "" { // takes several GiB of memory
		length += 1 << 31
	}
	if c.Rank() == c.Size()-1 {
		require.NoError(t, c.Send(ctx, 0, noise(1, int(length))))
	}
	if c.Rank() == 0 {
		assertReceives(ctx, t, c, c.Size()-1, noise(1, int(length)))
	}
}

func checkBroadcast(ctx context.Context, t *verdict, c Comm) {
	for _, length := range []int{5000, 0} {
		got, err := c.Broadcast(ctx, noise(c.Rank(), length+c.Rank()))
		require.NoError(t, err)
		assert.Equal(t, string(noise(0, length)), string(got))
		clear(got)
	}
}

func checkGather(ctx context.Context, t *verdict, c Comm) {
	want := make([][]byte, c.Size())
	for rank := range want {
		want[rank] = bytes.Repeat([]byte{byte(rank)}, rank%5)
	}
	got, err := c.Gather(ctx, want[c.Rank()])
	require.NoError(t, err)
	if c.Rank() == 0 {
		assert.Equal(t, want, got)
	} else {
		assert.Nil(t, got)
	}
}

func checkScan(ctx context.Context, t *verdict, c Comm) {
	r, n := int64(c.Rank()), int64(c.Size())
	counts := []int64{1, r, -r << 40, 0}
	before, total, err := c.Scan(ctx, counts)
	require.NoError(t, err)
	assert.Equal(t, []int64{r, r * (r - 1) / 2, -r * (r - 1) << 39, 0}, before)
	assert.Equal(t, []int64{n, n * (n - 1) / 2, -n * (n - 1) << 39, 0}, total)
	assert.Equal(t, []int64{1, r, -r << 40, 0}, counts)
}

func checkConcurrentCalls(ctx context.Context, t *verdict, c Comm) {
	previous, next := around(c)
	var receiver verdict
	var calls sync.WaitGroup
	calls.Go(func() { assertReceives(ctx, &receiver, c, next, noise(next, 9)) })
	calls.Go(func() { _ = c.Send(ctx, previous, noise(c.Rank(), 9)) }) // an error would fail the job
	checkScan(ctx, t, c)
	calls.Wait()
	require.NoError(t, receiver.err)
}

var errBoom = errors.New("boom")

// failLast returns work in which the last rank calls fail. The others meanwhile wait in different ways,
// and check that their pending and later calls all return the cause.
func failLast(fail func() error) func(Comm) error {
	return func(c Comm) error {
		ctx, last := context.Background(), c.Size()-1
		if _, _, err := c.Scan(ctx, nil); err != nil { // the failure may overtake its last round
			return err
		}
		var pending error
		switch {
		case c.Rank() == last:
			return fail()
		case c.Rank()%3 == 0:
			_, _, pending = c.Scan(ctx, nil)
		case c.Rank()%3 == 1:
			_, pending = c.Receive(ctx, last)
		default:
			<-c.Context().Done()
			pending = context.Cause(c.Context())
		}
		if later := c.Send(ctx, 0, nil); pending == nil || !errors.Is(later, pending) {
			panic(fmt.Sprintf("the pending call returned %v, and a later one %v", pending, later))
		}
		return pending
	}
}

// pause outlasts the time-out that the tests use, with no call that shows that the rank is alive.
func pause(c Comm) error {
	if c.Rank() == 1 {
		time.Sleep(testTimeout * 3 / 2)
	}
	return nil
}

const testTimeout = 2 * time.Second
