package parallel

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestInOrderKeepsOrderAndBoundsResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const threads, n = 3, 50
		var waiting atomic.Int64
		consumed := 0
		err := InOrder(threads, n, func(i int) (int, error) {
			assert.LessOrEqual(t, waiting.Add(1), int64(2*threads))
			time.Sleep(time.Duration(i%7) * time.Second)
			return i * i, nil
		}, func(i, square int) error {
			assert.Equal(t, consumed, i)
			assert.Equal(t, i*i, square)
			consumed++
			waiting.Add(-1)
			return nil
		})
		require.NoError(t, err)
		assert.Equal(t, n, consumed)
	})
}

func TestInOrderReturnsTheEarliestError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slowlyFail := func(i int) (int, error) {
			time.Sleep(time.Duration(10-i) * time.Second)
			return 0, fmt.Errorf("task %d", i)
		}
		require.EqualError(t, InOrder(4, 10, slowlyFail, func(int, int) error { return nil }), "task 0")
		refusal := errors.New("refused")
		require.ErrorIs(t, InOrder(4, 100, func(int) (int, error) { return 0, nil }, func(int, int) error { return refusal }), refusal)
		require.NoError(t, InOrder(4, 0, slowlyFail, nil))
	})
}
