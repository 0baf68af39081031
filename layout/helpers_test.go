package layout_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

type values = []any

var layouts = []layout.Layout{layout.Columns, layout.Products, layout.Packed}

// image is a file in memory.
type image struct {
	mu   sync.Mutex
	data []byte
}

func (m *image) WriteAt(p []byte, offset int64) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.data = append(m.data, make([]byte, max(0, int(offset)+len(p)-len(m.data)))...)
	return copy(m.data[offset:], p), nil
}

// write returns a file of the trees, whose batches were stored concurrently and last first.
func write(t require.TestingT, options layout.Options, batch int64, trees ...*eventstest.Source) []byte {
	var file image
	w := layout.NewWriter(&file, options)
	for _, source := range trees {
		require.NoError(t, writeTree(w, source, batch))
	}
	require.NoError(t, w.Close())
	return file.data
}

func writeTree(w *layout.Writer, source *eventstest.Source, batch int64) error {
	sink, err := w.AddTree(source.Tree)
	if err != nil {
		return err
	}
	var stores []func() error
	for _, group := range source.Tree.Groups() {
		entries := source.Tree.Products[group[0]].Entries
		for start := int64(0); start < entries; start += batch {
			b := events.NewBatch(source.Tree, group)
			b.Reset(events.Range{Start: start, End: min(start+batch, entries)})
			if err := source.NewReader(group).Read(b); err != nil {
				return err
			}
			store, err := sink.Append(b)
			if err != nil {
				return err
			}
			stores = append(stores, store)
		}
	}
	var storing errgroup.Group
	storing.SetLimit(4)
	for _, store := range slices.Backward(stores) {
		storing.Go(store)
	}
	if err := storing.Wait(); err != nil {
		return err
	}
	return sink.Close(source.Tree.Entries)
}

func open(t require.TestingT, data []byte) *layout.File {
	f, err := layout.Open(bytes.NewReader(data), int64(len(data)), layout.ReadOptions{})
	require.NoError(t, err)
	return f
}

// check does all that there is to find fault with a file, and returns its trees.
func check(data []byte, options layout.ReadOptions) (trees []*eventstest.Source, err error) {
	f, err := layout.Open(bytes.NewReader(data), int64(len(data)), options)
	if err != nil {
		return nil, err
	}
	if err := f.Check(); err != nil {
		return nil, err
	}
	for _, tree := range f.Trees() {
		loaded, err := eventstest.Load(tree, 7)
		if err != nil {
			return nil, err
		}
		trees = append(trees, loaded)
	}
	return trees, nil
}

func save(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "events.h5")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func load(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func field(name string, t *schema.Type) schema.Field { return schema.Field{Name: name, Type: t} }

// sample returns a tree of three entries with every shape in it. docs/format.md shows parts of it.
func sample() *eventstest.Source {
	floats, text := schema.ListOf(schema.Of(schema.Float32)), schema.Of(schema.String)
	hit := schema.RecordOf("Hit", field("id", schema.Of(schema.Int16)), field("ok", schema.Of(schema.Bool)))
	track := schema.RecordOf("Track", field("pt", schema.Of(schema.Float32)), field("hits", schema.ListOf(hit)))
	linked := schema.RecordOf("",
		schema.Field{Name: "items", Type: schema.ListOf(hit), Inline: true},
		field("id", text), field("raw", schema.OpaqueBecause("no streamer")))

	s := eventstest.NewSource("Events", 3)
	s.Tree.Title = "all events"
	event := s.Add("event", schema.Of(schema.Uint64), 1, 2, uint64(math.MaxUint64))
	event.Class, event.Title = "ULong64_t", "100% \x00\xff"
	s.Add("Jet_pt", floats, values{50, 30.5}, values{}, values{20}).Counter = "nJet"
	s.Add("Jet_eta", floats, values{1, -1}, values{}, values{0.25}).Counter = "nJet"
	s.Add("vertex", schema.Of(schema.Float64, 2), values{1, 2}, values{3, 4}, values{5, 6})
	s.Add("cov", schema.Of(schema.Int8, 1, 2), values{1, 2}, values{3, 4}, values{5, -6})
	s.Add("label", text, "mu", "", "a\xff")
	s.Add("tracks.", schema.ListOf(track),
		values{values{1.5, values{values{7, true}, values{8, false}}}, values{2.5, values{}}},
		values{},
		values{values{4, values{values{9, true}}}})
	s.Add("marks", schema.ListOf(schema.RecordOf("")), values{values{}}, values{}, values{values{}, values{}})
	s.Add("linked", linked, values{values{values{1, true}}, "x", "\x01"}, values{values{}, "", ""}, values{values{}, "y", ""})
	s.Add("blob", schema.OpaqueBecause("unknown class"), "\x00\x01", "", "z")
	return s
}
