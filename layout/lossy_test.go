package layout_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

func TestZFPCompressesNoChunkTwice(t *testing.T) {
	tree := layouttest.Nano(1, 200)
	options := layout.Options{Compression: layout.DefaultCompression, ChunkBytes: 1024}
	loss := layout.Loss{Mode: "zfp:precision=", Value: 9}
	for _, p := range tree.Tree.Products {
		if kinds := loss.Kinds(p.Type); len(kinds) > 0 && kinds[0].IsFloat() {
			options.Lossy = append(options.Lossy, layout.LossyProduct{Tree: tree.Tree.Path, Name: p.Name, Loss: loss})
		}
	}
	inSteps := func(announced bool) []byte {
		var disk layouttest.Disk
		for start := int64(0); start < 200; start += 10 {
			options.WillContinue = func() bool { return announced && start < 190 }
			var w *layout.Writer
			if start == 0 {
				w = layout.NewWriter(&disk, options)
			} else {
				var err error
				w, err = layout.Reopen(&disk, disk.Size(), layout.Options{WillContinue: options.WillContinue})
				require.NoError(t, err)
			}
			require.NoError(t, layouttest.Write(w, layouttest.Slice(tree, start, start+10)))
		}
		return disk.Bytes()
	}
	whole := layouttest.File(t, options, tree)
	layouttest.RequireSame(t, whole, inSteps(true))

	// Without notice, the chunk that was ZFP's when it was partial ends up lossless, however often it grows.
	data := inSteps(false)
	file, err := hdf5io.Open(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	d, err := file.Root().Dataset(tree.Tree.Path[0] + "/" + options.Lossy[0].Name + "/flattened_data")
	require.NoError(t, err)
	_, mask, err := d.ReadChunk(nil, 0)
	require.NoError(t, err)
	assert.EqualValues(t, 1, mask)
}

func TestBoundForgivesOnlyWhatIsWithinIt(t *testing.T) {
	column := func(x float64) *events.Column {
		c := events.NewColumn(schema.Of(schema.Float64))
		for i := range 8 {
			c.Grow(1)[0] = byte(math.Float64bits(x) >> (8 * i))
		}
		return &c
	}
	for _, c := range []struct {
		loss             string
		want, got, worst float64
		forgiven         bool
	}{
		{"bits:2", 8, 9, 0.125, true}, {"bits:2", 8, 9.01, 0, false}, {"bits:2", 0, 1e-300, 0, false},
		{"zfp:accuracy=0.5", 0, -0.5, 0.5, true}, {"zfp:accuracy=0.5", 1e6, 1e6 + 1, 0, false},
		{"zfp:accuracy=0.5", math.NaN(), 0, 0, false}, {"zfp:accuracy=0.5", 0, math.NaN(), 0, false},
		{"zfp:accuracy=0.5", math.Inf(1), math.Inf(1), 0, true}, {"bits:2", math.Inf(1), 1, 0, false},
		{"zfp:rate=8", 1, 1.25, 0.25, true}, {"zfp:rate=8", 1, 1.3, 0, false}, {"zfp:reversible", 1, 1.1, 0, false},
	} {
		loss, err := layout.ParseLoss(c.loss)
		require.NoError(t, err)
		forgiven, worst := layout.Bound{Loss: loss, Worst: 0.25}.Forgive(column(c.want), column(c.got))
		assert.Equal(t, c.forgiven, forgiven.Equal(column(c.want)), "%v", c)
		assert.Equal(t, math.Float64bits(c.worst), math.Float64bits(worst), "%v", c)
	}
}
