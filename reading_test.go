package root2h5_test

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
	"example.org/root2h5/layout"
)

type jet struct {
	Pt     float32
	Tracks []int32
}

type collision struct {
	Number  int64
	Weights []float64
	Jets    []jet
}

func collisions(n int) []collision {
	all := make([]collision, n)
	for i := range all {
		all[i].Number = int64(i)
		for k := range i % 3 {
			all[i].Weights = append(all[i].Weights, float64(i*k))
			all[i].Jets = append(all[i].Jets, jet{float32(i), []int32{int32(k), int32(i)}[:k+1]})
		}
	}
	return all
}

func TestManyBatches(t *testing.T) {
	want := collisions(20_000)
	for _, l := range layouts {
		f := stored(t, want, root2h5.Layout(l), root2h5.Limits(64<<10, 3))
		requireEvents(t, want, f, root2h5.Limits(64<<10, 3))
		// One product alone is shared out among several readers.
		each(t, f, len(want), func(entry int, event *struct{ Number int64 }) {
			require.EqualValues(t, entry, event.Number)
		}, root2h5.Limits(1<<20, 4))
	}
}

func TestEntries(t *testing.T) {
	f := stored(t, collisions(5))
	for entries, want := range map[[2]int64][]int64{{1, 3}: {1, 2}, {3, 99}: {3, 4}, {2, 2}: nil, {7, 9}: nil} {
		var got []int64
		for event, err := range root2h5.Events[collision](t.Context(), f, root2h5.Entries(entries[0], entries[1])) {
			require.NoError(t, err)
			got = append(got, event.Number)
		}
		assert.Equal(t, want, got)
	}
	_, err := loop[collision](t.Context(), f, root2h5.Entries(3, 1))
	require.ErrorContains(t, err, "3 to 1 is not a range")
	_, err = loop[collision](t.Context(), f, root2h5.Overwrite())
	require.ErrorContains(t, err, "the option Overwrite does not apply to Events")

	r, err := root2h5.NewReader[collision](t.Context(), f)
	require.NoError(t, err)
	for _, entry := range []int64{-1, 5} {
		_, err = r.At(t.Context(), entry)
		require.ErrorContains(t, err, "there is no entry")
	}
	r.Close()
	_, err = r.At(t.Context(), 0)
	require.ErrorIs(t, err, fs.ErrClosed)
}

func TestColumn(t *testing.T) {
	for _, l := range layouts {
		f := stored(t, collisions(5), root2h5.Layout(l))
		tracks, offsets, err := root2h5.Column[int64](t.Context(), f, "Jets/Tracks", root2h5.Entries(1, 5), root2h5.Limits(1, 0))
		require.NoError(t, err)
		assert.Equal(t, []int64{0, 0, 1, 2, 0}, tracks)
		assert.Equal(t, [][]int64{{0, 1, 3, 3, 4}, {0, 1, 2, 4, 5}}, offsets)

		jets, _, err := root2h5.Column[jet](t.Context(), f, "Jets")
		require.NoError(t, err)
		assert.Equal(t, []jet{{1, []int32{0}}, {2, []int32{0}}, {2, []int32{1, 2}}, {4, []int32{0}}}, jets)

		_, _, err = root2h5.Column[float32](t.Context(), f, "Weights")
		require.ErrorContains(t, err, "Go's float32 cannot hold the stored float64")
		_, _, err = root2h5.Column[float32](t.Context(), f, "Jets/pt")
		require.ErrorContains(t, err, `product "Jets": it has no member "pt"; did you mean Pt?`)
	}
	odd, offsets, err := root2h5.Column[bool](t.Context(), stored(t, []tagged{{Odd: true}}), "a/b[0]")
	require.NoError(t, err)
	assert.Equal(t, []bool{true}, odd)
	assert.Empty(t, offsets)
}

