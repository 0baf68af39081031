package arrowio_test

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/connector/arrowio"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/fuzzing"
	"example.org/root2h5/schema"
)

// foreign returns a file that testdata/foreign.py has written.
func foreign(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return data
}

func TestForeignTypes(t *testing.T) {
	blob := schema.ListOf(schema.Of(schema.Uint8))
	long := schema.Of(schema.Int64)
	jet := schema.RecordOf("", field("pt", schema.Of(schema.Float64)), field("tag", schema.OptionalOf(text)))
	want := eventstest.NewSource("Events", 2)
	want.Add("null", schema.RecordOf(""), values{}, values{})
	want.Add("half", schema.Of(schema.Float32), -1.5, 0x1p-24)
	want.Add("flag", schema.Of(schema.Bool), true, false)
	want.Add("maybe", schema.OptionalOf(long), values{}, values{7})
	want.Add("jets", schema.ListOf(schema.OptionalOf(jet)), values{values{values{1.5, values{}}}, values{}}, values{values{values{2.5, values{"b"}}}})
	want.Add("view", text, "a", "longer than a view holds inline")
	want.Add("blob", blob, values{255, 0}, values{})
	want.Add("blob view", blob, values{}, values{1})
	want.Add("hash", schema.Of(schema.Uint8, 2), []byte("ab"), []byte("cd"))
	want.Add("lists", schema.ListOf(schema.Of(schema.Int16)), values{2, 3}, values{1, 2})
	want.Add("pairs", schema.ListOf(text), values{"a", "b"}, values{"c", "d"})
	want.Add("vector", schema.Of(schema.Float32, 2), values{1, 2}, values{3, 4})
	want.Add("map", schema.ListOf(schema.RecordOf("", field("first", text), field("second", integer))), values{values{"a", 1}}, values{})
	want.Add("name", schema.OptionalOf(text), values{}, values{"mu"})
	want.Add("viewed name", text, "longer than a view holds inline", "longer than a view holds inline")
	want.Add("when", long, 1_000_000, -2_000_000).Attributes = schema.Attributes{"units": schema.TimeUnits}
	want.Add("day", long, int64(86400e9), 0).Attributes = schema.Attributes{"units": schema.TimeUnits}
	want.Add("took", long, 5, 6).Attributes = schema.Attributes{"units": "nanoseconds"}
	want.Add("uuid", schema.Of(schema.Uint8, 16), make([]byte, 16), make([]byte, 16))
	requireReadsAs(t, want, foreign(t, "types.arrows"))
	requireReadsAs(t, want, foreign(t, "types.arrow"))
}

func TestDictionariesGrowAndChange(t *testing.T) {
	want := eventstest.NewSource("Events", 4)
	want.Add("name", text, "e", "mu", "e", "tau")
	requireReadsAs(t, want, foreign(t, "deltas.arrows"))
}

func TestForeignMetadata(t *testing.T) {
	floats := schema.ListOf(schema.Of(schema.Float32))
	want := eventstest.NewSource("Jets", 1)
	want.Tree.Path = []string{"skim", "Jets"}
	pt := want.Add("Jet_pt", floats, values{1})
	pt.Title = "in GeV"
	pt.Class = "vector<float>"
	pt.Counter = "nJet"
	want.Add("Jet_eta", floats, values{2}).Counter = "nJet"
	want.Add("renamed", schema.Of(schema.Float64), 3).Title = "cast"
	requireReadsAs(t, want, foreign(t, "notes.arrows"))
}

func TestLateNullNeedsItsPath(t *testing.T) {
	data := foreign(t, "late_null.arrows")
	_, err := readInto(t.Context(), data, arrowio.ReadOptions{})
	require.ErrorContains(t, err, `column "jets": rows 1 to 1: "jets/item/btag" has a null`)
	_, err = readInto(t.Context(), data, arrowio.ReadOptions{Optional: []string{"jets/btag"}})
	require.ErrorContains(t, err, `no field "jets/btag"`)
	got, err := readInto(t.Context(), data, arrowio.ReadOptions{Optional: []string{"jets/item/btag"}})
	require.NoError(t, err)
	assert.Equal(t, []int64{1, 1}, got.columns[0].Items().Children[0].Ends)
}

