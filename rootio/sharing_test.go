package rootio

import (
	"bytes"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
)

type readCounter struct {
	*bytes.Reader
	reads atomic.Int64
}

func (r *readCounter) ReadAt(buf []byte, at int64) (int, error) {
	r.reads.Add(1)
	return r.Reader.ReadAt(buf, at)
}

func openCounted(t *testing.T, path string, options Options) (*File, *readCounter) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	r := &readCounter{Reader: bytes.NewReader(data)}
	f, err := Open(r, r.Size(), path, options)
	require.NoError(t, err)
	return f, r
}

func TestFilesShareOnlyEqualDescriptions(t *testing.T) {
	descriptionsOf := func(name string, options Options) *descriptions {
		f, _ := openCounted(t, "../testdata/"+name, options)
		d, err := f.descriptions()
		require.NoError(t, err)
		return d
	}
	first := descriptionsOf("cms_model.root", Options{})
	assert.Same(t, first, descriptionsOf("cms_model.root", Options{}))
	assert.NotSame(t, first, descriptionsOf("nano.root", Options{}))
	assert.NotSame(t, first, descriptionsOf("cms_model.root", Options{FirstRevision: true}))
	assert.NotSame(t, first, descriptionsOf("cms_model.root", Options{Lent: []*Streamers{{}}}))
	assert.False(t, descriptionsOrigin{}.equal(descriptionsOrigin{stored: []byte{}}))
}

func TestNeighbouringBasketsAreReadTogether(t *testing.T) {
	f, counter := openCounted(t, "../testdata/classes_split99.root", Options{})
	tree, err := f.openTTree(f.Keys[0])
	require.NoError(t, err)
	counter.reads.Store(0)
	var baskets int64
	for _, p := range tree.products {
		for _, s := range p.slots {
			baskets += int64(len(s.branch.baskets))
		}
		_, _, err := tree.readUntilLesson(t.Context(), p, events.Range{End: p.Entries}, p.Entries)
		require.NoError(t, err)
	}
	assert.Less(t, counter.reads.Load(), baskets/2)
}

func TestSkimmingStopsWhereOneReaderDoes(t *testing.T) {
	paths, err := filepath.Glob("../testdata/random/*.root")
	require.NoError(t, err)
	skimmed := 0
	for _, path := range append(paths, "../testdata/irregular.root", "../testdata/pointers_split0.root", "../testdata/late.root") {
		f, _ := openCounted(t, path, Options{Unsettled: true})
		for _, key := range f.Keys {
			if key.Class != "TTree" {
				continue
			}
			tree, err := f.openTTree(key)
			require.NoError(t, err)
			for _, p := range tree.products {
				all := events.Range{End: p.Entries}
				failed, cursor, err := tree.readUntilLesson(t.Context(), p, all, 2)
				require.NoError(t, err)
				want := all.End
				if cursor.HasLessons() {
					want = failed.Start
				}
				p.settleThreads = 3
				if got := tree.skim(t.Context(), p, all, 2); got > 0 {
					skimmed++
					assert.Equal(t, want, got, "%s: %s", path, p.Name)
				}
			}
		}
	}
	assert.Positive(t, skimmed)
}
