package gohep

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/internal/structs"
	"example.org/root2h5/schema"
)

// NewSource returns the named top-level branches of a tree, or all if none is named, as a source with one product for
// each. A branch that go-hep cannot give as plain data is an error that names it.
//
// The values are go-hep's, which are not ROOT's for an empty char* leaf or a string that starts with a NUL.
//
// go-hep's trees are not safe for concurrent use, so readers take turns, and nothing else may use the tree meanwhile.
// Its panics become errors, but for any in the goroutines with which it reads baskets ahead, which nobody can catch.
func NewSource(tree rtree.Tree, branches ...string) (_ events.Source, err error) {
	defer catch(&err)
	s := &source{tree: tree, schema: &schema.Tree{Path: []string{tree.Name()}, Title: tree.Title(), Entries: tree.Entries()}}
	if len(branches) == 0 {
		for _, b := range tree.Branches() {
			branches = append(branches, b.Name())
		}
	}
	for i, name := range branches {
		if slices.Contains(branches[:i], name) {
			return nil, fmt.Errorf("branch %q: the name is repeated, and go-hep finds branches by name", name)
		}
		b, err := newBranch(tree, name)
		if err != nil {
			return nil, fmt.Errorf("branch %q: %w", name, err)
		}
		s.branches = append(s.branches, b)
		s.schema.Products = append(s.schema.Products, b.product)
	}
	return s, s.schema.Validate()
}

// catch, when it is deferred, turns a panic into an error.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("go-hep panicked: %v", cause)
	}
}

type source struct {
	mu       sync.Mutex // guards tree
	tree     rtree.Tree
	schema   *schema.Tree
	branches []*branch
}

func (s *source) Schema() *schema.Tree { return s.schema }

// Streams has to guess, since go-hep does not say where baskets end or how large they are.
func (s *source) Streams(product int) []events.Stream {
	const segmentBytes = 1 << 20
	entries := s.schema.Entries
	width := guessWidth(s.schema.Products[product].Type)
	const mostSegments = 1 << 16
	segments := columnar.Blocks{Rows: entries, BlockRows: max(1, segmentBytes/width, entries/mostSegments)}
	size := min(entries, events.All.End/width) * width
	return []events.Stream{segments.Stream(entries, size, size)}
}

// guessWidth returns the bytes in a typical value.
func guessWidth(t *schema.Type) int64 {
	const items, most = 8, 1 << 30
	width := int64(max(1, t.Width()))
	switch {
	case t.Kind == schema.List:
		width = items * (1 + guessWidth(t.Elem))
	case t.Kind.IsBytes():
		width = 2 * items
	}
	for _, f := range t.Fields {
		width += guessWidth(f.Type)
	}
	return min(width, most)
}

func (s *source) NewReader(products []int) events.Reader { return reader{s, products} }

type reader struct {
	*source
	products []int
}

func (r reader) Read(b *events.Batch) error {
	for i, p := range r.products {
		if err := columnar.CheckRange(&r.schema.Products[p], b.Range); err != nil {
			return err
		}
		if b.Len() == 0 {
			continue
		}
		if err := r.read(r.branches[p], &b.Columns[i], b.Range); err != nil {
			return fmt.Errorf("branch %q: %w", r.schema.Products[p].Name, err)
		}
	}
	return nil
}

func (reader) Close() {}

func (s *source) read(b *branch, c *events.Column, entries events.Range) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer catch(&err)
	event := reflect.New(b.holder)
	r, err := rtree.NewReader(s.tree, b.bind(event.Elem()), rtree.WithRange(entries.Start, entries.End))
	if err != nil {
		return err
	}
	defer r.Close()
	encoder := structs.NewEncoder(b.plan)
	columns := []*events.Column{c}
	left := entries.Len()
	err = r.Read(func(rtree.RCtx) error {
		left--
		_, err := encoder.Encode(columns, event.UnsafePointer())
		return err
	})
	if err == nil && left != 0 {
		return errors.New("it has fewer entries than its tree")
	}
	return err
}