func TestRefusals(t *testing.T) {
	for name, why := range map[string]string{
		"decimal.arrows":       `column "price": Arrow's type decimal(2, 1) cannot be stored`,
		"union.arrows":         `"either": a union cannot be stored`,
		"far.arrows":           "does not fit in 64 bits",
		"bomb.arrows":          "needs more than 4096 bytes",
		"false_counter.arrows": `"Jet_pt" and "Jet_eta" have the counter "nJet"`,
		"foreign.py":           "not an Arrow IPC stream",
	} {
		_, err := readInto(t.Context(), foreign(t, name), arrowio.ReadOptions{MaxBatchBytes: 4096})
		require.ErrorContains(t, err, why)
	}
	_, err := readInto(t.Context(), bytes.Repeat(foreign(t, "notes.arrows"), 2), arrowio.ReadOptions{})
	require.ErrorContains(t, err, "more bytes follow")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = readInto(cancelled, foreign(t, "notes.arrows"), arrowio.ReadOptions{})
	require.ErrorIs(t, err, context.Canceled)
}

func TestEveryPrefixIsCutShort(t *testing.T) {
	for _, whole := range [][]byte{stream(t, counting(3), rowsAtATime(1)), foreign(t, "deltas.arrows"), foreign(t, "types.arrow")} {
		for size := len(whole) - 1; size >= 0; size -= 1 + len(whole)/2000*20 {
			_, err := readInto(t.Context(), whole[:size], arrowio.ReadOptions{})
			require.ErrorIs(t, err, io.ErrUnexpectedEOF, "%d of %d bytes", size, len(whole))
		}
	}
}

func TestBatchesAreJoinedAndDivided(t *testing.T) {
	source := counting(2000)
	for _, rows := range []int64{1, 2000} {
		got, err := readInto(t.Context(), stream(t, source, rowsAtATime(rows)), arrowio.ReadOptions{Batch: batch.Options{Memory: 8000, Threads: 1}})
		require.NoError(t, err)
		assert.InDelta(t, 6, got.batches, 2)
		eventstest.RequireEqual(t, source.Columns, got.columns)
	}
}

func seeds(t testing.TB) [][]byte {
	return [][]byte{stream(t, awkward(), rowsAtATime(2)), foreign(t, "types.arrows"), foreign(t, "types.arrow"), foreign(t, "deltas.arrows")}
}

// readEdited must neither panic nor allocate much.
func readEdited(t *testing.T, data, edits []byte) {
	data = slices.Clone(data)
	fuzzing.Edit(data, edits)
	_, err := readInto(t.Context(), data, arrowio.ReadOptions{MaxBatchBytes: 1 << 20})
	require.NotErrorIs(t, err, io.EOF, "an error must not look like the end")
}

func TestDamageIsAnError(t *testing.T) {
	const rounds = 500
	random := rand.NewChaCha8([32]byte{})
	for _, data := range seeds(t) {
		t.Run("", func(t *testing.T) {
			fuzzing.LimitAllocation(t, rounds<<20)
			edits := make([]byte, 8)
			for range rounds {
				_, _ = random.Read(edits)
				readEdited(t, data, edits)
			}
		})
	}
}

func FuzzReader(f *testing.F) {
	all := seeds(f)
	f.Add(uint8(0), []byte{9, 0, 2, 1})
	f.Fuzz(func(t *testing.T, seed uint8, edits []byte) {
		fuzzing.LimitAllocation(t, 256<<20)
		readEdited(t, all[int(seed)%len(all)], edits)
	})
}
