package convert_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
)

func TestResumedMergeHasTheSameBookkeeping(t *testing.T) {
	inputs := []string{testdata + "miniaod_a.root", testdata + "miniaod_b.root"}
	options := convert.Options{Checkpoint: 1}
	options.Keep = []string{"EventProductProvenance"}
	options.Cut = "HLT_IsoMu24"
	resumed := 0
	for operations := int64(1); ; operations += 1 + operations/3 {
		output := filepath.Join(t.TempDir(), "out.h5")
		if _, err := convert.Convert(t.Context(), inputs, output, failingAfter(options, operations)); err == nil {
			break
		}
		again := options
		again.Resume = true
		again.Verify = true
		summary, err := convert.Convert(t.Context(), inputs, output, again)
		require.NoError(t, err)
		if summary.Resumed {
			resumed++
		}
	}
	assert.Greater(t, resumed, 2)
}
