package connectortest_test

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/connector/connectortest"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// memory is a store in memory that makes one mistake, or none.
type memory struct {
	mistake string
	busy    bool
	trees   []events.Source
	objects []events.StoredObject
	meta    map[string][]byte
}

func making(mistake string) func() (connectortest.Store, error) {
	return func() (connectortest.Store, error) {
		m := &memory{mistake: mistake, meta: map[string][]byte{}}
		return connectortest.Store{Writer: m, Open: func() (events.StoreReader, error) { return m, nil }}, nil
	}
}

func (m *memory) take() error {
	if m.busy && m.mistake != "allows any order of calls" {
		return columnar.ErrTreeOpen
	}
	m.busy = true
	return nil
}

func (m *memory) AddTree(tree *schema.Tree) (events.Sink, error) {
	ledger, err := columnar.NewLedger(tree)
	if err != nil {
		return nil, err
	}
	s := &sink{store: m, ledger: ledger, tree: &eventstest.Source{Tree: ledger.Tree}}
	for _, p := range tree.Products {
		s.tree.Columns = append(s.tree.Columns, events.NewColumn(p.Type))
	}
	return s, m.take()
}

func (m *memory) AddObject(o *events.Object) error {
	if err := m.take(); err != nil {
		return err
	}
	kept := *o
	if m.busy = false; m.mistake != "keeps the caller's object" {
		kept.Value = events.NewColumn(o.Value.Type)
		kept.Value.AppendRows(&o.Value, 0, 1)
	}
	m.objects = append(m.objects, events.StoredObject{Path: o.Path, Class: o.Class, Read: func() (*events.Object, error) { return &kept, nil }})
	return nil
}

func (m *memory) key(name string) string {
	if m.mistake == "ignores case" {
		return strings.ToLower(name)
	}
	return name
}

func (m *memory) Meta(name string) ([]byte, error) {
	if data, ok := m.meta[m.key(name)]; ok {
		return data, nil
	}
	return nil, fs.ErrNotExist
}

func (m *memory) SetMeta(name string, data []byte) { m.meta[m.key(name)] = slices.Clone(data) }
func (m *memory) Close() error                     { return m.take() }
func (m *memory) Trees() []events.Source           { return m.trees }
func (m *memory) Objects() []events.StoredObject   { return m.objects }
func (m *memory) Check() error                     { return nil }

type sink struct {
	store  *memory
	ledger *columnar.Ledger
	mu     sync.Mutex
	tree   *eventstest.Source
}

func (s *sink) Append(b *events.Batch) (func() error, error) {
	if err := s.ledger.Count(b); err != nil && s.store.mistake != "takes any batch" {
		return nil, err
	}
	store := func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		for i, p := range b.Products {
			s.tree.Columns[p].AppendRows(&b.Columns[i], 0, int(b.Len()))
		}
		return nil
	}
	if s.store.mistake == "places rows when it stores them" {
		return store, nil
	}
	return func() error { return nil }, store()
}

func (s *sink) Close(entries int64) error {
	if _, err := s.ledger.Close(entries); err != nil {
		return err
	}
	for _, group := range s.tree.Tree.Groups() {
		for _, p := range group {
			switch product := &s.tree.Tree.Products[p]; s.store.mistake {
			case "cuts products to the tree's length":
				product.Entries = min(product.Entries, entries)
			case "trusts counters":
				s.tree.Columns[p].Ends = s.tree.Columns[group[0]].Ends
			}
		}
	}
	s.store.busy, s.store.trees = false, append(s.store.trees, source{s.tree, s.store.mistake})
	return nil
}

type source struct {
	*eventstest.Source
	mistake string
}

func (s source) NewReader(products []int) events.Reader {
	if s.mistake == "sorts the products" {
		slices.Sort(products)
	}
	return &reader{Reader: s.Source.NewReader(products), sequential: s.mistake == "cannot seek"}
}

type reader struct {
	events.Reader
	sequential bool
	next       int64
}

func (r *reader) Read(b *events.Batch) error {
	if r.sequential {
		b.Start, b.End, r.next = r.next, r.next+b.Len(), r.next+b.Len()
	}
	return r.Reader.Read(b)
}

func TestEachMistakeIsCaught(t *testing.T) {
	require.NoError(t, connectortest.CheckStore(making("")))
	caughtBy := map[string]string{
		"allows any order of calls":          "calls out of order",
		"keeps the caller's object":          "objects",
		"ignores case":                       "meta",
		"takes any batch":                    "bad batches",
		"places rows when it stores them":    "every shape",
		"cuts products to the tree's length": "uneven products",
		"trusts counters":                    "lengths that contradict a counter",
		"sorts the products":                 "every shape",
		"cannot seek":                        "long columns",
	}
	for _, mistake := range slices.Sorted(maps.Keys(caughtBy)) {
		assert.Regexp(t, "(?m)^"+caughtBy[mistake]+": ", fmt.Sprint(connectortest.CheckStore(making(mistake))), mistake)
	}
}
