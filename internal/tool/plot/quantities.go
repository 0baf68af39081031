package plot

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// asExpression takes a text for a product's name, however odd, before it takes it for an expression.
func asExpression(text string, tree *schema.Tree) string {
	if slices.ContainsFunc(tree.Products, func(p schema.Product) bool { return p.Name == text }) {
		return "`" + strings.ReplaceAll(text, "`", "``") + "`"
	}
	return text
}

func newQuantity(text string, tree *schema.Tree) (*expr.Quantity, error) {
	return expr.NewQuantity(asExpression(text, tree), tree)
}

// alongside returns a quantity that is repeated along the lists of another, and that gives nothing where that one fails.
func alongside(text, other string, tree *schema.Tree) (*expr.Quantity, error) {
	return expr.NewQuantity(fmt.Sprintf("where(isnan(%s), %[2]s, %[2]s)", asExpression(other, tree), asExpression(text, tree)), tree)
}

// contents is the description of a sample, in which the quantities are looked for.
type contents struct {
	*dataset.Dataset
	name string
	// scans has one for each tree in which a quantity has been found.
	scans []*scan
}

func describe(ctx context.Context, sample Sample, o Options) (*contents, error) {
	reading := o.Reading
	if len(reading.Shaping.Steps)+len(reading.Shaping.Samples) == 0 { // or else a later step may rely on the cut
		reading.Shaping.Cut = "" // it is meant for the trees that have the quantities, which are not known yet
	}
	d, err := dataset.Describe(ctx, sample.Inputs, reading, dataset.Options{Resources: o.Resources})
	return &contents{Dataset: d, name: remote.Redact(sample.Name)}, err
}

// expand replaces each quantity that is nothing but a glob by the products of the event trees that it matches.
func (c *contents) expand(quantities []string) (all []string) {
	var names []string
	seen := map[string]bool{}
	for _, t := range c.Trees {
		for _, name := range t.Names() {
			if t.HasEvents() && !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	for _, quantity := range quantities {
		found := spelling.Match(quantity, names)
		if _, err := c.treeOf(quantity); err == nil || len(found) == 0 {
			all = append(all, quantity)
			continue
		}
		for _, i := range found {
			all = append(all, names[i])
		}
	}
	return all
}

// readObject returns the object at a path, or nil if there is none.
func (c *contents) readObject(ctx context.Context, path string) (*events.Object, error) {
	i := slices.IndexFunc(c.Objects, func(o *dataset.Object) bool { return input.JoinPath(o.Path) == path })
	if i < 0 {
		return nil, nil
	}
	return c.ReadObject(ctx, c.Objects[i])
}

// treeOf returns the one event tree that has a quantity or, failing that, the one other tree.
func (c *contents) treeOf(quantity string) (*dataset.Tree, error) {
	var failure error
	for _, hasEvents := range []bool{true, false} {
		var found []*dataset.Tree
		for _, t := range c.Trees {
			if t.HasEvents() != hasEvents {
				continue
			}
			_, err := newQuantity(quantity, t.Schema())
			if err == nil {
				found = append(found, t)
			}
			failure = cmp.Or(failure, err)
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%s is in both %s and %s; Options.Trees chooses", quantity, found[0].Path(), found[1].Path())
		}
		if len(found) == 1 {
			return found[0], nil
		}
	}
	return nil, cmp.Or(failure, fmt.Errorf("there is no tree, and no histogram called %s", quantity))
}

func (c *contents) addToScan(s *series) error {
	t, err := c.treeOf(s.quantity)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(c.scans, func(other *scan) bool { return other.described == t })
	if i < 0 {
		i = len(c.scans)
		c.scans = append(c.scans, &scan{described: t})
	}
	c.scans[i].series = append(c.scans[i].series, s)
	return nil
}
