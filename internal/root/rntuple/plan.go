package rntuple

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// Limits on a product's type. A field adds at most two levels to it.
const (
	maxNesting = schema.MaxDepth/2 - 1
	maxAxes    = 31
)

var numberKinds = map[string]schema.Kind{
	"bool": schema.Bool, "char": schema.Int8, "std::byte": schema.Uint8,
	"std::int8_t": schema.Int8, "std::int16_t": schema.Int16, "std::int32_t": schema.Int32, "std::int64_t": schema.Int64,
	"std::uint8_t": schema.Uint8, "std::uint16_t": schema.Uint16, "std::uint32_t": schema.Uint32, "std::uint64_t": schema.Uint64,
	"float": schema.Float32, "double": schema.Float64,
}

// product is a top-level field, and the plan for reading it.
type product struct {
	schema.Product
	field *field
	root  node
	views []view // by slot

	// The rest concerns streamer fields.
	streamed bool
	facts    wire.Facts
	tables   *wire.Tables
	// members is its share of the tally.
	members int
}

// compile makes the product's type and plan from its fields, and from what streamed values have shown so far.
func (s *source) compile(p *product) error {
	f := p.field
	p.Name = f.name
	p.Title = f.title
	p.Class = f.typeName
	p.views = nil
	k := &compiler{product: p, catalog: s.catalog, wire: wire.NewCompiler(s.catalog, &p.facts)}
	whole := k.field(f, place{perEntry: 1})
	p.root = whole.node
	p.Type, p.tables = k.wire.Finish(whole.Type)
	if err := s.tally.Update(&p.members, k.wire.Members()); err != nil {
		return f.wrap(err)
	}
	return nil
}

// compiler follows "Mapping of C++ Types to Fields and Columns". It goes by a field's shape more than by its type.
type compiler struct {
	product *product
	catalog *wire.Catalog
	wire    *wire.Compiler
}

// plan is a type and the node that fills its columns.
type plan struct {
	*schema.Type
	node node
}

// place is where a field lies in its product.
type place struct {
	depth int
	// perEntry is the number of the field's values in each entry, or varying.
	perEntry int64
}

func (at place) member() place { return place{at.depth + 1, at.perEntry} }
func (at place) item() place   { return place{at.depth + 1, varying} }

func (at place) repeated(length int64) place {
	if at.perEntry == varying || at.perEntry > math.MaxInt64/length {
		return at.item()
	}
	return place{at.depth + 1, at.perEntry * length}
}

func (k *compiler) slot(c *column, kind schema.Kind, at place) slot {
	k.product.views = append(k.product.views, view{column: c, kind: kind, perEntry: at.perEntry})
	return slot(len(k.product.views) - 1)
}

// has reports whether a field's columns are exactly of the given sorts.
func (f *field) has(sorts ...sort) bool {
	return slices.EqualFunc(f.columns, sorts, (*column).holds)
}

func (k *compiler) field(f *field, at place) plan {
	switch {
	case at.depth > maxNesting:
		return unknown(f, at, fmt.Sprintf("lies more than %d fields deep", maxNesting))
	case !f.repetitive:
		return k.single(f, at)
	case f.length == 0:
		item := k.single(f, at.item())
		return plan{schema.ListOf(item.Type), hollow(f, at)}
	}
	item := k.single(f, at.repeated(f.length))
	if item.Kind.IsNumber() && !f.holdsBitsets() && len(item.Dims) < maxAxes && f.length <= int64(math.MaxInt32/item.Width()) {
		dims := append([]int{int(f.length)}, item.Dims...)
		return plan{schema.Of(item.Kind, dims...), &arrayNode{field: f, items: item.node}}
	}
	return plan{schema.ListOf(item.Type), &arrayNode{field: f, items: item.node, asList: true}}
}

// holdsBitsets tells an array of bitsets, which is a list, from an array of arrays of bool.
func (f *field) holdsBitsets() bool { return len(f.children) == 1 && f.children[0].is("std::bitset") }

