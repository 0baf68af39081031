package steps

import (
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

func (b *builder) addRows(text string) error {
	c, err := b.scope.Collection(text)
	if err != nil {
		return err
	}
	leader := c.Lists[0]
	b.uses = b.before.usesOf(leader.Use)
	b.lengths = func(f *frame) []int64 {
		return f.values[b.uses[0].slot].Member(leader.Route, &f.arena).Lengths(&f.arena)
	}
	b.after.level++
	level := b.after.level

	isMember := map[int]bool{}
	for _, list := range c.Lists {
		isMember[list.Product] = true
		b.takeItems(c, list)
	}
	for i := range b.after.tree.Products {
		if !isMember[i] {
			b.repeat(i)
		}
	}
	// A product with more or fewer entries than its tree has no value to repeat.
	b.remove(func(i int) bool { return b.before.tree.Products[i].Entries != b.before.tree.Entries })

	position := schema.Product{Name: c.Name + "_position", Title: "the item's position in " + c.Name, Type: schema.Of(schema.Int32)}
	b.put(position, slot{from: noSlot, build: func(f *frame) (array.Array, error) {
		values, err := integers(&position, position.Type, f.levels[level].items.Positions, &f.arena)
		return values, inStep(b.step, err)
	}})
	return nil
}

// repeat gives each row of the new level the value that a product has in the row's parent.
func (b *builder) repeat(product int) {
	level := b.after.level
	b.derive(product, nil, func(f *frame, values array.Array) (array.Array, error) {
		return values.Take(f.levels[level].parents, &f.arena), nil
	})
	b.plan.slots[b.after.slots[product]].repeated = true
}

// Follow returns all the products of a friend of the measured source, for the rows that are left, and then the
// [SourceEntry] if that is wanted. A value is repeated for each row that its entry has become.
func (m *Measurement) Follow(friend events.Source, withEntry bool) (events.Source, error) {
	if len(m.Levels) == 1 && withEntry {
		return shape.WithSourceEntry(shape.Filter(friend, m.Entries()), m.Entries(), sourceEntryName)
	}
	if len(m.Levels) == 1 {
		return shape.Filter(friend, m.Entries()), nil
	}
	tree := friend.Schema()
	for _, p := range tree.Products {
		if p.Entries < m.Entries().Entries().End {
			return nil, fmt.Errorf("%s has fewer entries than the events, so it cannot be repeated for their items", p.Name)
		}
	}
	plan, _ := Check(tree, nil, Options{}) // only a step can be wrong
	for range m.Levels[1:] {
		b := newBuilder(plan, 0, Rows)
		b.after.level++
		for i := range tree.Products {
			b.repeat(i)
		}
		plan.last = b.after
	}
	outputs := plan.last.all()
	if withEntry {
		outputs = append(outputs, SourceEntry)
	}
	return plan.Apply(friend, m, outputs)
}

// takeItems turns one list of a collection into single values.
func (b *builder) takeItems(c *expr.Collection, list expr.List) {
	level := b.after.level
	p := &b.after.tree.Products[list.Product]
	empty := events.NewColumn(p.Type)
	p.Type = replaceList(array.Of(&empty, 0), list.Route, nil, func(lists array.Array) array.Array { return lists.Children[0] }).Type
	p.Class = ""
	p.Form = ""
	p.Counter = ""
	b.derive(list.Product, b.before.usesOf(list.Use), func(f *frame, product array.Array) (array.Array, error) {
		rows := f.levels[level]
		return b.choose(f, level, c, list, product.Take(rows.parents, &f.arena), &rows.items)
	})
}
