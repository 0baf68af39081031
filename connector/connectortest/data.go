package connectortest

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

type values = []any

var (
	text   = schema.Of(schema.String)
	floats = schema.ListOf(schema.Of(schema.Float32))
)

func field(name string, t *schema.Type) schema.Field { return schema.Field{Name: name, Type: t} }

// drawn returns a tree with random values of some types.
func drawn(entries int, types ...*schema.Type) *eventstest.Source {
	s := eventstest.NewSource("Events", int64(entries))
	s.Tree.Title = "a title"
	for i, typ := range types {
		p := s.Add(string(rune('a'+i)), typ)
		p.Entries = s.Tree.Entries
		p.Class = "Class<int>"
		p.Title = typ.String()
		s.Columns[i] = rapid.Custom(func(t *rapid.T) events.Column { return eventstest.Column(t, typ, entries) }).Example(i)
	}
	return s
}

func shapes(entries int) *eventstest.Source {
	hit := schema.RecordOf("Hit", field("id", schema.Of(schema.Int16)), field("at", schema.Of(schema.Float64, 2)))
	empty := schema.RecordOf("Empty")
	opaque := schema.OpaqueBecause("unknown class")
	types := []*schema.Type{
		text, opaque, floats, hit, empty, schema.Of(schema.Int8, 2, 1, 3), schema.ListOf(schema.ListOf(text)), schema.ListOf(empty),
		schema.ListOf(schema.RecordOf("Track", field("hits", schema.ListOf(hit)), field("raw", opaque))),
		schema.RecordOf("", schema.Field{Name: "value", Type: schema.ListOf(hit), Inline: true}, field("id", text)),
	}
	for kind := schema.Bool; kind.IsNumber(); kind++ {
		types = append(types, schema.Of(kind))
	}
	return drawn(entries, types...)
}

// long has more rows than a chunk or block is likely to.
func long() *eventstest.Source { return drawn(40_000, schema.Of(schema.Float64), floats) }

func uneven() *eventstest.Source {
	s := eventstest.NewSource("Uneven", 3)
	s.Add("even", schema.Of(schema.Int32), 1, 2, 3)
	s.Add("fewer", floats, values{1, 2})
	s.Add("more", text, "a", "", "bc", "d", "e")
	s.Add("none", floats)
	return s
}

// counted has two counters, whose products are not neighbours.
func counted() *eventstest.Source {
	s := eventstest.NewSource("Counted", 3)
	s.Add("Jet_pt", floats, values{50, 30}, values{}, values{20}).Counter = "nJet"
	s.Add("Muon_pt", floats, values{}, values{7, 6}, values{5}).Counter = "nMuon"
	s.Add("Jet_tag", schema.ListOf(text), values{"b", ""}, values{}, values{"tau"}).Counter = "nJet"
	s.Add("Muon_eta", floats, values{}, values{1, -1}, values{0}).Counter = "nMuon"
	return s
}

// compounded has a compound that takes part of a counter's products, and lists of other lengths.
func compounded() *eventstest.Source {
	s := counted()
	s.Tree.Path = []string{"Compounded"}
	s.Add("met", schema.Of(schema.Int32), 1, 2, 3).Compound = "some"
	s.Tree.Products[0].Compound = "some"
	s.Tree.Products[1].Compound = "some"
	return s
}

// awkwardNames mean something to one file system or format or another, or collide there.
var awkwardNames = []string{
	"", ".", "..", "../x", "/x", `..\x`, "CON", "nul.txt", "pt", "PT", "pt", "pt.", "pt~2", "pt.npy", "a:b", "%41", "A", "\x00", "\xff",
	"\u00e9", "e\u0301", "_root2h5", "cumulative_length", strings.Repeat("n", 1000), strings.Repeat("n", 999) + "m",
}

// awkward returns trees that have those names for themselves, their directories, their products and their members.
func awkward() []*eventstest.Source {
	all := eventstest.NewSource("names", 1)
	trees := []*eventstest.Source{all}
	var members []schema.Field
	var numbers values
	for i, name := range awkwardNames {
		p := all.Add(name, schema.Of(schema.Uint8), i)
		p.Title = name
		p.Class = name
		members = append(members, field(name, p.Type))
		numbers = append(numbers, i)
		if slices.Contains(awkwardNames[:i], name) {
			continue // products may share a name, but trees may not
		}
		for _, path := range [][]string{{name}, {name, name}} {
			trees = append(trees, &eventstest.Source{Tree: &schema.Tree{Path: path, Title: name, Entries: int64(len(trees))}})
		}
	}
	all.Add("record", schema.RecordOf("", members...), numbers)
	return trees
}

func randomTrees(n int) (trees []*eventstest.Source) {
	for seed := range n {
		trees = append(trees, rapid.Custom(eventstest.Tree).Example(seed))
	}
	return eventstest.WithDistinctPaths(trees)
}

func objects() []*events.Object {
	object := func(class string, t *schema.Type, value any, path ...string) *events.Object {
		return &events.Object{Path: path, Class: class, Title: "100% \xff" + class, Value: eventstest.ColumnOf(t, value)}
	}
	axis := schema.RecordOf("Axis", field("edges", schema.Of(schema.Float64, 3)), field("labels", schema.ListOf(text)))
	table := schema.RecordOf("Table", field("axis", axis), field("weights", schema.Of(schema.Float32, 2, 2)), field("ok", schema.Of(schema.Bool)))
	return []*events.Object{
		object("TParameter<int>", schema.Of(schema.Int32), -7, "z"),
		object("Table", table, values{values{values{0, 1, 2.5}, values{"e", "", "µ"}}, values{1, 2, 3, 4}, true}, "plots", "../a"),
		object("TObjString", text, "a\x00\xff%41", "plots", "note"),
		object("TList", schema.ListOf(text), values{}, "Uneven"),
		object("TNamed", text, "", "z"),
	}
}
