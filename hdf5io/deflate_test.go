package hdf5io

import (
	"bytes"
	"compress/zlib"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// physicsColumns returns columns like those of an event file, each of several chunks and a part of one.
func physicsColumns() map[string]Array {
	const n = 150_000
	r := rand.New(rand.NewPCG(1, 2))
	poisson := func(mean float64) (count int32) {
		for t := r.ExpFloat64(); t < mean; t += r.ExpFloat64() {
			count++
		}
		return count
	}
	pt := func(int) float32 { return float32(20 + 30*r.ExpFloat64()) }
	offsets := func(mean float64) []int64 {
		total := int64(0)
		return sequence(n, func(int) int64 { total += int64(poisson(mean)); return total })
	}
	masses := []float32{0.1396, 0.1396, 0.1396, 0, 0, 0.4937, 0.1057}
	names := []string{"HLT_IsoMu24", "slimmedJets", "PAT", "generalTracks", "offlinePrimaryVertices", "ak4PFJetsCHS"}
	columns := map[string]Array{}
	for name, values := range map[string]any{
		"floats":         sequence(n, pt),
		"rounded floats": sequence(n, func(i int) float32 { return math.Float32frombits(math.Float32bits(pt(i)) &^ 0x1fff) }),
		"widened floats": sequence(n, func(i int) float64 { return float64(pt(i)) }),
		"few floats":     sequence(n, func(int) float32 { return masses[r.IntN(len(masses))] }),
		"small ints":     sequence(n, func(int) int32 { return poisson(3) }),
		"charges":        sequence(n, func(int) int32 { return 2*r.Int32N(2) - 1 }),
		"rare bools":     sequence(n, func(int) bool { return r.IntN(200) == 0 }),
		"scarce bools":   sequence(n, func(int) bool { return r.IntN(16) == 0 }),
		"strings":        []byte(strings.Join(sequence(n/4, func(int) string { return names[r.IntN(len(names))] }), "")),
		"long repeats":   bytes.Repeat(sequence(3001, func(int) byte { return byte(r.Uint32()) }), 50),
		"offsets 0.1":    offsets(0.1),
		"offsets 0.5":    offsets(0.5),
		"offsets 2":      offsets(2),
		"offsets 5":      offsets(5),
		"offsets 40":     offsets(40),
	} {
		columns[name] = must(numbersToArray(values))
	}
	return columns
}

const testChunkSize = 64 << 10

func columnSpec(a Array) DatasetSpec {
	return DatasetSpec{Type: a.Type, ChunkRows: int64(testChunkSize / a.Type.Size()), Filters: Filters{Shuffle: true, Compression: Compression{Deflate, 1}}}
}

func TestNoLargerThanH5py(t *testing.T) {
	t.Parallel()
	path := build(t, func(root *GroupWriter) {
		for name, a := range physicsColumns() {
			require.NoError(t, must(root.CreateDataset(name, columnSpec(a))).Append(a.Data))
		}
	}).save(t)
	requireSameAsH5py(t, path)
	// zlib finds matches of three bytes, which the low bytes of some offsets have. Our coders need four.
	h5py(t, path, `
for name, d in list(f.items()):
    peer = f.create_dataset("peer " + name, data=d[:], chunks=d.chunks, shuffle=True, compression=1)
    f.flush()
    ours, theirs = d.id.get_storage_size(), peer.id.get_storage_size()
    assert ours <= theirs * (1.1 if name in ("offsets 2", "offsets 5") else 1), (name, ours, theirs)`)
}

func TestHigherLevelsAreSmaller(t *testing.T) {
	text := physicsColumns()["strings"].Data
	require.Less(t, len(deflate(text, 9, 1)), len(deflate(text, 1, 1))*9/10)
}

func TestAnyPlanesInflate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		planes, size := rapid.IntRange(1, 8).Draw(t, "planes"), 1+r.IntN(1<<r.IntN(18))
		var data, plane []byte
		for range planes {
			if plane == nil || r.IntN(4) > 0 {
				values, varied, tail := 1<<r.IntN(9), r.IntN(2*size), byte(r.IntN(2))
				plane = sequence(size, func(i int) byte {
					if i >= varied {
						return tail
					}
					return byte(r.IntN(values))
				})
			}
			data = append(data, plane...)
		}
		inflated, err := io.ReadAll(must(zlib.NewReader(bytes.NewReader(deflate(data, 1, planes)))))
		require.NoError(t, err)
		require.True(t, bytes.Equal(data, inflated))
	})
}

func TestEqualPlanesAreCodedOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	noise := sequence(longestReach, func(int) byte { return byte(r.Uint32()) })
	sizes := []int{longestMatch, 2 * longestMatch, longestReach}
	for edge := 384; edge < longestReach; edge *= 2 { // where the distance gets another code
		sizes = append(sizes, edge, edge+1, edge/3*4-1, edge/3*4)
	}
	for _, size := range sizes {
		data := bytes.Repeat(noise[:size], 4)
		coded := deflate(data, 1, 4)
		require.Less(t, len(coded), size+size/16+3*(longestMatch+16))
		require.True(t, bytes.Equal(data, must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(coded)))))), size)
	}
}

func discardingDataset(spec DatasetSpec) *DatasetWriter {
	return must(NewWriter(writerFunc(func(b []byte) int { return len(b) })).Root().CreateDataset("d", spec))
}

func BenchmarkWrite(b *testing.B) {
	for name, a := range physicsColumns() {
		b.Run(name, func(b *testing.B) {
			d := discardingDataset(columnSpec(a))
			b.SetBytes(int64(len(a.Data)))
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, d.WriteAt(d.Extend(a.Shape[0]), a.Data))
			}
		})
	}
}
