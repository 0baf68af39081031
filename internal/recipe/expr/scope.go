package expr

import (
	"slices"
	"strings"

	"example.org/root2h5/schema"
)

// Scope is what the names in an expression can refer to. It belongs to one goroutine.
type Scope struct {
	// Total gives the value of total(name), such as Runs.genEventSumw. If it is nil, total is refused.
	Total func(name string) (float64, error)
	// Resolve is for follow and isAvailable, which are refused if it is nil.
	Resolve Resolver

	tree *schema.Tree
	// names has those of the tree's products, made unique, and indices their positions.
	names   []string
	indices map[string]int
}

// NewScope returns the scope of a tree's products.
func NewScope(tree *schema.Tree) *Scope {
	s := &Scope{tree: tree, indices: make(map[string]int, len(tree.Products))}
	s.names = schema.UniqueNames(tree.Products, func(p schema.Product) string { return p.Name })
	for i, name := range s.names {
		s.indices[name] = i
	}
	return s
}

// Collection is a set of lists that have one length in each row.
type Collection struct {
	Name string
	// Lists has first the list that stands for them all when only the lengths are needed.
	Lists []List
	// Counter is the schema.Product.Counter of the first list.
	Counter string
}

// List is one of the lists of a collection: a product, or a member of one.
type List struct {
	// Use reads the lengths of the list.
	Use
	// Route leads through records from the product to the list.
	Route []int
}

// dynamicSuffix comes between the name of an ATLAS container and the dot before each of its members.
const dynamicSuffix = "AuxDyn"

// MemberName returns what follows the name of a collection in the name of a product: pt, in Jet_pt, Jet.pt and
// JetAuxDyn.pt. It returns "" if the product's name does not start so.
func MemberName(collection, product string) string {
	rest, ok := strings.CutPrefix(product, strings.TrimSuffix(collection, dynamicSuffix))
	if !ok {
		return ""
	}
	for _, separator := range []string{"_", ".", dynamicSuffix + ".", dynamicSuffix + "_"} {
		if member, ok := strings.CutPrefix(rest, separator); ok {
			return member
		}
	}
	return ""
}

// group is the products that are named after something, such as Jet_pt and Jet_eta.
type group struct {
	// products and names have, for each member, its index in the tree and its own name.
	products []int
	names    []string
	// depth is 1 for a collection, and 0 for one record in each row, such as MET.
	depth int
}

// group returns the products that are named after a collection or a record. If some of them are lists and others are
// not, the majority says which of the two it is.
func (s *Scope) group(name string) group {
	all := s.namedAfter(name, func(*schema.Product) bool { return true })
	lists := s.listsNamedAfter(name)
	position := slices.Index(all.names, "position")
	isRow := position >= 0 && s.tree.Products[all.products[position]].Type.Kind != schema.List
	_, hasCounter := s.indices["n"+name]
	if isRow || len(lists.products) == 0 || 2*len(lists.products) < len(all.products) && !hasCounter {
		return all
	}
	return lists
}

// listsNamedAfter leaves out a list that has a counter other than the collection's, as in NanoAOD.
func (s *Scope) listsNamedAfter(name string) group {
	counter := "n" + name
	counted := slices.ContainsFunc(s.tree.Products, func(p schema.Product) bool { return p.Counter == counter })
	g := s.namedAfter(name, func(p *schema.Product) bool {
		return p.Type.Kind == schema.List && (!counted || p.Counter == "" || p.Counter == counter)
	})
	g.depth = 1
	return g
}

func (s *Scope) namedAfter(name string, accept func(*schema.Product) bool) (g group) {
	for i := range s.tree.Products {
		p := &s.tree.Products[i]
		if member := MemberName(name, s.names[i]); member != "" && p.Entries == s.tree.Entries && accept(p) {
			g.products = append(g.products, i)
			g.names = append(g.names, member)
		}
	}
	return g
}

// companionsOf returns the products that have joined a record or a list of records, by being named after it.
func (s *Scope) companionsOf(name string, depth int) group {
	return s.namedAfter(name, func(p *schema.Product) bool {
		// Older podio files number the contents of vector members, as in Tracks_0.
		numbered := strings.Trim(MemberName(name, p.Name), "0123456789") == ""
		return !numbered && (depth == 0 || p.Type.Kind == schema.List)
	})
}

// leader returns the place of the member to read for the lengths: pt, which is mostly read anyway, or else the first.
func (g group) leader() int { return max(0, slices.Index(g.names, "pt")) }

// Collection returns the collection that a text names.
func (s *Scope) Collection(text string) (*Collection, error) {
	c := s.checker(text)
	n, err := c.checkFrom(0)
	if err != nil {
		return nil, err
	}
	return c.collectionOf(n, 0)
}

func (c *checker) collectionOf(n *node, at int) (*Collection, error) {
	if n.collection == nil {
		return nil, c.errorAt(at, "this is %v, not the name of a collection", n.typ)
	}
	return n.collection, nil
}

// newCollection returns the collection of some lists and of the list products in a group.
func (s *Scope) newCollection(name string, lists []List, g group) *Collection {
	products := slices.Clone(g.products)
	if len(lists) == 0 {
		leader := g.leader()
		products[0], products[leader] = products[leader], products[0]
	}
	for i, p := range s.tree.Products {
		isContainer := p.Name == strings.TrimSuffix(name, dynamicSuffix) && p.Type.IsPlaceholder()
		if (p.Counter == "n"+name || isContainer) && !slices.Contains(products, i) && (len(lists) == 0 || lists[0].Product != i) {
			products = append(products, i)
		}
	}
	for _, product := range products {
		lists = append(lists, List{Use: Use{Product: product}})
	}
	return &Collection{Name: name, Lists: lists, Counter: s.tree.Products[lists[0].Product].Counter}
}

// routeToList returns the part of a route that comes before its first list.
func routeToList(t *schema.Type, route []int) []int {
	steps := 0
	for ; t.Kind != schema.List; steps++ {
		t = t.Fields[route[steps]].Type
	}
	return route[:steps]
}
