package ttree

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// counter is the branch with the lengths of some lists.
type counter struct {
	name string
	// product is the one that has the lengths already, or -1.
	product int
	// list is the first of those that it counts.
	list int
}

// family is lists that the schema gives one counter, or a list that has none.
type family struct {
	lists []int
	// recorded is the name of the counter that they had, if a new branch can take it.
	recorded string
	// candidates are the products that may hold their lengths, the likeliest first.
	candidates []int
}

// collection is families of one prefix, such as Jet_pt and Jet_eta, whose lengths have agreed so far.
type collection struct {
	prefix   string
	families []*family
}

// proposeCollections assumes that all lists of one prefix have the same lengths.
func (p *Plan) proposeCollections(named map[string]int) (collections []*collection) {
	byCounter := map[string]*family{}
	byPrefix := map[string]*collection{}
	for i, list := range p.tree.Products {
		if list.Type.Kind != schema.List {
			continue
		}
		if f := byCounter[list.Counter]; f != nil && list.Counter != "" {
			f.lists = append(f.lists, i)
			continue
		}
		prefix := schema.Prefix(list.Name)
		if list.Type.Optional {
			prefix = list.Name // it is a single value, and no column of a collection
		}
		if byPrefix[prefix] == nil {
			byPrefix[prefix] = &collection{prefix: prefix}
			collections = append(collections, byPrefix[prefix])
		}
		byCounter[list.Counter] = p.newFamily(i, prefix, named)
		byPrefix[prefix].families = append(byPrefix[prefix].families, byCounter[list.Counter])
	}
	return collections
}

func (p *Plan) newFamily(first int, prefix string, named map[string]int) *family {
	list := p.tree.Products[first]
	recorded := list.Counter[strings.LastIndexByte(list.Counter, '/')+1:]
	f := &family{lists: []int{first}}
	for _, name := range []string{recorded, "n" + list.Name, "n" + prefix} {
		if i, ok := named[name]; ok && isInteger(p.tree.Products[i].Type) {
			f.candidates = append(f.candidates, i)
		}
	}
	f.candidates = slices.Compact(f.candidates)
	// The lists of an RNTuple that has no field for their lengths name one of themselves as their counter.
	i, isProduct := named[recorded]
	namesList := isProduct && p.tree.Products[i].Type.Kind == schema.List
	if isLeafName(recorded) && !namesList {
		f.recorded = recorded
	}
	return f
}

// inDoubt returns the products that have to be read to check a collection and its counters.
func (c *collection) inDoubt() (products []int) {
	for _, f := range c.families {
		if len(c.families) > 1 || len(f.candidates) > 0 {
			products = append(products, f.lists[0])
			products = append(products, f.candidates...)
		}
	}
	return products
}

// check drops the candidates that some entries prove wrong, and returns the parts of the collection that agree in them.
func (c *collection) check(column func(product int) *events.Column) (parts []*collection) {
	for _, f := range c.families {
		f.candidates = slices.DeleteFunc(f.candidates, func(i int) bool { return !counts(column(i), column(f.lists[0])) })
		i := slices.IndexFunc(parts, func(part *collection) bool {
			return column(part.families[0].lists[0]).SameEnds(column(f.lists[0]))
		})
		if i < 0 {
			i = len(parts)
			parts = append(parts, &collection{prefix: c.prefix})
		}
		parts[i].families = append(parts[i].families, f)
	}
	return parts
}

func (c *collection) countLists() (lists int) {
	for _, f := range c.families {
		lists += len(f.lists)
	}
	return lists
}

// recorded returns the name of the counter that the lists had, unless they had several.
func (c *collection) recorded() (name string) {
	for _, f := range c.families {
		if name != "" && f.recorded != "" && f.recorded != name {
			return ""
		}
		name = cmp.Or(name, f.recorded)
	}
	return name
}

func isInteger(t *schema.Type) bool {
	return t.Kind.IsNumber() && !t.Kind.IsFloat() && t.Kind != schema.Bool && len(t.Dims) == 0
}

// counts reports whether some integers are the lengths of some lists, even to go-hep, which takes them all as signed.
func counts(integers, lists *events.Column) bool {
	most := int64(math.MaxInt64) >> (64 - 8*integers.Type.Width())
	for row, end := range lists.Ends {
		if n := integers.Int(row); n > most || n != end-lists.Offset(row) {
			return false
		}
	}
	return true
}

// assignCounters gives each list the product that holds its lengths or, failing that, the counter of its collection.
func (p *Plan) assignCounters(collections []*collection, named map[string]int) {
	largest := map[string]*collection{}
	for _, c := range collections {
		if other := largest[c.prefix]; other == nil || c.countLists() > other.countLists() {
			largest[c.prefix] = c
		}
	}
	for _, c := range collections {
		var shared *counter
		first := c.families[0].lists[0]
		switch i := slices.IndexFunc(c.families, func(f *family) bool { return len(f.candidates) > 0 }); {
		case i >= 0:
			shared = p.keptCounter(c.families[i])
		case c == largest[c.prefix]:
			shared = p.addCounter(cmp.Or(c.recorded(), "n"+c.prefix), first, named)
		default:
			shared = p.addCounter(cmp.Or(c.recorded(), "n"+p.tree.Products[first].Name), first, named)
		}
		for _, f := range c.families {
			for _, list := range f.lists {
				p.counterOf[list] = cmp.Or(p.keptCounter(f), shared)
			}
		}
	}
}

// keptCounter returns nil if no product holds the lengths of a family.
func (p *Plan) keptCounter(f *family) *counter {
	if len(f.candidates) == 0 {
		return nil
	}
	return &counter{name: p.tree.Products[f.candidates[0]].Name, product: f.candidates[0], list: f.lists[0]}
}

// addCounter makes a counter for the lengths of a list, with a name that nothing else has.
func (p *Plan) addCounter(name string, list int, named map[string]int) *counter {
	for _, taken := named[name]; taken; _, taken = named[name] {
		name += "_"
	}
	named[name] = -1
	p.Added = append(p.Added, name)
	return &counter{name: name, product: -1, list: list}
}