// single returns the plan for one value of a field, or for one of its items if it is repetitive.
func (k *compiler) single(f *field, at place) plan {
	isLeaf := f.role == plainRole && len(f.children) == 0
	switch {
	case isLeaf && (f.has(integers) || f.has(reals)):
		return k.number(f, at)
	case isLeaf && f.has(offsets):
		return k.lengths(f, at)
	case f.role == plainRole && f.has() && len(f.children) == 1: // an array, enum or atomic
		return k.field(f.children[0], at.member())
	case f.role == collectionRole && f.has(offsets) && len(f.children) == 1:
		ends := k.slot(f.columns[0], schema.Int64, at)
		item := k.field(f.children[0], at.item())
		return plan{schema.ListOf(item.Type), &listNode{ends, item.node}}
	case f.role == recordRole && f.has():
		return k.record(f, at)
	case f.role == variantRole && f.has(switches):
		return k.variant(f, at)
	case len(f.children) == 0 && f.has(offsets, integers) && f.columns[1].forms[0].bits == 8:
		return k.bytes(f, at)
	}
	return unknown(f, at, f.oddity())
}

// number takes the kind from the type, since the column may be narrower, as that of a Double32_t is.
func (k *compiler) number(f *field, at place) plan {
	c := f.columns[0]
	kind := cmp.Or(numberKinds[f.typeName], c.forms[0].natural)
	if kind.IsFloat() != c.holds(reals) {
		return unknown(f, at, f.oddity())
	}
	return plan{schema.Of(kind), numberNode{k.slot(c, kind, at)}}
}

func (k *compiler) lengths(f *field, at place) plan {
	kind := schema.Uint64
	if strings.HasSuffix(f.typeName, "<std::uint32_t>") {
		kind = schema.Uint32
	}
	return plan{schema.Of(kind), lengthsNode{k.slot(f.columns[0], schema.Int64, at)}}
}

// bytes returns the plan for a field that has a run of bytes for each value.
func (k *compiler) bytes(f *field, at place) plan {
	form := f.columns[1].forms[0]
	ends := k.slot(f.columns[0], schema.Int64, at)
	data := k.slot(f.columns[1], form.natural, at.item())
	raw := &listNode{ends, numberNode{data}}
	switch {
	case f.role == streamerRole:
		return k.streamed(f, raw, data)
	case f.role == plainRole && form.code == charCode:
		return plan{schema.Of(schema.String), raw}
	}
	return plan{schema.OpaqueBecause(fmt.Sprintf("field %s %s", f.name, f.oddity())), raw}
}

func (k *compiler) record(f *field, at place) plan {
	var r wire.Record
	var members recordNode
	for i, child := range f.children {
		member := k.field(child, at.member())
		name := child.name
		switch inherited, isRecord := member.node.(recordNode); {
		case f.is("std::pair") && len(f.children) == 2:
			name = [...]string{"first", "second"}[i]
		case !strings.HasPrefix(name, ":"): // not a base class
		case isRecord || child.role == recordRole && member.Kind == schema.Record:
			r.Fields = append(r.Fields, member.Fields...)
			members = append(members, inherited...)
			continue
		default:
			name = legacyName(k.catalog, child.typeName)
		}
		r.Add(name, member.Type)
		members = append(members, member.node)
	}
	if len(members) == 0 {
		return plan{r.Type(f.typeName), hollow(f, at)}
	}
	return plan{r.Type(f.typeName), members}
}

func (k *compiler) variant(f *field, at place) plan {
	var r wire.Record
	n := &variantNode{switches: k.slot(f.columns[0], 0, at)}
	for _, child := range f.children {
		alternative := k.field(child, at.item())
		r.Add(child.name, schema.ListOf(alternative.Type))
		n.alternatives = append(n.alternatives, alternative.node)
	}
	return plan{r.Type(f.typeName), n}
}

func hollow(f *field, at place) node { return hollowNode{field: f, bounded: at.perEntry != 1} }

// unknown returns the plan for a field whose bytes cannot even be divided among its values.
func unknown(f *field, at place, why string) plan {
	return plan{schema.OpaqueBecause(fmt.Sprintf("field %s %s, so its values are left out", f.name, why)), hollow(f, at)}
}

// oddity says what is unknown about a field.
func (f *field) oddity() string {
	if f.role > streamerRole {
		return fmt.Sprintf("has the unknown structural role %d", f.role)
	}
	for _, c := range f.columns {
		for _, p := range c.forms {
			if p.encoding == nil {
				return fmt.Sprintf("has a column of the unknown type %#02x with %d bits", p.code, p.bits)
			}
		}
	}
	return fmt.Sprintf("has columns or subfields that do not suit its type %q", f.typeName)
}