func TestWhatIsKeptStaysValid(t *testing.T) {
	type event struct {
		Text string
		Map  map[int][]int
		To   *[]int
		Lent []int
	}
	want := make([]event, 1000)
	for i := range want {
		want[i] = event{string(rune('A' + i)), map[int][]int{i: {i}}, &[]int{i}, []int{i}}
	}
	var got []event
	for e, err := range root2h5.Events[event](t.Context(), stored(t, want), root2h5.Limits(4000, 0)) {
		require.NoError(t, err)
		kept := *e
		kept.Lent = []int{e.Lent[0]}
		e.Lent[0] = -1
		e.Lent = append(e.Lent, -1) // which must not reach the next event's
		got = append(got, kept)
	}
	assert.Equal(t, want, got)
}

type countingReader struct {
	*bytes.Reader
	bytes atomic.Int64
}

func (r *countingReader) ReadAt(p []byte, at int64) (int, error) {
	r.bytes.Add(int64(len(p)))
	return r.Reader.ReadAt(p, at)
}

func TestOnlyWhatIsNeededIsRead(t *testing.T) {
	type small struct{ Small int8 }
	type both struct {
		small
		Large [99]int8
	}
	image, err := writeImage(make([]struct{ A, B both }, 20_000), root2h5.Compression("none"))
	require.NoError(t, err)
	r := &countingReader{Reader: bytes.NewReader(image)}
	f, err := layout.Open(r, r.Size(), layout.ReadOptions{})
	require.NoError(t, err)
	each(t, f.Trees()[0], 20_000, func(int, *struct{ A small }) {})
	assert.Less(t, r.bytes.Load(), r.Size()/20)
}

func TestCancelAndBreakLeaveNoGoroutines(t *testing.T) {
	f, before := stored(t, collisions(10_000)), runtime.NumGoroutine()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range root2h5.Events[collision](ctx, f, root2h5.Limits(4000, 4)) {
		errs = append(errs, err)
		cancel()
	}
	assert.Equal(t, []error{nil, context.Canceled}, errs)
	_, _, err := root2h5.Column[int64](ctx, f, "Number")
	require.ErrorIs(t, err, context.Canceled)
	for _, err := range root2h5.Events[collision](t.Context(), f, root2h5.Limits(4000, 4)) {
		require.NoError(t, err)
		break
	}
	for runtime.NumGoroutine() > before { // they have returned, and may not yet have exited
		runtime.Gosched()
	}
}

func TestCloseDuringReads(t *testing.T) {
	image, err := writeImage(collisions(50_000))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "events.h5")
	require.NoError(t, os.WriteFile(path, image, 0o600))
	f, err := root2h5.Open(path)
	require.NoError(t, err)

	var started, readers sync.WaitGroup
	for range 4 {
		started.Add(1)
		start := sync.OnceFunc(started.Done)
		readers.Go(func() {
			defer start()
			for {
				next := int64(0)
				for event, err := range root2h5.Events[collision](t.Context(), f, root2h5.Limits(64<<10, 0)) {
					if err != nil {
						assert.ErrorIs(t, err, fs.ErrClosed)
						return
					}
					assert.Equal(t, next, event.Number)
					next++
					start()
				}
			}
		})
	}
	started.Wait()
	require.NoError(t, f.Close())
	readers.Wait()
	require.NoError(t, f.Close())
}

func TestOpenErrors(t *testing.T) {
	_, err := root2h5.Open("absent.h5")
	require.ErrorIs(t, err, fs.ErrNotExist)
	_, err = root2h5.Open("testdata")
	require.ErrorContains(t, err, "not a file")
	_, err = root2h5.Open("testdata/nano.root")
	require.ErrorContains(t, err, "testdata/nano.root: ")

	image, err := writeImage([]one[string]{{"a needle"}}, root2h5.Tree("dir/Runs"), root2h5.Layout(layout.Products))
	require.NoError(t, err)
	_, err = root2h5.OpenImage(image, root2h5.Tree("Runs"))
	require.EqualError(t, err, `image: it has no tree "Runs"; the option Tree chooses among ["dir/Runs"]`)
	f, err := root2h5.OpenImage(bytes.Replace(image, []byte("needle"), []byte("noodle"), 1))
	require.NoError(t, err)
	_, err = loop[one[string]](t.Context(), f)
	require.ErrorIs(t, err, layout.ErrChecksum)
}
