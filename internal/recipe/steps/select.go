package steps

import (
	"fmt"
	"maps"
	"slices"

	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/schema"
)

// addSelector adds a Select or a Sort.
func (b *builder) addSelector(s *expr.Selector, err error) error {
	if err != nil {
		return err
	}
	uses := b.before.usesOf(s.Uses...)
	selection := func(f *frame) (*array.Selection, error) {
		if f.selections[b.step] != nil {
			return f.selections[b.step], nil
		}
		made, err := s.Evaluate(f.input(b.before))
		f.selections[b.step] = made
		return made, inStep(b.step, err)
	}
	for _, list := range s.Collection.Lists {
		b.derive(list.Product, append(b.before.usesOf(list.Use), uses...), func(f *frame, product array.Array) (array.Array, error) {
			chosen, err := selection(f)
			if err != nil {
				return product, err
			}
			return b.choose(f, b.before.level, s.Collection, list, product, chosen)
		})
	}
	counters := b.shareCounter(s.Collection)
	if b.kind == Select {
		b.recount(s.Collection.Name, counters, uses, func(f *frame) ([]int64, error) {
			chosen, err := selection(f)
			if err != nil {
				return nil, err
			}
			return chosen.Ends, nil
		})
	}
	b.renumber(s.Collection, uses, selection)
	return nil
}

// choose applies a selection to the list in a product, whose rows are those of a level.
func (b *builder) choose(f *frame, level int, c *expr.Collection, list expr.List, product array.Array, s *array.Selection) (array.Array, error) {
	var err error
	product = replaceList(product, list.Route, &f.arena, func(lists array.Array) array.Array {
		chosen, misfits := s.Apply(lists)
		if i := slices.IndexFunc(misfits, f.levels[level].isLive); i >= 0 {
			start, end := lists.Bounds(misfits[i])
			err = fmt.Errorf("entry %d: %q has %d items, but its collection %s has %d; leave the product out, or give it another name",
				f.entry(level, misfits[i]), b.before.tree.Products[list.Product].Name, end-start, c.Name, s.Lengths[misfits[i]])
		}
		return chosen
	})
	return product, inStep(b.step, err)
}

// replaceList returns a product in which the list at the end of a route through records is replaced.
func replaceList(a array.Array, route []int, arena *array.Arena, replace func(array.Array) array.Array) array.Array {
	if len(route) == 0 {
		return replace(a)
	}
	i := route[0]
	children := a.Fields(arena)
	fields := slices.Clone(a.Type.Fields)
	children[i] = replaceList(children[i], route[1:], arena, replace)
	fields[i].Type = children[i].Type
	// Only a list can be inline, so the members of the record that replaces it take its place.
	if inner := children[i]; fields[i].Inline && inner.Type.Kind == schema.Record {
		fields = slices.Replace(fields, i, i+1, inner.Type.Fields...)
		children = slices.Replace(children, i, i+1, inner.Fields(arena)...)
	}
	return array.Array{Type: schema.RecordOf("", fields...), Children: children, Len: a.Len}
}

// shareCounter gives the lists of a collection one counter, unless they have several, so that they are read together.
// It returns the counters that only these lists have.
func (b *builder) shareCounter(c *expr.Collection) []string {
	products := b.after.tree.Products
	isMember := map[int]bool{}
	own := map[string]bool{}
	for _, list := range c.Lists {
		isMember[list.Product] = true
		own[products[list.Product].Counter] = true
	}
	delete(own, "")
	for i, p := range products {
		if !isMember[i] {
			delete(own, p.Counter)
		}
	}
	counters := slices.Sorted(maps.Keys(own))
	shared := ""
	switch len(counters) {
	case 0:
		shared = "n" + c.Name
	case 1:
		shared = counters[0]
	}
	for i := range isMember {
		if p := &products[i]; p.Type.Kind == schema.List && !own[p.Counter] {
			p.Counter = shared
		}
	}
	return counters
}
