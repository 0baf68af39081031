package arrowio_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/connector/arrowio"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

type values = []any

var (
	integer = schema.Of(schema.Int32)
	text    = schema.Of(schema.String)
)

func field(name string, t *schema.Type) schema.Field { return schema.Field{Name: name, Type: t} }

// awkward has one of each thing that Arrow has no plain place for.
func awkward() *eventstest.Source {
	empty := schema.RecordOf("Empty")
	jet := schema.RecordOf("Jet", field("pt", schema.Of(schema.Float32)), field("pt", schema.OptionalOf(text)))
	s := eventstest.NewSource("Events", 3)
	s.Tree.Path = []string{"dir\xff", "Events"}
	s.Tree.Title = "100%"
	s.Tree.Attributes = schema.Attributes{"year": int64(2018), "weight": 2.0}
	s.Add("jets", schema.ListOf(jet), values{values{1.5, values{"b"}}, values{2, values{}}}, values{}, values{values{3, values{""}}}).Counter = "n"
	s.Add("jets", schema.ListOf(schema.Of(schema.Bool)), values{true, false}, values{}, values{true}).Counter = "n"
	s.Add("cov", schema.Of(schema.Int8, 2, 1), values{1, -2}, values{3, 4}, values{5, 6}).Title = "cov[2][1]/B"
	s.Add("text", text, "é", "", "a")
	s.Add("halves\xff", text, "\xc3", "\xa9", "") // valid only if they are joined
	s.Add("raw", schema.OpaqueBecause("unknown class"), "a", "", "b").Class = "Secret"
	s.Add("nothing", empty, values{}, values{}, values{})
	s.Add("maybe nothing", schema.OptionalOf(empty), values{values{}}, values{}, values{})
	s.Add("twice", schema.OptionalOf(schema.OptionalOf(integer)), values{values{1}}, values{values{}}, values{})
	s.Add("fewer", schema.OptionalOf(schema.Of(schema.Uint64)), values{}, values{uint64(1 << 63)})
	s.Add("more", schema.Of(schema.Uint32), 1, 2, 3, uint32(1<<31))
	s.Add("no array", schema.OptionalOf(schema.Of(schema.Int16, 2)), values{}, values{values{1, 2}}, values{})
	return s
}

// memorySink keeps what it is given, and checks it as the stores do.
type memorySink struct {
	mu     sync.Mutex // guards columns
	ledger *columnar.Ledger
	// columns has all entries of each product.
	columns []events.Column
	batches int
}

func (s *memorySink) Append(b *events.Batch) (func() error, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.ledger.Count(b); err != nil {
		panic(err) // whatever the input, the reader has to give whole batches
	}
	s.batches++
	for i, p := range b.Products {
		s.columns[p].AppendRows(&b.Columns[i], 0, int(b.Len()))
	}
	return func() error { return nil }, nil
}

func (s *memorySink) Close(entries int64) error {
	_, err := s.ledger.Close(entries)
	return err
}

func readInto(ctx context.Context, data []byte, options arrowio.ReadOptions) (*memorySink, error) {
	r, err := arrowio.NewReader(bytes.NewReader(data), options)
	if err != nil {
		return nil, err
	}
	sink := new(memorySink)
	sink.ledger, err = columnar.NewLedger(r.Schema())
	if err != nil {
		return nil, err
	}
	for _, p := range r.Schema().Products {
		sink.columns = append(sink.columns, events.NewColumn(p.Type))
	}
	entries, err := r.Copy(ctx, sink)
	if err != nil {
		return nil, err
	}
	return sink, sink.Close(entries)
}

func requireReadsAs(t require.TestingT, want *eventstest.Source, data []byte) {
	got, err := readInto(context.Background(), data, arrowio.ReadOptions{})
	require.NoError(t, err)
	require.JSONEq(t, asJSON(t, want.Tree), asJSON(t, got.ledger.Tree))
	eventstest.RequireEqual(t, want.Columns, got.columns)
}

func stream(t require.TestingT, source events.Source, options arrowio.Options) []byte {
	var out bytes.Buffer
	require.NoError(t, arrowio.Write(context.Background(), &out, source, options))
	return out.Bytes()
}

// fixtures returns the trees of the ROOT files that match some patterns, by a name that is fit for a file.
func fixtures(t *testing.T, patterns ...string) map[string]*eventstest.Source {
	trees := map[string]*eventstest.Source{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob("../../testdata/" + pattern + ".root")
		require.NoError(t, err)
		require.NotEmpty(t, paths)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			file, err := rootio.Open(bytes.NewReader(data), int64(len(data)), path, rootio.Options{})
			if err != nil {
				continue // some are damaged on purpose
			}
			for i, key := range file.Keys {
				if !file.IsTree(key) {
					continue
				}
				tree, err := file.Tree(key)
				if err != nil || tree.Schema().Entries > 1e6 {
					continue
				}
				if loaded, err := eventstest.Load(tree, events.All.End); err == nil {
					trees[strings.TrimSuffix(filepath.Base(path), ".root")+"."+strconv.Itoa(i)] = loaded
				}
			}
		}
	}
	return trees
}

func pyarrow(t *testing.T, script string, args ...string) string {
	return oracle.Awkward(t, "import sys\nimport pyarrow as pa, pyarrow.parquet as pq\n"+script, args...)
}

func asJSON(t require.TestingT, tree *schema.Tree) string {
	encoded := columnar.EncodeSchema(tree)
	encoded.Products = append([]schema.Product{}, encoded.Products...)
	data, err := json.Marshal(encoded)
	require.NoError(t, err)
	return string(data)
}
