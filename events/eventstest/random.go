package eventstest

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strconv"

	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// names are few, so that they repeat, and most of them are awkward somewhere.
var names = rapid.SampledFrom([]string{
	"a", "b", "pt_", "obj.", "a~2", "", ".", "..", "a/b", "x,y", "{z}", "100%", "%41", "µ [0]", "\x00", "\xff", "\x1b[m",
	"cumulative_length", "flattened_data", "_root2h5",
})

// Type draws a type with at most depth levels of lists and records.
func Type(t *rapid.T, depth int) *schema.Type {
	if depth == 0 {
		return leafType(t)
	}
	switch rapid.IntRange(0, 2).Draw(t, "shape") {
	case 1:
		return schema.ListOf(Type(t, depth-1))
	case 2:
		return recordType(t, depth)
	}
	return leafType(t)
}

func leafType(t *rapid.T) *schema.Type {
	kind := schema.Kind(rapid.IntRange(int(schema.Bool), int(schema.Opaque)).Draw(t, "kind"))
	switch {
	case kind == schema.Opaque:
		return schema.OpaqueBecause(names.Draw(t, "reason"))
	case kind.IsNumber() && rapid.IntRange(0, 3).Draw(t, "array") == 3:
		return schema.Of(kind, rapid.SliceOfN(rapid.IntRange(1, 3), 1, 3).Draw(t, "dims")...)
	}
	return schema.Of(kind)
}

func recordType(t *rapid.T, depth int) *schema.Type {
	var fields []schema.Field
	for range rapid.IntRange(0, 4).Draw(t, "fields") {
		f := schema.Field{Name: names.Draw(t, "name"), Type: Type(t, depth-1)}
		f.Inline = f.Type.Kind == schema.List && f.Type.Elem.Kind == schema.Record && rapid.Bool().Draw(t, "inline")
		fields = append(fields, f)
	}
	return schema.RecordOf(names.Draw(t, "class"), fields...)
}

// Column draws n values of a type. Numbers cover every magnitude and include NaNs with payloads;
// strings include NULs and bytes that are not UTF-8.
func Column(t *rapid.T, typ *schema.Type, n int) events.Column {
	c := events.NewColumn(typ)
	fill(newRand(t), &c, n)
	return c
}

// newRand draws one seed for many values, which is far quicker than drawing each.
func newRand(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

func fill(r *rand.Rand, c *events.Column, n int) {
	switch kind := c.Type.Kind; {
	case kind.IsNumber():
		for range n * c.Type.Count() {
			copy(c.Grow(kind.Size()), binary.LittleEndian.AppendUint64(nil, randomBits(r, kind)))
		}
	case kind.IsBytes():
		for range n {
			c.AppendBytes(randomBytes(r))
		}
	case kind == schema.List:
		for range n {
			c.End(randomLength(r))
		}
		fill(r, c.Items(), int(c.Total()))
	default:
		for i := range c.Children {
			fill(r, &c.Children[i], n)
		}
	}
}

func randomBits(r *rand.Rand, kind schema.Kind) uint64 {
	if kind == schema.Bool {
		return r.Uint64N(2)
	}
	bits := r.Uint64() >> r.IntN(65)
	if r.IntN(2) == 0 {
		return ^bits // negative as an integer, and often a NaN as a float
	}
	return bits
}

func randomLength(r *rand.Rand) int {
	if r.IntN(50) == 0 {
		return r.IntN(40)
	}
	return r.IntN(4)
}

func randomBytes(r *rand.Rand) []byte {
	pieces := []string{"a", "muon", " ", "é", "😀", `"`, `\`, "\n", "\x00", "\x7f", "\u009b", "\ufffd", "\xff"}
	var b []byte
	for range randomLength(r) {
		b = append(b, pieces[r.IntN(len(pieces))]...)
	}
	return b
}

// Tree draws a tree with its values. Some products share a counter, and some have fewer or more entries than the tree.
func Tree(t *rapid.T) *Source {
	s := &Source{Tree: &schema.Tree{
		Path:    rapid.SliceOfN(names, 1, 3).Draw(t, "path"),
		Title:   names.Draw(t, "title"),
		Entries: rapid.Int64Range(0, 40).Draw(t, "entries"),
	}}
	for range rapid.IntRange(0, 5).Draw(t, "products") {
		s.addProduct(t)
		if last := len(s.Columns) - 1; s.Columns[last].Type.Kind == schema.List && rapid.Bool().Draw(t, "counted") {
			s.addCompanion(t, last)
		}
	}
	return s
}

// WithDistinctPaths renames each tree that has the path of an earlier one, so that one store takes them all.
func WithDistinctPaths(trees []*Source) []*Source {
	for i, s := range trees {
		for slices.ContainsFunc(trees[:i], func(earlier *Source) bool { return slices.Equal(earlier.Tree.Path, s.Tree.Path) }) {
			s.Tree.Path[len(s.Tree.Path)-1] += "_"
		}
	}
	return trees
}

func (s *Source) addProduct(t *rapid.T) {
	p := schema.Product{
		Name: names.Draw(t, "name"), Title: names.Draw(t, "title"), Class: names.Draw(t, "class"),
		Type: Type(t, 4), Entries: s.Tree.Entries,
	}
	if rapid.IntRange(0, 9).Draw(t, "uneven") == 9 {
		p.Entries = rapid.Int64Range(0, 50).Draw(t, "entries")
	}
	s.Tree.Products = append(s.Tree.Products, p)
	s.Columns = append(s.Columns, Column(t, p.Type, int(p.Entries)))
}

// addCompanion adds a product whose lists are as long as those of another.
func (s *Source) addCompanion(t *rapid.T, other int) {
	s.Tree.Products[other].Counter = "n" + strconv.Itoa(other)
	p := s.Tree.Products[other]
	p.Name = names.Draw(t, "name")
	p.Type = schema.ListOf(Type(t, 2))
	c := events.NewColumn(p.Type)
	copy(c.GrowEnds(int(p.Entries)), s.Columns[other].Ends)
	fill(newRand(t), c.Items(), int(c.Total()))
	s.Tree.Products = append(s.Tree.Products, p)
	s.Columns = append(s.Columns, c)
}
