package npy

import (
	"fmt"

	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/schema"
)

const extension = ".npy"

// plan says which files hold a tree or an object. It follows from the schemas alone, so a manifest has no say in
// which paths are opened.
type plan struct {
	path  string
	nodes []columnar.Node
	files []*file
	// directories are those that nothing before it had, parents first.
	directories []string
}

// file is an array, at its Path from the top of the store.
type file struct {
	*columnar.Array
	// links are the other paths with the same content.
	links []string
	// single marks the one row of an object, which needs no axis.
	single bool
	// start is the size of the header.
	start int64
}

func (f *file) width() int64 { return int64(f.Row.Width()) }

// planner places trees and objects, in the order in which they are added.
type planner struct {
	top *directory
	// shared has the directories above them, and uses counts the names given in each.
	shared map[childKey]*directory
	uses   map[childKey]int
}

type childKey struct {
	parent *directory
	name   string
}

func newPlanner() *planner {
	p := &planner{newDirectory(""), map[childKey]*directory{}, map[childKey]int{}}
	p.top.claim(columnar.OwnName, "")
	return p
}

// plan places a tree, or an object that is described as a tree of one product.
func (p *planner) plan(tree *schema.Tree, isObject bool) (*plan, error) {
	if len(tree.Path) > schema.MaxDepth {
		return nil, fmt.Errorf("a path has %d names, and the limit is %d", len(tree.Path), schema.MaxDepth)
	}
	result, parent, last := new(plan), p.top, len(tree.Path)-1
	for _, name := range tree.Path[:last] {
		key := childKey{parent, name}
		if p.shared[key] == nil {
			p.shared[key] = result.addDirectory(parent, p.link(key))
		}
		parent = p.shared[key]
	}
	var whole columnar.Link
	if result.nodes, whole.Children = columnar.Plan(tree); isObject {
		whole = whole.Children[0]
	}
	whole.Name = p.link(childKey{parent, tree.Path[last]})
	result.path = result.add(parent, whole, isObject)
	return result, nil
}

// link returns the link that the columns layout has for the next use of a name.
func (p *planner) link(key childKey) string {
	var reserved []string
	if key.parent == p.top {
		reserved = []string{columnar.OwnName}
	}
	p.uses[key]++
	return columnar.Numbered(columnar.EscapeName(key.name, reserved...), p.uses[key])
}

func (p *plan) addDirectory(parent *directory, link string) *directory {
	d := newDirectory(parent.claim(link, ""))
	p.directories = append(p.directories, d.path)
	return d
}

// add places a link with all that it leads to, and returns its path.
func (p *plan) add(parent *directory, link columnar.Link, single bool) string {
	a := link.Array
	if a == nil {
		d := p.addDirectory(parent, link.Name)
		for _, child := range link.Children {
			p.add(d, child, single && !link.IsList)
		}
		return d.path
	}
	path := parent.claim(link.Name, extension)
	if a.Path != "" {
		p.files[a.Index].links = append(p.files[a.Index].links, path)
		return path
	}
	a.Index, a.Path = len(p.files), path
	f := &file{Array: a, single: single}
	f.start, p.files = int64(len(f.header(0))), append(p.files, f)
	return path
}
