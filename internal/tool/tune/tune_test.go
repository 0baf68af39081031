package tune

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRecommendationNeedsAClearGain(t *testing.T) {
	// A quarter of the size doubles the score.
	sized := func(bytes int64, needs string) Trial {
		return Trial{Bytes: bytes, Needs: needs, Write: 1, Scan: 1, Random: 1}
	}
	for _, c := range []struct {
		others []Trial
		best   int
	}{
		{[]Trial{sized(90, ""), sized(70, "hdf5plugin"), {Refusal: errors.ErrUnsupported}}, 0},
		{[]Trial{sized(80, ""), sized(70, ""), sized(50, "hdf5plugin")}, 2},
		{[]Trial{sized(25, "hdf5plugin"), sized(70, "")}, 1},
		{[]Trial{{Bytes: 100, Write: 1, Scan: 2, Random: 1}}, 0},
	} {
		tuning := Tuning{Trials: append([]Trial{sized(100, "")}, c.others...)}
		tuning.judge()
		assert.Equal(t, c.best, tuning.Best)
	}
}
