package root2h5_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"example.org/root2h5"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/mpi"
	"example.org/root2h5/schema"
)

// numbered is an event whose products all follow from its number, so that products out of step show.
type numbered struct {
	N     int64
	Name  string
	MET   float32 `units:"GeV"`
	Muons []numberedMuon
}

type numberedMuon struct {
	Pt float64 `units:"GeV"`
}

type runRow struct{ Run int64 }

func numberedEvent(n int64) *numbered {
	event := &numbered{N: n, Name: fmt.Sprint(n), MET: float32(n)}
	for range n % 3 {
		event.Muons = append(event.Muons, numberedMuon{float64(n)})
	}
	return event
}

func upTo(end int64) (numbers []int64) {
	for n := range end {
		numbers = append(numbers, n)
	}
	return numbers
}

// twoTrees is a file that is being written.
type twoTrees struct {
	*root2h5.FileWriter
	events *root2h5.Writer[numbered]
	runs   *root2h5.Writer[runRow]
}

func createTwoTrees(path string, options ...root2h5.Option) (f twoTrees, err error) {
	f.FileWriter, err = root2h5.CreateFile(path, append(slices.Clip(options), root2h5.Limits(16<<10, 2))...)
	if err == nil {
		f.events, err = root2h5.AddTree[numbered](f.FileWriter, "Events")
	}
	if err == nil {
		f.runs, err = root2h5.AddTree[runRow](f.FileWriter, "Runs")
	}
	return f, err
}

// fill writes some events, and a run for every hundredth.
func (f twoTrees) fill(start, end int64) error {
	for n := start; n < end; n++ {
		if err := f.events.Write(numberedEvent(n)); err != nil {
			return err
		}
		if n%100 == 0 {
			if err := f.runs.Write(&runRow{n / 100}); err != nil {
				return err
			}
		}
	}
	return nil
}

func filled(t *testing.T, path string, start, end int64, options ...root2h5.Option) twoTrees {
	f, err := createTwoTrees(path, options...)
	require.NoError(t, err)
	t.Cleanup(f.Discard)
	require.NoError(t, f.fill(start, end))
	return f
}

// numbersIn checks a file and each of its events, and returns their numbers.
func numbersIn(t *testing.T, path string) (numbers []int64) {
	f, err := root2h5.Open(path)
	require.NoError(t, err)
	defer f.Close()
	require.NoError(t, f.Store.Check())
	for event, err := range root2h5.Events[numbered](t.Context(), f) {
		require.NoError(t, err)
		want := numberedEvent(event.N)
		require.True(t, want.Name == event.Name && want.MET == event.MET && slices.Equal(want.Muons, event.Muons), "%v", event)
		numbers = append(numbers, event.N)
	}
	require.EqualValues(t, (len(numbers)+99)/100, f.Store.Trees()[1].Schema().Entries, "runs")
	return numbers
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "events.h5") }

func partialOf(path string) string { return path + ".root2h5-partial" }

func TestTreesAreWrittenInAnyOrderAndAppendedTo(t *testing.T) {
	for _, l := range layouts {
		path := newPath(t)
		require.NoError(t, filled(t, path, 0, 500, root2h5.Append(), root2h5.Layout(l)).Close())
		before, err := os.ReadFile(path)
		require.NoError(t, err)
		filled(t, path, 500, 3000, root2h5.Append()).Discard()
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, before, after)

		require.NoError(t, filled(t, path, 500, 700, root2h5.Append()).Close())
		assert.Equal(t, upTo(700), numbersIn(t, path), l)
		assert.NoFileExists(t, partialOf(path))
	}
}

