package eventid

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// The places of an event's number, run and block in CMS's EDM files and in NanoAOD.
var (
	eventPaths = []string{"EventAuxiliary/id_/event_", "event"}
	runPaths   = []string{"EventAuxiliary/id_/run_", "run"}
	blockPaths = []string{"EventAuxiliary/id_/luminosityBlock_", "EventAuxiliary/luminosityBlock_", "luminosityBlock"}
)

// identifier is where a tree has one of the numbers that identify an event. Its product is -1 if it has none.
type identifier struct {
	product int
	route   []int
}

// findIdentifier returns the first of some paths, each a product and members within it, that leads to an integer.
func findIdentifier(tree *schema.Tree, paths []string) identifier {
	for _, path := range paths {
		names := strings.Split(path, "/")
		p := slices.IndexFunc(tree.Products, func(p schema.Product) bool { return strings.TrimSuffix(p.Name, ".") == names[0] })
		if p < 0 {
			continue
		}
		if route, ok := routeToInteger(tree.Products[p].Type, names[1:]); ok {
			return identifier{p, route}
		}
	}
	return identifier{product: -1}
}

func routeToInteger(t *schema.Type, members []string) (route []int, ok bool) {
	for _, name := range members {
		i := slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == name })
		if i < 0 {
			return nil, false
		}
		t = t.Fields[i].Type
		route = append(route, i)
	}
	return route, schema.Int8 <= t.Kind && t.Kind <= schema.Uint64 && len(t.Dims) == 0
}

// in returns the identifier's column, or nil if a batch does not have it.
func (id identifier) in(b *events.Batch) *events.Column {
	i := slices.Index(b.Products, id.product)
	if i < 0 {
		return nil
	}
	c := &b.Columns[i]
	for _, member := range id.route {
		c = &c.Children[member]
	}
	return c
}
