package structs

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// links is the state of a product's decoder while it follows pointers. The first pointer into a table allocates all
// of that entry's rows, which are decoded later, so no chain of pointers is too long for the stack.
type links struct {
	product *product
	// tables has, for each of the product's targets, each stored table seen as that type.
	tables [][]typedTable

	// The current entry: its row, its lists of objects, its product, and the tables that its pointers have led to.
	row     int
	lists   []events.Column
	self    unsafe.Pointer
	reached []*typedTable
}

// typedTable is the objects of one class as one Go type.
type typedTable struct {
	index  int
	decode decoder
	// unfit, if not nil, says why the type cannot hold the class.
	unfit   error
	objects run
}

func (b binder) bindProduct(p *product, t *schema.Type, parts events.Parts) (decoder, error) {
	if len(p.targets) == 0 {
		return b.bindField(&p.field, t, parts)
	}
	l := &links{product: p, tables: make([][]typedTable, len(p.targets))}
	b.links = l
	decodeValue, err := b.bind(p.shape, t, parts)
	// A product whose pointers are all null has no tables.
	last := len(t.Fields) - 1
	hasTables := last >= 0 && t.Fields[last].Name == schema.TablesName
	if err == nil && hasTables {
		err = l.bindTables(t.Fields[last].Type, parts.Add(last), b.absent)
	}
	return func(c *events.Column, row int, values run) error {
		if hasTables {
			l.lists = c.Children[last].Children
		}
		for i := range values.n {
			l.row = row + i
			l.self = values.at(i)
			if err := l.finish(decodeValue(c, l.row, run{l.self, 1, values.stride})); err != nil {
				return err
			}
		}
		return nil
	}, err
}

// bindTables tries each target on each class, for only the data says where a pointer leads.
// A target has to fit the class of its own name or, if there is none, some class.
func (l *links) bindTables(tables *schema.Type, parts events.Parts, absent *[]string) error {
	for i, name := range l.product.tableNames() {
		target := l.product.targets[i]
		hasOwnClass := slices.ContainsFunc(tables.Fields, func(class schema.Field) bool { return class.Name == name })
		var firstUnfit error
		for index, class := range tables.Fields {
			table := typedTable{index: index, unfit: target.mismatch(class.Type)}
			owning := binder{links: l, absent: new(slices.Clone(*absent))}
			if class.Type.Kind == schema.List {
				table.decode, table.unfit = owning.bind(target, class.Type.Elem, parts.Add(index).Add(0))
			}
			if table.unfit == nil && (class.Name == name || !hasOwnClass) {
				*absent = *owning.absent
			}
			if table.unfit != nil {
				table.unfit = fmt.Errorf("a pointer to a %s: %w", class.Name, table.unfit)
				if class.Name == name {
					return table.unfit
				}
			}
			l.tables[i] = append(l.tables[i], table)
			firstUnfit = cmp.Or(firstUnfit, table.unfit)
		}
		if target.goType != l.product.goType && !slices.ContainsFunc(l.tables[i], func(t typedTable) bool { return t.unfit == nil }) && firstUnfit != nil {
			return firstUnfit
		}
	}
	return nil
}

func (l *links) bindPointer(s *shape, parts events.Parts) decoder {
	parts.Add(0)
	parts.Add(1)
	return func(c *events.Column, row int, pointers run) error {
		for i := range pointers.n {
			object, err := l.resolve(s, int(c.Children[0].Int(row+i)), int(c.Children[1].Int(row+i)))
			if err != nil {
				return err
			}
			*(*unsafe.Pointer)(pointers.at(i)) = object
		}
		return nil
	}
}

func (l *links) resolve(s *shape, table, row int) (unsafe.Pointer, error) {
	target := l.product.targets[s.table]
	switch {
	case table == schema.NullPointer:
		return nil, nil
	case table == schema.ProductPointer && target.goType == l.product.goType:
		return l.self, nil
	case table == schema.ProductPointer:
		return nil, s.errorf("Go's %v cannot point at its product, which is a %v", s.goType, l.product.goType)
	case table < 0 || table >= len(l.tables[s.table]):
		return nil, s.errorf("a pointer leads to table %d, which is not there", table)
	}
	t := &l.tables[s.table][table]
	if t.unfit != nil {
		return nil, t.unfit
	}
	_, rows := itemsOf(&l.lists[table], l.row, 1)
	if row < 0 || row >= rows {
		return nil, s.errorf("a pointer leads to row %d of %d", row, rows)
	}
	if t.objects.n == 0 {
		t.objects = allocate(target, rows)
		l.reached = append(l.reached, t)
	}
	return t.objects.at(row), nil
}

// finish decodes the tables that the entry's pointers have reached, unless err is set, and then forgets the tables.
func (l *links) finish(err error) error {
	for i := 0; i < len(l.reached) && err == nil; i++ {
		t := l.reached[i]
		list := &l.lists[t.index]
		err = t.decode(list.Items(), int(list.Offset(l.row)), t.objects)
	}
	for _, t := range l.reached {
		t.objects = run{}
	}
	l.reached = l.reached[:0]
	return err
}
