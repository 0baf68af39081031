package layout

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
)

// With [Options].AtRoot, the root group has a second hard link to each product and compound of one tree.

// wantsRootLinks reports whether a tree that is being opened is the one that Options.AtRoot means.
func (w *Writer) wantsRootLinks(path []string) bool {
	if !w.options.AtRoot || w.hasAtRoot {
		return false
	}
	if w.options.EventTree == nil {
		return len(w.trees) == 0 || slices.Equal(path, w.trees[0].Schema.Path)
	}
	return slices.Equal(path, w.options.EventTree)
}

// rootLinks returns the links of a tree's group that the root group would also get: all but Event_IDs.
func (p *plan) rootLinks() (links []string) {
	for _, child := range p.group.children {
		if p.ids == nil || child.array != p.ids {
			links = append(links, child.name)
		}
	}
	return links
}

func (t *treeWriter) linkAtRoot() error {
	for _, link := range t.plan.rootLinks() {
		child, err := t.home.group.Child(link)
		if err != nil {
			return err
		}
		err = t.file.file.Root().Link(link, child)
		if errors.Is(err, fs.ErrExist) {
			return errRootClash(link)
		}
		if err != nil {
			return err
		}
		t.file.rootLinks[link] = true
	}
	t.file.trees[t.index].AtRoot = true
	t.file.hasAtRoot = true
	return nil
}

// inheritRootLinks notes the links that a continued file has already.
func (w *Writer) inheritRootLinks(t *source) error {
	links, err := t.rootLinks()
	for _, link := range links {
		w.rootLinks[link] = true
	}
	return err
}

func errRootClash(link string) error {
	return fmt.Errorf("with Options.AtRoot, the root group would have both a product and another object called %q; rename or drop one", link)
}

// rootLinks returns the links that the tree has in the root group, if any.
func (t *source) rootLinks() ([]string, error) {
	if !t.entry.AtRoot {
		return nil, nil
	}
	p, err := t.plan()
	if err != nil {
		return nil, err
	}
	return p.rootLinks(), nil
}

// checkRootLinks returns the tree's links in the root group, if each still leads to its product.
func (t *source) checkRootLinks() ([]string, error) {
	links, err := t.rootLinks()
	if err != nil {
		return nil, err
	}
	group, err := t.group()
	if err != nil {
		return nil, err
	}
	for _, link := range links {
		atRoot, err := openAs[hdf5io.Object](t.file.root, link)
		if err != nil {
			return nil, err
		}
		inTree, err := openAs[hdf5io.Object](group, link)
		if err != nil {
			return nil, err
		}
		if atRoot.Address() != inTree.Address() {
			return nil, columnar.Altered(atRoot.Path(), "it is no longer the same object as %s", inTree.Path())
		}
	}
	return links, nil
}
