package shape_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	_ "example.org/root2h5/internal/testing/seeded"
	"example.org/root2h5/schema"
)

// stored is a source whose product p has baskets of size+p entries. It notes which are read, and can be made to fail.
type stored struct {
	*eventstest.Source
	size    int64
	touched sync.Map // has [2]int64{product, basket} as keys
	fail    func(products []int) error
}

func (s *stored) Streams(product int) []events.Stream {
	var stream events.Stream
	for end, entries := int64(0), s.Tree.Products[product].Entries; end < entries; {
		end = min(entries, end+s.size+int64(product))
		stream = append(stream, events.Segment{End: end, Bytes: 100 * int64(1+product)})
	}
	return []events.Stream{stream}
}

func (s *stored) NewReader(products []int) events.Reader {
	return storedReader{s.Source.NewReader(products), s}
}

func (s *stored) baskets() (all [][2]int64) {
	for key := range s.touched.Range {
		all = append(all, key.([2]int64))
	}
	return all
}

type storedReader struct {
	events.Reader
	*stored
}

func (r storedReader) Read(b *events.Batch) error {
	for _, p := range b.Products {
		for entry := b.Start; entry < b.End; entry++ {
			r.touched.Store([2]int64{int64(p), entry / (r.size + int64(p))}, nil)
		}
	}
	if r.fail != nil {
		if err := r.fail(b.Products); err != nil {
			return err
		}
	}
	return r.Reader.Read(b)
}

// memory is a sink.
type memory []events.Column

func (m memory) Append(b *events.Batch) (func() error, error) {
	for i, p := range b.Products {
		m[p].AppendRows(&b.Columns[i], 0, int(b.Len()))
	}
	return func() error { return nil }, nil
}

func (memory) Close(int64) error { return nil }

func copied(t *rapid.T, source events.Source) []events.Column {
	require.NoError(t, source.Schema().Validate())
	var m memory
	for _, p := range source.Schema().Products {
		m = append(m, events.NewColumn(p.Type))
	}
	options := batch.Options{Threads: 2, Events: rapid.SampledFrom([]int64{0, 1, 7, 1500}).Draw(t, "batch")}
	require.NoError(t, batch.Copy(t.Context(), m, source, options))
	return m
}

type tester interface {
	require.TestingT
	Context() context.Context
}

// maskOf evaluates a cut that keeps the given entries.
func maskOf(t tester, keep []bool, entries events.Range) *shape.Mask {
	s := eventstest.NewSource("t", int64(len(keep)))
	s.Add("keep", schema.Of(schema.Bool))
	s.Tree.Products[0].Entries = s.Tree.Entries
	s.Columns[0].Data, _ = binary.Append(nil, binary.LittleEndian, keep)
	condition, err := expr.NewCondition("keep", s.Tree)
	require.NoError(t, err)
	mask, err := shape.Evaluate(t.Context(), s, condition, entries, batch.Options{Events: 3001})
	require.NoError(t, err)
	return mask
}

// drawKeep draws runs of kept and dropped entries, and returns the kept ones too.
func drawKeep(t *rapid.T, entries int64) (keep []bool, kept []int64) {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	longest := rapid.SampledFrom([]int{1, 2, 10, 9000})
	lengths := map[bool]int{true: longest.Draw(t, "runs"), false: longest.Draw(t, "gaps")}
	for on := r.IntN(2) == 0; int64(len(keep)) < entries; on = !on {
		for range min(1+r.IntN(lengths[on]), int(entries)-len(keep)) {
			if on {
				kept = append(kept, int64(len(keep)))
			}
			keep = append(keep, on)
		}
	}
	return keep, kept
}

func TestFilterKeepsTheRowsThatPassAndReadsNoOtherBasket(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := eventstest.Tree(t)
		if rapid.IntRange(0, 9).Draw(t, "long") == 9 {
			whole = jets(t, 10000)
		}
		source := &stored{Source: whole, size: rapid.Int64Range(1, 9).Draw(t, "basket")}
		keep, kept := drawKeep(t, whole.Tree.Entries)
		mask := maskOf(t, keep, events.All)
		filtered, err := shape.WithSourceEntry(shape.Filter(source, mask), mask, "entry")
		require.NoError(t, err)

		want, needed := make([]events.Column, len(whole.Columns)), map[[2]int64]bool{}
		for i, p := range whole.Tree.Products {
			want[i] = events.NewColumn(p.Type)
			var ends []int64
			for rank, entry := range kept {
				if entry >= p.Entries {
					break
				}
				want[i].AppendRows(&whole.Columns[i], int(entry), int(entry)+1)
				if basket := [2]int64{int64(i), entry / (source.size + int64(i))}; !needed[basket] {
					needed[basket], ends = true, append(ends, 0)
				}
				ends[len(ends)-1] = int64(rank) + 1
			}
			require.True(t, slices.EqualFunc(ends, filtered.Streams(i)[0], func(end int64, s events.Segment) bool { return end == s.End }))
		}
		entries := events.NewColumn(schema.Of(schema.Int64))
		entries.Data, _ = binary.Append(nil, binary.LittleEndian, kept)
		eventstest.RequireEqual(t, append(want, entries), copied(t, filtered))
		require.Len(t, source.baskets(), len(needed))
		require.EqualValues(t, len(kept), filtered.Schema().Entries)
	})
}

