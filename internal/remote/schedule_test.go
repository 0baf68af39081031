package remote

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMergeExtents(t *testing.T) {
	const size = 1 << 20
	extents := []Extent{{size - 1, math.MaxInt64}, {10 + maxGap, 5}, {0, 10}, {2, 3}, {16 + 2*maxGap, 1}, {-5, 9}, {size, 1}, {1 << 19, 0}}
	want := []interval{{0, 15 + maxGap}, {16 + 2*maxGap, 17 + 2*maxGap}, {size - 1, size}}
	assert.Equal(t, want, merge(intervalsOf(extents, size), maxGap))
}

func TestWaitingReadsGoFirst(t *testing.T) {
	s := newSchedule(100 * maxRequest)
	s.readAhead = s.size
	s.plan([]interval{{maxRequest, s.size}})
	var started [][]*span
	for next := s.next(1); next != nil; next = s.next(1) {
		started = append(started, next)
	}
	require.Len(t, started, prefetchConnections)
	waiting := s.acquire(interval{90 * maxRequest, 93 * maxRequest})
	require.Len(t, waiting, 3)
	assert.Same(t, waiting[0], s.next(1)[0])
	assert.Same(t, waiting[1], s.next(1)[0])
	assert.Nil(t, s.next(1))
	s.finish(started[0])
	assert.Same(t, waiting[2], s.next(1)[0])
}

func TestEachWantedByteIsRequestedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newSchedule(rapid.Int64Range(1, 5*maxRequest).Draw(t, "size"))
		var requested []Extent
		var wanted []interval
		for range 12 {
			at := rapid.Int64Range(0, s.size-1).Draw(t, "at")
			w := interval{at, rapid.Int64Range(at+1, s.size).Draw(t, "end")}
			wanted = append(wanted, w)
			if rapid.Bool().Draw(t, "prefetch") {
				s.plan([]interval{w})
			} else {
				s.acquire(w)
			}
		}
		for spans := s.next(1); spans != nil; spans = s.next(1) {
			next := spans[0]
			require.True(t, 0 <= next.at && next.at < next.end && next.end <= min(s.size, next.at+maxRequest), next)
			for _, e := range requested {
				require.True(t, next.end <= e.At || e.At+e.Size <= next.at, "%v overlaps %v", next, e)
			}
			requested = append(requested, Extent{next.at, next.end - next.at})
			s.finish(spans)
		}
		for _, w := range wanted {
			var covered int64
			for _, e := range requested {
				covered += max(0, min(w.end, e.At+e.Size)-max(w.at, e.At))
			}
			require.Equal(t, w.end-w.at, covered)
			for _, held := range s.acquire(w) {
				require.Equal(t, arrived, held.state)
			}
		}
	})
}

func TestPrefetchingKeepsPaceWithReading(t *testing.T) {
	s := newSchedule(100 * maxRequest)
	s.plan([]interval{{0, s.size}})
	for at := int64(0); at < s.size; at += maxRequest {
		for spans := s.next(1); spans != nil; spans = s.next(1) {
			s.finish(spans)
		}
		var stored int64
		for _, each := range s.spans {
			if each.state == arrived {
				stored += each.size()
			}
		}
		require.LessOrEqual(t, stored, s.readAhead+s.keepBehind)
		bytes := interval{at, at + maxRequest}
		held := s.acquire(bytes)
		require.Equal(t, arrived, held[0].state)
		s.release(bytes, held)
	}
}
