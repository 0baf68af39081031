package steps

import (
	"slices"
	"strings"

	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/schema"
)

func (b *builder) addDefine(text string) error {
	d, err := b.scope.Definition(text)
	if err != nil {
		return err
	}
	if d.IsRecord {
		b.removeReplaced(d)
	}
	for i, output := range d.Outputs {
		product := schema.Product{Name: output.Name, Type: output.Type}
		switch {
		case output.Type.Kind != schema.List:
		case !d.IsRecord:
			product.Counter = b.counterOf(&output)
		case d.IsCollection && output.SharesLengths:
			product.Counter = "n" + d.Name
		}
		if !d.IsRecord {
			product.Title = strings.TrimSpace(text)
		}
		b.put(product, slot{from: noSlot, uses: b.before.usesOf(output.Uses...), build: func(f *frame) (array.Array, error) {
			if f.definitions[b.step] == nil {
				f.definitions[b.step] = d.Start(f.input(b.before))
			}
			values, err := f.definitions[b.step].Output(i)
			return values, inStep(b.step, err)
		}})
	}
	if d.IsCollection {
		first := b.after.slots[b.after.find(d.Outputs[0].Name)]
		b.recount(d.Name, nil, []use{{slot: first}}, func(f *frame) ([]int64, error) {
			return f.values[first].AsList(&f.arena).PackedEnds(&f.arena), nil
		})
	}
	return b.after.tree.Validate()
}

// removeReplaced removes what is left of an earlier collection that has the name of a new collection or record.
func (b *builder) removeReplaced(d *expr.Definition) {
	b.remove(func(i int) bool {
		p := &b.before.tree.Products[i]
		isMember := expr.MemberName(d.Name, p.Name) != "" && p.Type.Kind == schema.List
		isOutput := func(o expr.Output) bool { return o.Name == p.Name }
		return p.Name == d.Name || (isMember || p.Counter == "n"+d.Name) && !slices.ContainsFunc(d.Outputs, isOutput)
	})
}

// counterOf returns the counter of a defined list. The list joins the collection that its name starts with. It gets
// that collection's counter if it is sure to be as long, and otherwise its lengths are checked when they matter.
func (b *builder) counterOf(output *expr.Output) string {
	for end, c := range output.Name {
		if c != '_' && c != '.' {
			continue
		}
		collection := output.Name[:end]
		if output.IsSubsetOf("n" + collection) {
			return "n" + output.Name // a counter of its own keeps the list out of the collection
		}
		for _, p := range b.before.tree.Products {
			if output.AsLongAs(p.Counter) && (p.Name == collection || expr.MemberName(collection, p.Name) != "") {
				return p.Counter
			}
		}
	}
	return ""
}

// recount makes the products that count a collection's items give the lengths of new lists.
func (b *builder) recount(collection string, counters []string, uses []use, ends func(*frame) ([]int64, error)) {
	names := append([]string{"n" + collection, collection + "_size"}, counters...)
	for i, p := range b.after.tree.Products {
		if !isInteger(p.Type) || !slices.Contains(names, p.Name) {
			continue
		}
		b.after.slots[i] = b.newSlot(slot{from: noSlot, uses: uses, build: func(f *frame) (array.Array, error) {
			ends, err := ends(f)
			if err != nil {
				return array.Array{}, err
			}
			lengths := array.Array{Ends: ends, Len: len(ends)}.Lengths(&f.arena)
			values, err := integers(&p, p.Type, lengths, &f.arena)
			return values, inStep(b.step, err)
		}})
	}
}