func encoded(t tester, mask *shape.Mask) []byte {
	data, err := mask.MarshalBinary()
	require.NoError(t, err)
	return data
}

func TestMasksSurviveEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keep, kept := drawKeep(t, 10000)
		first := rapid.Int64Range(0, 10100).Draw(t, "first")
		end := rapid.Int64Range(first, 10100).Draw(t, "end")
		var mask shape.Mask
		require.NoError(t, mask.UnmarshalBinary(encoded(t, maskOf(t, keep, events.Range{Start: first, End: end}))))

		kept = slices.DeleteFunc(kept, func(entry int64) bool { return entry < first || entry >= end })
		require.EqualValues(t, len(kept), mask.Kept())
		for rank, entry := range kept {
			if n := int64(rank); mask.Select(n) != entry || mask.Rank(entry) != n || mask.Rank(entry+1) != n+1 {
				t.Fatalf("entry %d does not have rank %d", entry, rank)
			}
		}
	})
}

func FuzzUnmarshalMask(f *testing.F) {
	f.Add(encoded(f, maskOf(f, slices.Repeat([]bool{true, false, true}, 40), events.Range{Start: 3, End: 70})))
	f.Fuzz(func(t *testing.T, data []byte) {
		var mask shape.Mask
		if mask.UnmarshalBinary(data) != nil {
			return
		}
		for rank := range mask.Kept() {
			require.Equal(t, rank, mask.Rank(mask.Select(rank)))
		}
		require.Equal(t, data, encoded(t, &mask))
	})
}

func TestEvaluateReadsOnlyWhatTheCutUses(t *testing.T) {
	source := &stored{Source: eventstest.NewSource("t", 4), size: 1}
	source.Add("a", schema.Of(schema.Int8), 1, 2, 3, 4)
	source.Add("b", schema.Of(schema.Int8), 0, 1, 1, 0)
	evaluate := func(text string) (*shape.Mask, error) {
		condition, err := expr.NewCondition(text, source.Tree)
		require.NoError(t, err)
		return shape.Evaluate(t.Context(), source, condition, events.Range{Start: 2, End: 4}, batch.Options{})
	}
	for text, want := range map[string]int64{"b > 0": 1, "true": 2} {
		mask, err := evaluate(text)
		require.NoError(t, err)
		assert.Equal(t, want, mask.Kept())
	}
	assert.Equal(t, [][2]int64{{1, 1}}, source.baskets())

	_, err := evaluate("a % b == 0")
	assert.ErrorContains(t, err, "entry 3: ")
}

func TestErrorsPassThrough(t *testing.T) {
	source := &stored{Source: eventstest.NewSource("t", 3), size: 1}
	source.Add("x", schema.ListOf(schema.Of(schema.Int8)), []int{1}, []int{}, []int{2})
	padding, err := shape.NewPadding(shape.Filter(source, maskOf(t, []bool{true, false, true}, events.All)), []shape.Pad{{Length: 2}})
	require.NoError(t, err)
	tally, err := padding.Survey(t.Context(), events.All, batch.Options{})
	require.NoError(t, err)
	padded, _ := padding.Apply(tally)
	labelled, err := shape.WithConstant(padded, "label=1")
	require.NoError(t, err)
	condition, err := expr.NewCondition("len(x) > 0", source.Tree)
	require.NoError(t, err)

	source.fail = func([]int) error { return fmt.Errorf("x: %w", events.ErrStaleSchema) }
	_, err = eventstest.Load(labelled, 5)
	require.ErrorIs(t, err, events.ErrStaleSchema)
	_, err = padding.Survey(t.Context(), events.All, batch.Options{})
	require.ErrorIs(t, err, events.ErrStaleSchema)
	_, err = shape.Evaluate(t.Context(), source, condition, events.All, batch.Options{})
	require.ErrorIs(t, err, events.ErrStaleSchema)
}
