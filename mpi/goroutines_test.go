package mpi

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGoroutinesConform(t *testing.T) {
	for _, n := range []int{1, 2, 3, 7, 33, 34, 1024, 1100} {
		t.Run(fmt.Sprint(n), func(t *testing.T) { require.NoError(t, Run(t.Context(), n, conform)) })
	}
}

func TestGoroutinesShareAFailure(t *testing.T) {
	const n = 1024
	errs := make([]error, n)
	err := Run(t.Context(), n, func(c Comm) error {
		errs[c.Rank()] = failLast(func() error { return errBoom })(c)
		return errs[c.Rank()]
	})
	assert.Equal(t, &RankError{n - 1, errBoom}, err)
	for _, err := range errs {
		require.ErrorIs(t, err, errBoom)
	}
}

func TestMisuseFailsTheJob(t *testing.T) {
	ctx := t.Context()
	broadcast := func(c Comm) error { _, err := c.Broadcast(ctx, nil); return err }
	gather := func(c Comm) error { _, err := c.Gather(ctx, nil); return err }
	scan := func(c Comm) error { _, _, err := c.Scan(ctx, make([]int64, c.Rank())); return err }
	leave := func(Comm) error { return nil }
	for name, test := range map[string]struct {
		ranks [2]func(Comm) error
		cause string
	}{
		"root leaves early":  {[2]func(Comm) error{leave, broadcast}, "rank 1: called Broadcast where rank 0 called Close"},
		"child leaves early": {[2]func(Comm) error{gather, leave}, "rank 0: called Gather where rank 1 called Close"},
		"unequal counts":     {[2]func(Comm) error{scan, scan}, "rank 0: called Scan with 0 counts where rank 1 gave 1"},
		"goroutine exits":    {[2]func(Comm) error{gather, func(Comm) error { runtime.Goexit(); return nil }}, "rank 1: its goroutine exited"},
		"ignored error": {
			[2]func(Comm) error{leave, func(c Comm) error { _ = c.Send(ctx, 2, nil); return nil }},
			"rank 1: there is no rank 2 in a job of 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			assert.EqualError(t, Run(ctx, 2, func(c Comm) error { return test.ranks[c.Rank()](c) }), test.cause)
		})
	}
	assert.Error(t, Run(ctx, 0, leave))
}

func TestCancellingFailsTheJob(t *testing.T) {
	t.Run("one call", func(t *testing.T) {
		err := Run(t.Context(), 2, func(c Comm) error {
			ctx, cancel := context.WithCancelCause(context.Background())
			defer cancel(nil)
			if c.Rank() == 1 {
				go cancel(errBoom)
			}
			_, err := c.Receive(ctx, 1-c.Rank())
			return err
		})
		assert.Equal(t, &RankError{1, errBoom}, err)
	})
	t.Run("the job", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		assert.ErrorIs(t, Run(ctx, 3, func(c Comm) error { cancel(); <-c.Context().Done(); return nil }), context.Canceled)
	})
}

func TestAClosedRankRefusesCalls(t *testing.T) {
	require.NoError(t, Run(t.Context(), 3, func(c Comm) error {
		assert.NoError(t, c.Close(t.Context()))
		assert.ErrorIs(t, c.Send(t.Context(), 0, nil), errClosed)
		c.Abort(errBoom)
		return nil
	}))
}

// With -v this prints the traffic as ranks grow.
func TestScanStopsGrowingWithRanks(t *testing.T) {
	const counts, countBytes = 3000, 5 // up to 2^34
	for _, test := range []struct{ ranks, rounds int64 }{{2, 2}, {8, 2}, {33, 2}, {64, 4}, {256, 4}, {1024, 4}, {1100, 6}} {
		stats := make([]Stats, test.ranks)
		require.NoError(t, Run(t.Context(), len(stats), func(c Comm) error {
			_, _, err := c.Scan(t.Context(), slices.Repeat([]int64{1e6}, counts))
			stats[c.Rank()] = c.Stats()
			return err
		}))
		var rounds, messages, busiest int64
		for _, s := range stats {
			rounds, messages, busiest = max(rounds, s.Rounds), messages+s.MessagesSent, max(busiest, s.BytesSent+s.BytesReceived)
		}
		t.Logf("%4d ranks: %d rounds, %4d messages, %7d bytes on the busiest rank", test.ranks, rounds, messages, busiest)
		assert.Equal(t, test.rounds, rounds)
		assert.Equal(t, 2*(test.ranks-1), messages)
		assert.LessOrEqual(t, busiest, int64(3*(fanOut+1)*counts*countBytes))
	}
}
