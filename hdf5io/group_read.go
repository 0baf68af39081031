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

func newGroup(o object, h header) (*Group, error) {
	info, _ := h.find(msgLinkInfo)
	if err := checkCompact(info, "link", 8); err != nil {
		return nil, err
	}
	g := &Group{object: o}
	return g, decodeEach(h, msgLink, &g.links, func(c *cursor) (string, link) {
		l := decodeLink(c)
		return l.name, l
	})
}

// Names returns the names of the children, in stored order.
func (g *Group) Names() []string { return slices.Clone(g.links.names) }

// Has reports whether the group has a child of that name.
func (g *Group) Has(name string) bool {
	_, ok := g.links.get(name)
	return ok
}

// Open reads the object at a path below g: a name, or names joined by slashes. Nothing is cached,
// so keep an object that is needed again. If there is none, the error matches [fs.ErrNotExist].
func (g *Group) Open(path string) (Object, error) {
	var current Object = g
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		parent, err := as[*Group](current, "group")
		if err != nil {
			return nil, err
		}
		if current, err = parent.child(name); err != nil {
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

func (g *Group) child(name string) (Object, error) {
	l, ok := g.links.get(name)
	if !ok {
		return nil, within(g.path, &nameError{fmt.Sprintf("no object %q", name), fs.ErrNotExist})
	}
	path := childPath(g.path, name)
	if l.kind != hardLink {
		return nil, within(path, unsupported("soft or external link"))
	}
	return g.file.open(path, l.address)
}
