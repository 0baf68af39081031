package layout

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// The caller's attributes are kept twice: in the catalog, and as HDF5 attributes for other readers.

// reservedAttrs are the names that the format uses on some tree or product. The caller's attributes cannot have them.
var reservedAttrs = []string{
	versionAttr, entriesAttr, titleAttr, classAttr, datatypeAttr, stringAttr, opaqueAttr, classnameAttr, lossyAttr, worstErrorAttr,
	encodingAttr,
}

// SetAttributes gives attributes to the file's root group. They are added to those that the file has, and win over them.
func (w *Writer) SetAttributes(attributes schema.Attributes) error {
	normal, err := attributes.Normalized()
	if err != nil {
		return err
	}
	if _, taken := normal[versionAttr]; taken {
		return errReserved(versionAttr)
	}
	w.attributes = w.attributes.With(normal)
	return nil
}

// Attributes returns the attributes that [Writer.SetAttributes] gave the file. Those of trees and products are in their schemas.
func (f *File) Attributes() schema.Attributes { return f.attributes.With(nil) }

func errReserved(name string) error {
	return fmt.Errorf("attribute %q: the file format uses that name; choose another", name)
}

// sortedAttrs lists attributes by name, and adds a suffix to each name.
func sortedAttrs(attributes schema.Attributes, suffix string) (attrs []attribute) {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		attrs = append(attrs, attribute{name + suffix, attributes[name]})
	}
	return attrs
}

// callerAttrs returns the HDF5 attributes that show those of a tree's schema, by the link of the product that gets them.
// The tree's group has the empty link. A product in a compound has no object, so the group gets "NAME PRODUCT".
func (p *plan) callerAttrs(tree *schema.Tree) (map[string][]attribute, error) {
	byLink := map[string][]attribute{"": sortedAttrs(tree.Attributes, "")}
	productNames := sync.OnceValue(func() []string { return columnar.ProductNames(tree) })
	for i, product := range tree.Products {
		if len(product.Attributes) == 0 {
			continue
		}
		attrs := sortedAttrs(product.Attributes, "")
		if err := checkAttrNames(attrs, reservedAttrs); err != nil {
			return nil, fmt.Errorf("tree %q: product %q: %w", tree.Path, product.Name, err)
		}
		if p.compounds[p.nodes[i].Data] != nil {
			byLink[""] = append(byLink[""], sortedAttrs(product.Attributes, " "+productNames()[i])...)
		} else {
			byLink[p.links[i][0].name] = attrs
		}
	}
	reserved := slices.Clone(reservedAttrs)
	for _, a := range p.group.attrs {
		reserved = append(reserved, a.name)
	}
	if p.ids != nil {
		reserved = append(reserved, runAttr, lumisecAttr)
	}
	if err := checkAttrNames(byLink[""], reserved); err != nil {
		return nil, fmt.Errorf("tree %q: %w", tree.Path, err)
	}
	return byLink, nil
}

// checkAttrNames refuses a name that is reserved or repeated.
func checkAttrNames(attrs []attribute, reserved []string) error {
	seen := map[string]bool{}
	for _, a := range attrs {
		if seen[a.name] || slices.Contains(reserved, a.name) {
			return errReserved(a.name)
		}
		seen[a.name] = true
	}
	return nil
}

// expectCallerAttrs adds the attributes of a tree's schema to what a reader expects in the file.
func (p *plan) expectCallerAttrs(tree *schema.Tree) error {
	byLink, err := p.callerAttrs(tree)
	if err != nil {
		return err
	}
	p.group.attrs = append(p.group.attrs, byLink[""]...)
	for i := range p.group.children {
		child := &p.group.children[i]
		child.attrs = append(slices.Clip(child.attrs), byLink[child.name]...)
	}
	return nil
}

// setCallerAttrs writes the attributes of the tree's schema. It runs after those of other programs were carried over, so it wins.
func (t *treeWriter) setCallerAttrs() error {
	tree := t.before.Schema
	if !hasAttributes(tree) {
		return nil
	}
	// The plan of a continued tree is a reader's, which expects the old attributes and so would call them taken.
	p, err := t.options.plan(tree)
	if err != nil {
		return err
	}
	byLink, err := p.callerAttrs(tree)
	if err != nil {
		return err
	}
	if err := setAttrs(t.home.group, byLink[""]); err != nil {
		return err
	}
	for _, child := range p.group.children {
		target, err := t.home.group.Child(child.name)
		if err != nil {
			return err
		}
		if err := setAttrs(target, byLink[child.name]); err != nil {
			return err
		}
	}
	return nil
}

// addAttributes gives the tree's schema the attributes of earlier, and then those of later.
// Products are matched by name, and by their order where a name repeats.
func (t *treeWriter) addAttributes(earlier, later *schema.Tree) {
	if !hasAttributes(earlier) && !hasAttributes(later) {
		return
	}
	merged := *t.before.Schema
	merged.Attributes = earlier.Attributes.With(later.Attributes)
	merged.Products = slices.Clone(merged.Products)
	first := attributesByLink(earlier)
	second := attributesByLink(later)
	for i, link := range columnar.ProductNames(&merged) {
		merged.Products[i].Attributes = first[link].With(second[link])
	}
	t.before.Schema = &merged
	t.file.trees[t.index].Schema = &merged
}

func attributesByLink(tree *schema.Tree) map[string]schema.Attributes {
	byLink := map[string]schema.Attributes{}
	for i, link := range columnar.ProductNames(tree) {
		byLink[link] = tree.Products[i].Attributes
	}
	return byLink
}

func hasAttributes(tree *schema.Tree) bool {
	return len(tree.Attributes) > 0 || slices.ContainsFunc(tree.Products, func(p schema.Product) bool { return len(p.Attributes) > 0 })
}
