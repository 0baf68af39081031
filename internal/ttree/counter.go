package ttree

import (
	"math"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// counter is the branch with the lengths of a group of lists.
type counter struct {
	name string
	// product is the one that has the lengths already, or -1.
	product int
	// list is the first of the group.
	list int
}

// proposeCounters gives each group of lists a counter: a product with a likely name, if there is one.
func (p *Plan) proposeCounters(named map[string]int) (counters []*counter) {
	for _, group := range p.tree.Groups() {
		list := p.tree.Products[group[0]]
		if list.Type.Kind != schema.List {
			continue
		}
		c := &counter{name: "n" + list.Name, product: -1, list: group[0]}
		recorded := list.Counter[strings.LastIndexByte(list.Counter, '/')+1:]
		collection, _, _ := strings.Cut(list.Name, "_")
		for _, name := range []string{recorded, c.name, "n" + collection} {
			if i, ok := named[name]; ok && isInteger(p.tree.Products[i].Type) {
				c.product = i
				break
			}
		}
		if isLeafName(recorded) {
			c.name = recorded
		}
		for _, i := range group {
			p.counterOf[i] = c
		}
		counters = append(counters, c)
	}
	return counters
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

// nameCounters gives the new counters names that nothing else has.
func (p *Plan) nameCounters(counters []*counter, named map[string]int) {
	for _, c := range counters {
		if c.product >= 0 {
			c.name = p.tree.Products[c.product].Name
			continue
		}
		for _, taken := named[c.name]; taken; _, taken = named[c.name] {
			c.name += "_"
		}
		named[c.name] = -1
		p.Added = append(p.Added, c.name)
	}
}