func TestEachGoroutineHasAHandle(t *testing.T) {
	const goroutines, each = 4, 1000
	for _, l := range layouts {
		path := newPath(t)
		f := filled(t, path, 0, 0, root2h5.Layout(l))
		var group errgroup.Group
		for i := range int64(goroutines) {
			group.Go(func() error {
				own := twoTrees{events: f.events.NewHandle(), runs: f.runs.NewHandle()}
				if err := own.fill(i*each, (i+1)*each); err != nil || i%2 == 0 {
					return err
				}
				defer own.events.Discard()
				return own.events.Close()
			})
		}
		group.Go(func() error { return f.Checkpoint(nil) })
		require.NoError(t, group.Wait())
		require.NoError(t, f.Close())
		require.ErrorIs(t, f.events.NewHandle().Write(&numbered{}), fs.ErrClosed)

		numbers := numbersIn(t, path)
		slices.SortStableFunc(numbers, func(a, b int64) int { return int(a/each - b/each) })
		assert.Equal(t, upTo(goroutines*each), numbers, "each handle keeps its order")
	}
}

func TestOneHandlesErrorEndsTheFile(t *testing.T) {
	path := newPath(t)
	f := filled(t, path, 0, 500)
	err := f.runs.NewHandle().Write(nil)
	require.EqualError(t, err, "a writer of Runs: entry 0: the event is nil")
	assert.Equal(t, err, f.events.Write(&numbered{}))
	assert.Equal(t, err, f.Close())
	assert.NoFileExists(t, path)
	assert.NoFileExists(t, partialOf(path))

	f = filled(t, path, 0, 0)
	_, err = root2h5.AddTree[runRow](f.FileWriter, "Runs")
	require.ErrorContains(t, err, "Writer.NewHandle gives another writer")
}

func TestOneWriterAtATime(t *testing.T) {
	path := newPath(t)
	for _, own := range []root2h5.Option{root2h5.Resume(), root2h5.Append(), root2h5.Overwrite()} {
		f := filled(t, path, 0, 100, own)
		for _, other := range []root2h5.Option{{}, root2h5.Resume(), root2h5.Append(), root2h5.Overwrite()} {
			_, err := root2h5.CreateFile(path, other)
			require.ErrorIs(t, err, root2h5.ErrInUse)
		}
		require.NoError(t, f.Close())
	}
	assert.Equal(t, upTo(100), numbersIn(t, path))
}

func TestAFileThatTakesThePathMeanwhileIsKept(t *testing.T) {
	path := newPath(t)
	f := filled(t, path, 0, 100)
	require.NoError(t, f.Checkpoint([]byte("100")))
	require.NoError(t, f.fill(100, 200))
	require.NoError(t, os.WriteFile(path, []byte("other"), 0o600))
	require.ErrorIs(t, f.Close(), fs.ErrExist)

	// The partial file is complete now, as after a kill just before the renaming.
	require.NoError(t, os.Remove(path))
	_, err := root2h5.CreateFile(path, root2h5.Resume())
	require.ErrorIs(t, err, fs.ErrExist)
	assert.Equal(t, upTo(200), numbersIn(t, path))
}

// interrupted writes 300 events from start on, takes a checkpoint, and fails after some more.
func interrupted(t *testing.T, path string, start int64, options ...root2h5.Option) {
	f := filled(t, path, start, start+300, options...)
	_, isResumed := f.Resumed()
	require.False(t, isResumed)
	require.NoError(t, f.Checkpoint([]byte("saved")))
	require.NoError(t, f.fill(start+300, start+2000))
	f.Discard()
}

func TestResume(t *testing.T) {
	for _, l := range layouts {
		path := newPath(t)
		interrupted(t, path, 0, root2h5.Layout(l))
		assert.NoFileExists(t, path)
		_, err := root2h5.CreateFile(path)
		require.ErrorContains(t, err, "the option Resume continues it")

		f := filled(t, path, 300, 400, root2h5.Resume())
		state, _ := f.Resumed()
		assert.Equal(t, "saved", string(state))
		require.NoError(t, f.Close())
		assert.Equal(t, upTo(400), numbersIn(t, path), l)
		_, err = root2h5.CreateFile(path, root2h5.Resume())
		require.ErrorIs(t, err, fs.ErrExist)
	}
}

