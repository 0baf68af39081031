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
	assert.Equal(t, want, mergeExtents(extents, size))
}

func TestWaitingReadsGoFirst(t *testing.T) {
	s := newSchedule(100 * maxRequest)
	s.plan([]interval{{maxRequest, s.size}})
	var started []*span
	for next := s.next(); next != nil; next = s.next() {
		started = append(started, next)
	}
	require.Len(t, started, prefetchConnections)
	waiting := s.demand(90*maxRequest, 93*maxRequest)
	require.Len(t, waiting, 3)
	assert.Same(t, waiting[0], s.next())
	assert.Same(t, waiting[1], s.next())
	assert.Nil(t, s.next())
	s.finish(started[0])
	assert.Same(t, waiting[2], s.next())
}

func TestEachWantedByteIsRequestedOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newSchedule(rapid.Int64Range(1, 5*maxRequest).Draw(t, "size"))
		requested := []Extent{{0, s.spans[0].end}}
		var wanted []interval
		for range 12 {
			at := rapid.Int64Range(0, s.size-1).Draw(t, "at")
			w := interval{at, rapid.Int64Range(at+1, s.size).Draw(t, "end")}
			wanted = append(wanted, w)
			if rapid.Bool().Draw(t, "prefetch") {
				s.plan([]interval{w})
			} else {
				s.demand(w.at, w.end)
			}
		}
		for next := s.next(); next != nil; next = s.next() {
			require.True(t, 0 <= next.at && next.at < next.end && next.end <= min(s.size, next.at+maxRequest), next)
			for _, e := range requested {
				require.True(t, next.end <= e.At || e.At+e.Size <= next.at, "%v overlaps %v", next, e)
			}
			requested = append(requested, Extent{next.at, next.end - next.at})
			s.finish(next)
		}
		for _, w := range wanted {
			var covered int64
			for _, e := range requested {
				covered += max(0, min(w.end, e.At+e.Size)-max(w.at, e.At))
			}
			require.Equal(t, w.end-w.at, covered)
			require.Empty(t, s.demand(w.at, w.end))
		}
	})
}
