package recipe

import (
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// Keep and Drop apply to what the steps leave. A glob that matches no product, and has a dot, is tried on members.

// offer is the products of a tree that globs can choose.
type offer struct {
	*planned
	tree *schema.Tree
	// from has the index of each product among those that the steps leave.
	from []int
}

func (t *planned) offer() offer {
	o := offer{planned: t, tree: new(*t.checked.Tree)}
	o.tree.Products = nil
	offered := len(t.Whole.Schema().Products) - t.Unoffered
	for i, product := range t.checked.Tree.Products {
		if t.Origin(i) < offered {
			o.tree.Products = append(o.tree.Products, product)
			o.from = append(o.from, i)
		}
	}
	return o
}

// choose gives each tree its products, and returns the globs that match nothing.
func (p *planner) choose() []spelling.NoMatchError {
	var offers []offer
	var trees []*schema.Tree
	for _, t := range p.trees {
		o := t.offer()
		offers = append(offers, o)
		trees = append(trees, o.tree)
	}
	chosen, misses := p.Choose(trees, p.Keep, p.Drop)
	more := p.positions()
	misses = slices.DeleteFunc(misses, func(miss spelling.NoMatchError) bool {
		if miss.Option != KeepOption {
			return false
		}
		owners := p.keepMembers(offers, chosen, miss.Glob)
		more = append(more, owners...)
		return len(owners) > 0 || p.matchesAddition(miss.Glob)
	})
	if len(more) > 0 {
		chosen, _ = p.Choose(trees, slices.Concat(p.Keep, more), p.Drop)
	}
	misses = slices.DeleteFunc(misses, func(miss spelling.NoMatchError) bool {
		return miss.Option == DropOption && p.dropMembers(offers, miss.Glob)
	})
	for i, o := range offers {
		o.take(chosen[i])
	}
	return misses
}

// positions returns the paths of the products that trace a row to its item, if they have to be added to Keep.
func (p *planner) positions() (paths []string) {
	for _, t := range p.trees {
		for i, product := range t.checked.Tree.Products {
			collection, isPosition := strings.CutSuffix(product.Name, "_position")
			makesIt := func(s Step) bool { return s.Kind == Rows && strings.Trim(s.Text, "` ") == collection }
			if len(p.Keep) > 0 && isPosition && t.Origin(i) < 0 && slices.ContainsFunc(t.list, makesIt) {
				paths = append(paths, t.Path+"/"+product.Name)
			}
		}
	}
	return paths
}

// matchesAddition reports whether a glob matches a product that is added after the choice.
func (p *planner) matchesAddition(pattern string) bool {
	for name := range p.Additions() {
		if len(spelling.Match(pattern, []string{name})) > 0 {
			return true
		}
	}
	return false
}

// memberMatcher returns the test of a glob for the full names of a tree's members.
func memberMatcher(pattern, tree string) func(string) bool {
	compiled, err := glob.Compile(pattern)
	return func(name string) bool {
		return name == pattern || err == nil && (compiled.Match(name) || compiled.Match(tree+"/"+name))
	}
}

// eachMatch calls found for each product that has members which match a glob.
func (p *planner) eachMatch(offers []offer, pattern string, found func(tree, product int, members []string)) {
	if p.WholeProducts || !strings.Contains(pattern, ".") {
		return
	}
	for tree, o := range offers {
		matches := memberMatcher(pattern, o.Path)
		for i := range o.tree.Products {
			if members := shape.MatchMembers(&o.tree.Products[i], matches); len(members) > 0 {
				found(tree, i, members)
			}
		}
	}
}

// keepMembers keeps the members that match a glob, and returns the paths of their products.
func (p *planner) keepMembers(offers []offer, chosen [][]int, pattern string) (owners []string) {
	p.eachMatch(offers, pattern, func(tree, product int, members []string) {
		o := offers[tree]
		name := o.tree.Products[product].Name
		owners = append(owners, o.Path+"/"+name)
		if !o.HasEvents || !slices.Contains(chosen[tree], product) { // or else another glob keeps all of it
			o.plan.setMembers(name, append(o.plan.Members[name], members...))
		}
	})
	return owners
}

// dropMembers drops the members that match a glob, and reports whether there are any.
func (p *planner) dropMembers(offers []offer, pattern string) (matched bool) {
	p.eachMatch(offers, pattern, func(tree, product int, members []string) {
		o := offers[tree]
		owner := &o.tree.Products[product]
		kept, isNarrowed := o.plan.Members[owner.Name]
		if !isNarrowed {
			kept = shape.MatchMembers(owner, func(string) bool { return true })
		}
		o.plan.setMembers(owner.Name, slices.DeleteFunc(kept, func(name string) bool { return slices.Contains(members, name) }))
		matched = true
	})
	return matched
}

func (p *Plan) setMembers(product string, members []string) {
	if p.Members == nil {
		p.Members = map[string][]string{}
	}
	p.Members[product] = members
}

// take notes the chosen products. Those that the steps make are noted by name, since their indices depend on the types.
func (o offer) take(chosen []int) {
	members := o.plan.Members
	o.plan.Members = nil
	o.Products = nil
	for _, i := range chosen {
		name := o.tree.Products[i].Name
		if kept, isNarrowed := members[name]; isNarrowed && len(kept) == 0 {
			continue
		} else if isNarrowed {
			o.plan.setMembers(name, kept)
		}
		o.outputs = append(o.outputs, o.from[i])
		origin := o.Origin(o.from[i])
		if origin < 0 {
			o.plan.Made = append(o.plan.Made, name)
			origin = indexOf(o.Whole.Schema(), name) // a product that is replaced counts as chosen
		}
		if origin < 0 {
			o.plan.Added = append(o.plan.Added, name)
		} else {
			o.Products = append(o.Products, origin)
		}
	}
	slices.Sort(o.Products)
}

// Described is a source that has a schema and nothing to read.
type Described struct{ Tree *schema.Tree }

// Schema returns the tree.
func (d Described) Schema() *schema.Tree { return d.Tree }

// Streams returns none.
func (Described) Streams(int) []events.Stream { return nil }

// NewReader returns nil.
func (Described) NewReader([]int) events.Reader { return nil }
