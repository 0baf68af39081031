package root2h5_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

func TestFileAppearsWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "events.h5")
	start := func(n uint8, options ...root2h5.Option) *root2h5.Writer[tagged] {
		w, err := root2h5.Create[tagged](path, options...)
		require.NoError(t, err)
		require.NoError(t, w.Write(&tagged{hit: hit{ID: int16(n)}}))
		return w
	}
	holds := func(n int16) {
		files, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Len(t, files, 1)
		f, err := root2h5.Open(path)
		require.NoError(t, err)
		defer f.Close()
		require.NoError(t, f.Store.Check())
		requireEvents(t, []tagged{{hit: hit{ID: n}}}, f)
	}

	first := start(1)
	assert.NoFileExists(t, path)
	_, err := root2h5.Create[tagged](path)
	require.ErrorIs(t, err, fs.ErrExist)
	require.ErrorIs(t, err, root2h5.ErrInUse)
	require.NoError(t, first.Close())
	first.Discard()
	require.ErrorIs(t, first.Write(&tagged{}), fs.ErrClosed)
	_, err = root2h5.Create[tagged](path)
	require.EqualError(t, err, path+" exists; the option Overwrite replaces it")
	_, err = root2h5.Create[int](path, root2h5.Overwrite())
	require.Error(t, err)
	start(3, root2h5.Overwrite()).Discard()
	failed := start(4, root2h5.Overwrite())
	err = failed.Write(&tagged{N: 1})
	require.Error(t, err)
	require.Equal(t, err, failed.Close())
	holds(1)

	require.NoError(t, start(5, root2h5.Overwrite()).Close())
	holds(5)
}

var errFull = errors.New("full")

// failingSink fails the call after so many have succeeded. It has one thread.
type failingSink struct{ appends, stores, closes int }

func countDown(left *int) error {
	if *left--; *left == -1 {
		return errFull
	}
	return nil
}

func (s *failingSink) Append(*events.Batch) (func() error, error) {
	return func() error { return countDown(&s.stores) }, countDown(&s.appends)
}

func (s *failingSink) Close(int64) error { return countDown(&s.closes) }

func TestEveryFailureOfTheSinkIsReported(t *testing.T) {
	sinks := []failingSink{{-1, -1, 0}}
	for n := range 5 * 3 {
		sinks = append(sinks, failingSink{n, -1, 1}, failingSink{-1, n, 1})
	}
	for _, sink := range sinks {
		w, err := root2h5.NewWriter[collision](func(*schema.Tree) (events.Sink, error) { return &sink, nil }, root2h5.Limits(1, 1))
		require.NoError(t, err)
		for range 5 {
			_ = w.Write(&collision{})
		}
		require.ErrorIs(t, w.Close(), errFull)
		assert.NotZero(t, sink.closes, "a sink that has failed is not completed")
	}
}
