package convert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

// stage is a tree's products at the end of a run, and what that run put in those that a part lacks. Later appends widen
// what was filled in and do not fill it anew, so verify has to take a part through the same stages.
type stage struct {
	products []schema.Product
	fillers  map[int]merge.Filler
}

func (s stage) equal(other stage) bool {
	return slices.EqualFunc(s.products, other.products, func(a, b schema.Product) bool {
		return a.Name == b.Name && a.Counter == b.Counter && a.Type.Equal(b.Type)
	}) && maps.EqualFunc(s.fillers, other.fillers, maps.Equal)
}

// adapt returns what a part gives with the products of the merged tree.
func (t *mergedTree) adapt(source events.Source, p *part) (_ events.Source, err error) {
	var last stage
	for i := p.stage; i < len(t.stages) && err == nil; i++ {
		last = t.stages[i]
		if i+1 < len(t.stages) {
			source, err = merge.Adapt(source, last.products, last.fillers)
		}
	}
	if err != nil {
		return nil, err
	}
	return merge.Adapt(source, t.schema.Products, last.fillers)
}

// endStage notes the state of each tree at the end of the run.
func (m *merger) endStage() error {
	fillers, err := m.chooseFillers()
	if err != nil {
		return err
	}
	for _, t := range m.trees {
		now := stage{slices.Clone(t.schema.Products), fillers[t]}
		if len(t.stages) == 0 || !now.equal(t.stages[len(t.stages)-1]) {
			t.stages = append(t.stages, now)
		}
		for _, p := range t.parts {
			if p.run == m.run {
				p.stage = len(t.stages) - 1
			}
		}
	}
	return nil
}

// chooseFillers gives products the values of --fill. Counters stay 0, since their lists are empty.
func (m *merger) chooseFillers() (map[*mergedTree]map[int]merge.Filler, error) {
	if len(m.run.MissingFill) == 0 {
		return nil, nil
	}
	var all productList[*mergedTree]
	fillers := map[*mergedTree]map[int]merge.Filler{}
	isCounter := map[string]bool{}
	for _, t := range m.trees {
		fillers[t] = map[int]merge.Filler{}
		for i, p := range t.schema.Products {
			all.add(t, i, p.Name)
			isCounter[t.path()+"/"+p.Counter] = true
		}
	}
	for _, item := range m.run.MissingFill {
		pattern, value := cutLast(item)
		fits := false
		misses := all.each("--fill", []string{cmp.Or(pattern, "*")}, func(i int) {
			t := all.trees[i]
			product := all.indices[i]
			filler := fillerOf(value, t.schema.Products[product].Type)
			fits = fits || len(filler) > 0
			if pattern != all.names[i] && pattern != all.paths[i] {
				delete(filler, schema.Bool) // a 1 for all is not meant to fire triggers, or to mark padding as valid
			}
			if len(filler) > 0 && !isCounter[all.paths[i]] {
				fillers[t][product] = filler
			}
		})
		if len(misses) > 0 {
			return nil, misses[0]
		} else if !fits {
			return nil, fmt.Errorf("--fill %q is not a number that any of its products can hold", item)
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
