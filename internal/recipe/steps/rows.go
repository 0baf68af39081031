package steps

import (
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/recipe/expr"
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
			b.derive(i, nil, func(f *frame, product array.Array) (array.Array, error) {
				return product.Take(f.levels[level].parents, &f.arena), nil
			})
			b.plan.slots[b.after.slots[i]].repeated = true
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