func TestResumeAnAppend(t *testing.T) {
	path := newPath(t)
	both := []root2h5.Option{root2h5.Append(), root2h5.Resume()}
	f := filled(t, path, 0, 100)
	require.NoError(t, f.Checkpoint(nil))
	require.NoError(t, f.Close())
	require.ErrorContains(t, filled(t, path, 0, 0, root2h5.Append()).Checkpoint(nil), "only with the option Resume")

	// A kill before the first checkpoint leaves a plain copy, whose record says that it is complete.
	copied, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(partialOf(path), copied, 0o600))
	interrupted(t, path, 100, both...)
	assert.Equal(t, upTo(100), numbersIn(t, path))
	require.NoError(t, filled(t, path, 400, 500, both...).Close())
	assert.Equal(t, upTo(500), numbersIn(t, path))
}

func TestAFileThatHasChanged(t *testing.T) {
	both := []root2h5.Option{root2h5.Append(), root2h5.Resume()}
	replace := func(path string) {
		other := newPath(t)
		require.NoError(t, filled(t, other, 0, 200).Close())
		require.NoError(t, os.Rename(other, path))
	}
	path := newPath(t)
	require.NoError(t, filled(t, path, 0, 100).Close())
	for _, options := range [][]root2h5.Option{both[:1], both} {
		f := filled(t, path, 100, 200, options...)
		replace(path)
		require.ErrorContains(t, f.Close(), "was changed by another program")
	}

	interrupted(t, path, 200, both...)
	_, err := root2h5.CreateFile(path, root2h5.Resume(), root2h5.Overwrite())
	require.ErrorContains(t, err, "was begun with other options")
	replace(path)
	_, err = root2h5.CreateFile(path, both...)
	require.ErrorContains(t, err, "has changed since the append to it began")
	assert.FileExists(t, partialOf(path))
	assert.Equal(t, upTo(200), numbersIn(t, path))
}

func TestAppendRefusesWhatDoesNotFit(t *testing.T) {
	path := newPath(t)
	require.NoError(t, filled(t, path, 0, 100).Close())
	_, err := root2h5.Create[runRow](path, root2h5.Append())
	require.ErrorContains(t, err, `its product 0 is "N", not "Run"`)
	_, err = root2h5.Create[numbered](path, root2h5.Append(), root2h5.ProductAttributes("MET", schema.Attributes{"units": "MeV"}))
	require.ErrorContains(t, err, `Events/MET cannot be continued: its attribute "units" is "MeV", and was "GeV" before`)

	oracle.Python(t, "import h5py, sys\nwith h5py.File(sys.argv[1], 'r+') as f: f['Events/N'].resize((50,))", path)
	_, err = root2h5.CreateFile(path, root2h5.Append())
	require.ErrorIs(t, err, layout.ErrAltered)
}

func TestAttributesReachOtherReaders(t *testing.T) {
	path := newPath(t)
	f, err := root2h5.CreateFile(path)
	require.NoError(t, err)
	require.NoError(t, f.SetAttributes(schema.Attributes{"generator": "toy"}))
	w, err := root2h5.AddTree[numbered](f, "Events",
		root2h5.Attributes(schema.Attributes{"xsec": 1.5}), root2h5.ProductAttributes("MET", schema.Attributes{"version": 2}))
	require.NoError(t, err)
	require.NoError(t, w.Write(numberedEvent(1)))
	require.NoError(t, f.Checkpoint(nil))
	require.NoError(t, f.SetAttributes(schema.Attributes{"total": 1}))
	require.NoError(t, f.Close())

	read, err := root2h5.Open(path)
	require.NoError(t, err)
	defer read.Close()
	assert.Equal(t, schema.Attributes{"generator": "toy", "total": int64(1)}, read.Attributes())
	assert.Equal(t, schema.Attributes{"units Pt": "GeV"}, read.Schema().Products[3].Attributes)
	_, err = root2h5.Create[numbered](newPath(t), root2h5.ProductAttributes("Met", nil))
	require.ErrorContains(t, err, `no product "Met"`)

	oracle.Python(t, `
import h5py, sys
f = h5py.File(sys.argv[1])
text = lambda value: value.decode() if isinstance(value, bytes) else value
assert (text(f.attrs["generator"]), f.attrs["total"], f["Events"].attrs["xsec"]) == ("toy", 1, 1.5)
assert (text(f["Events/MET"].attrs["units"]), f["Events/MET"].attrs["version"]) == ("GeV", 2)
assert text(f["Events/Muons"].attrs["units Pt"]) == "GeV"
`, path)
}

