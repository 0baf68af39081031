package npy

import (
	"fmt"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

const extension = ".npy"

// plan says which files hold a tree or an object. It follows from the schemas alone, so a manifest has no say in
// which paths are opened.
type plan struct {
	path  string
	nodes []columnar.Node
	files []*file
	// above has the parent directories that no earlier item has made, and directories has the item's own directories.
	// In both, parents come first.
	above, directories []string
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
	var above []string
	parent := p.top
	last := len(tree.Path) - 1
	for _, name := range tree.Path[:last] {
		key := childKey{parent, name}
		if p.shared[key] == nil {
			p.shared[key] = newDirectory(parent.claim(p.link(key), ""))
			above = append(above, p.shared[key].path)
		}
		parent = p.shared[key]
	}
	link := p.link(childKey{parent, tree.Path[last]})
	result := planAt(tree, isObject, func(extension string) string { return parent.claim(link, extension) })
	result.above = above
	return result, nil
}

// planAt plans a tree or an object at the path that place returns for a file's extension, or for "" if it is a directory.
func planAt(tree *schema.Tree, isObject bool, place func(extension string) string) *plan {
	result := new(plan)
	var whole columnar.Link
	result.nodes, whole.Children = columnar.Plan(tree)
	if isObject {
		whole = whole.Children[0]
	}
	result.path = place(extensionOf(whole))
	result.add(result.path, whole, isObject)
	return result
}

func extensionOf(link columnar.Link) string {
	if link.Array == nil {
		return ""
	}
	return extension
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

// add places a link at a path, with all that it leads to.
func (p *plan) add(path string, link columnar.Link, single bool) {
	switch a := link.Array; {
	case a == nil:
		d := newDirectory(path)
		p.directories = append(p.directories, path)
		for _, child := range link.Children {
			p.add(d.claim(child.Name, extensionOf(child)), child, single && !link.IsList)
		}
	case a.Path != "":
		p.files[a.Index].links = append(p.files[a.Index].links, path)
	default:
		a.Index = len(p.files)
		a.Path = path
		f := &file{Array: a, single: single}
		f.start = int64(len(f.header(0)))
		p.files = append(p.files, f)
	}
}
