package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// stage is a tree's products at the end of a run, and what that run put in those that a part lacks. Later appends widen
// what was filled in and do not fill it anew, so verifying has to take a part through the same stages.
type stage struct {
	products []schema.Product
	fillers  map[int]merge.Filler
}

func (s stage) equal(other stage) bool {
	return schema.SameProducts(s.products, other.products) && maps.EqualFunc(s.fillers, other.fillers, maps.Equal)
}

// adapt returns what a part gives with the products of the merged tree.
func (t *Tree) adapt(source events.Source, p *Part) (_ events.Source, err error) {
	if len(t.stages) == 0 { // the tree is just the existing output's
		return source, nil
	}
	last := len(t.stages) - 1
	for _, earlier := range t.stages[p.stage:last] {
		source, err = merge.Adapt(source, earlier.products, earlier.fillers)
		if err != nil {
			return nil, err
		}
	}
	return merge.Adapt(source, t.schema.Products, t.stages[last].fillers)
}

// endStage notes the state of each tree at the end of the run.
func (m *merger) endStage() error {
	fillers, err := m.chooseFillers()
	if err != nil {
		return err
	}
	for _, t := range m.Trees {
		now := stage{slices.Clone(t.schema.Products), fillers[t]}
		if len(t.stages) == 0 || !now.equal(t.stages[len(t.stages)-1]) {
			t.stages = append(t.stages, now)
		}
		for _, p := range t.Parts {
			if p.isOf(m.run) {
				p.stage = len(t.stages) - 1
			}
		}
	}
	return nil
}

// ProductRef is one product of a tree.
type ProductRef struct {
	Tree  *Tree
	Index int
}

// Product returns its description in the tree's schema.
func (r ProductRef) Product() *schema.Product { return &r.Tree.schema.Products[r.Index] }

// Products returns the products of some trees, to be matched against globs.
func Products(trees []*Tree) (all spelling.Products[ProductRef]) {
	for _, t := range trees {
		path := t.Path()
		for i, p := range t.schema.Products {
			all.Add(path, p.Name, ProductRef{t, i})
		}
	}
	return all
}

// chooseFillers gives products the values that the run asks for. Counters stay 0, since their lists are empty.
func (m *merger) chooseFillers() (map[*Tree]map[int]merge.Filler, error) {
	if len(m.run.MissingFill) == 0 {
		return nil, nil
	}
	all := Products(m.Trees)
	fillers := map[*Tree]map[int]merge.Filler{}
	isCounter := map[string]bool{}
	for _, t := range m.Trees {
		fillers[t] = map[int]merge.Filler{}
		for _, p := range t.schema.Products {
			isCounter[t.Path()+"/"+p.Counter] = true
		}
	}
	for _, item := range m.run.MissingFill {
		pattern, value := recipe.SplitItem(item)
		fits := false
		misses := all.Each(recipe.FillOption, []string{cmp.Or(pattern, "*")}, func(i int) {
			ref := all.Items[i]
			filler := fillerOf(value, ref.Product().Type)
			fits = fits || len(filler) > 0
			if pattern != all.Names[i] && pattern != all.Paths[i] {
				delete(filler, schema.Bool) // a 1 for all is not meant to fire triggers, or to mark padding as valid
			}
			if len(filler) > 0 && !isCounter[all.Paths[i]] {
				fillers[ref.Tree][ref.Index] = filler
			}
		})
		if len(misses) > 0 {
			return nil, misses[0]
		}
		if !fits {
			return nil, fmt.Errorf("%s %q is not a number that any of its products can hold", recipe.FillOption, item)
		}
	}
	return fillers, nil
}

// fillerOf returns a value as each kind of number in a type that can hold it.
func fillerOf(value string, t *schema.Type) merge.Filler {
	filler := merge.Filler{}
	for _, inner := range t.All() {
		if !inner.Kind.IsNumber() {
			continue
		}
		if number, err := shape.ParseNumber(value, inner.Kind); err == nil {
			filler[inner.Kind] = string(number)
		}
	}
	return filler
}