func TestRanksMakeTheSameCalls(t *testing.T) {
	// Each rank writes 100 events in each step, and takes a checkpoint after it. Rank 1 fails in the given step.
	run := func(path string, ranks, steps, failing int, options ...root2h5.Option) error {
		return mpi.Run(t.Context(), ranks, func(comm mpi.Comm) error {
			f, err := createTwoTrees(path, append(slices.Clone(options), root2h5.Ranks(comm), root2h5.Resume())...)
			if err != nil {
				return err
			}
			defer f.Discard()
			step := 0
			if state, ok := f.Resumed(); ok {
				assert.EqualValues(t, comm.Rank(), state[1])
				step = int(state[0])
			}
			for ; step < steps; step++ {
				first := int64(step*ranks+comm.Rank()) * 100
				if err := f.fill(first, first+100); err != nil {
					return err
				}
				if step == failing && comm.Rank() == 1 {
					return nil // the deferred Discard has to end the others
				}
				if err := f.Checkpoint([]byte{byte(step + 1), byte(comm.Rank())}); err != nil {
					return err
				}
			}
			return f.Close()
		})
	}
	for _, l := range layouts {
		path := newPath(t)
		require.ErrorContains(t, run(path, 3, 3, 2, root2h5.Layout(l)), "the file was discarded")
		require.ErrorContains(t, run(path, 2, 3, -1), "was begun by 3 ranks")
		require.NoError(t, run(path, 3, 3, -1))
		assert.Equal(t, upTo(900), numbersIn(t, path), l)
		require.ErrorIs(t, run(path, 3, 3, -1), fs.ErrExist)

		require.NoError(t, run(path, 2, 1, -1, root2h5.Append()))
		require.NoError(t, mpi.Run(t.Context(), 2, func(comm mpi.Comm) error {
			f, err := createTwoTrees(path, root2h5.Ranks(comm), root2h5.Append())
			if err != nil {
				return err
			}
			first := int64(comm.Rank()) * 100
			return cmp.Or(f.fill(first, first+100), f.Close())
		}))
		assert.Equal(t, slices.Concat(upTo(900), upTo(200), upTo(200)), numbersIn(t, path), l)
	}
}

// BenchmarkHandles writes events that take some microseconds to make, from one goroutine and from two.
func BenchmarkHandles(b *testing.B) {
	makeEvent := func(event *numbered, n int) {
		x := float64(n)
		for range 400 {
			x = math.Sqrt(x*x + 1)
		}
		event.N = int64(n)
		event.MET = float32(x)
		event.Muons = append(event.Muons[:0], numberedMuon{x}, numberedMuon{-x})
	}
	for _, goroutines := range []int{1, 2} {
		b.Run(fmt.Sprint("goroutines=", goroutines), func(b *testing.B) {
			b.ReportAllocs()
			w, err := root2h5.Create[numbered](filepath.Join(b.TempDir(), "events.h5"))
			require.NoError(b, err)
			var group errgroup.Group
			for first := range goroutines {
				group.Go(func() error {
					own := w.NewHandle()
					var event numbered
					for n := first; n < b.N; n += goroutines {
						makeEvent(&event, n)
						if err := own.Write(&event); err != nil {
							return err
						}
					}
					return nil
				})
			}
			require.NoError(b, group.Wait())
			require.NoError(b, w.Close())
		})
	}
}
