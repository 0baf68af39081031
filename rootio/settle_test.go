package rootio_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/rootio"
)

// discard is a sink that stores nothing.
type discard struct{}

func (discard) Append(*events.Batch) (func() error, error) { return func() error { return nil }, nil }
func (discard) Close(int64) error                          { return nil }

func TestEveryFixtureCanBeCopiedAsOpened(t *testing.T) {
	var paths []string
	for _, pattern := range []string{"*.root", "random/*.root", "rntuple/*.root"} {
		matches, err := filepath.Glob(testdata + pattern)
		require.NoError(t, err)
		paths = append(paths, matches...)
	}
	for _, path := range paths {
		name := strings.TrimPrefix(path, testdata)
		if name == "unsaved.root" {
			continue
		}
		f, err := openBytes(readFixture(t, name), rootio.Options{Recover: true})
		require.NoError(t, err, name)
		for _, key := range f.Keys {
			if !f.IsTree(key) {
				continue
			}
			tree, err := f.Tree(key)
			require.NoError(t, err, name)
			assert.NoError(t, batch.Copy(t.Context(), discard{}, tree, batch.Options{}), name)
		}
	}
}

type countingReader struct {
	*bytes.Reader
	reads atomic.Int64
}

func (r *countingReader) ReadAt(buf []byte, at int64) (int, error) {
	r.reads.Add(1)
	return r.Reader.ReadAt(buf, at)
}

func TestOpeningReadsNoBasketUnlessItMust(t *testing.T) {
	reads := func(name, path string, options rootio.Options) int64 {
		r := &countingReader{Reader: bytes.NewReader(readFixture(t, name))}
		f, err := rootio.Open(r, r.Size(), name, options)
		require.NoError(t, err)
		r.reads.Store(0)
		_, err = f.Tree(keyOf(t, f, path))
		require.NoError(t, err)
		return r.reads.Load()
	}
	const streamersAndTree = 2
	assert.EqualValues(t, streamersAndTree, reads("nano.root", "Events", rootio.Options{}))
	assert.EqualValues(t, streamersAndTree, reads("pointers_split0.root", "Pointers", rootio.Options{Unsettled: true}))
}

func TestSmallBasketsOfASplitCollectionAreReadTogether(t *testing.T) {
	r := &countingReader{Reader: bytes.NewReader(readFixture(t, "cms_model.root"))}
	f, err := rootio.Open(r, r.Size(), "cms_model.root", rootio.Options{})
	require.NoError(t, err)
	tree, err := f.Tree(keyOf(t, f, "Events"))
	require.NoError(t, err)
	r.reads.Store(0)
	require.NoError(t, batch.Copy(t.Context(), discard{}, tree, batch.Options{}))
	assert.EqualValues(t, len(tree.Schema().Products), r.reads.Load())
}
