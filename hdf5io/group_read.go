package hdf5io

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Group is a group open for reading. Hard links can form cycles, so a walk should note each Address.
type Group struct {
	object
	links named[link]
}

func newGroup(o object, h header) (g *Group, err error) {
	g = &Group{object: o}
	if table, ok := h.find(msgSymbolTable); ok {
		g.links, err = o.file.readSymbolTable(table)
	} else {
		g.links, err = linkKind.read(o.file, h)
	}
	return g, err
}

// Names returns the names of the children, in stored order.
func (g *Group) Names() []string { return slices.Clone(g.links.names) }

// Has reports whether the group has a child of that name.
func (g *Group) Has(name string) bool {
	_, ok := g.links.get(name)
	return ok
}

// Open reads the object at a path below g: a name, or names joined by slashes. It follows soft links.
// Nothing is cached, so keep an object that is needed again. If there is none, the error matches [fs.ErrNotExist].
func (g *Group) Open(path string) (Object, error) {
	if err := g.file.reads.enter(); err != nil {
		return nil, within(g.path, err)
	}
	defer g.file.reads.leave()
	hops := 0
	return g.walk(path, &hops)
}

// walk follows a path. hops counts the names in the soft links that have been met.
func (g *Group) walk(path string, hops *int) (Object, error) {
	var current Object = g
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		parent, err := as[*Group](current, "group")
		if err != nil {
			return nil, err
		}
		current, err = parent.child(name, hops)
		if err != nil {
			return nil, err
		}
	}
	return current, nil
}

// Group is Open for an object that must be a group.
func (g *Group) Group(path string) (*Group, error) {
	o, err := g.Open(path)
	if err != nil {
		return nil, err
	}
	return as[*Group](o, "group")
}

// Dataset is Open for an object that must be a dataset.
func (g *Group) Dataset(path string) (*Dataset, error) {
	o, err := g.Open(path)
	if err != nil {
		return nil, err
	}
	return as[*Dataset](o, "dataset")
}

func as[T Object](o Object, what string) (T, error) {
	t, ok := o.(T)
	if !ok {
		return t, fmt.Errorf("%s is not a %s", o.Path(), what)
	}
	return t, nil
}

func (g *Group) child(name string, hops *int) (Object, error) {
	l, ok := g.links.get(name)
	if !ok {
		return nil, within(g.path, &kindError{fmt.Sprintf("no object %q", name), fs.ErrNotExist})
	}
	path := childPath(g.path, name)
	switch l.kind {
	case hardLink:
		return g.file.open(path, l.address)
	case softLink:
		return g.follow(path, l.target, hops)
	}
	return nil, within(path, unsupported("external or user-defined link"))
}

// follow opens the target of the soft link at a path.
func (g *Group) follow(path, target string, hops *int) (Object, error) {
	const maxHops = 128
	*hops += 1 + strings.Count(target, "/")
	if *hops > maxHops {
		return nil, within(path, unsupported("soft links that loop, or lead through over %d names", maxHops))
	}
	if strings.HasPrefix(target, "/") {
		g = g.file.root
	}
	o, err := g.walk(target, hops)
	if *hops > maxHops {
		return nil, err // without a prefix for each turn of the loop
	}
	if err != nil {
		return nil, within(path, err)
	}
	return g.file.open(path, o.Address())
}
