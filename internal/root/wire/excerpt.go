package wire

import (
	"errors"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Borrow returns the same value with an error of its own, so that each goroutine can read a part of one object.
// Releasing a borrowed value does nothing.
func (v Value) Borrow() Value {
	root := *v.root
	root.err = nil
	root.isBorrowed = true
	v.root = &root
	return v
}

// Copy returns the value as a column of one row. Any pointers in it lead nowhere.
func (v Value) Copy() events.Column {
	if v.IsNull() {
		return events.NewColumn(schema.RecordOf(""))
	}
	c := events.NewColumn(v.col.Type)
	c.AppendRows(v.col, v.row, v.row+1)
	return c
}

// Whole returns the column of the whole object, with the tables of its pointers. Release recycles it.
func (v Value) Whole() events.Column { return v.root.product }

// HasOpaque reports whether some part of the whole object is not decoded, other than objects of the given classes.
func (v Value) HasOpaque(except ...string) bool {
	for path, t := range v.root.product.Type.All() {
		isExcepted := len(path) == 2 && path[0] == schema.TablesName && slices.Contains(except, path[1])
		if t.Kind == schema.Opaque && !isExcepted {
			return true
		}
	}
	return false
}

// Excerpt encodes a TList, or any object behind a pointer, as ROOT would write it after a key of its own.
// The bytes that it had in the whole object would not do, since they refer to classes and objects before them.
// Opaque parts are copied as they are, so references inside those still count from the start of the whole.
func (v Value) Excerpt(keyLen int) ([]byte, error) {
	tables := v.root.plan
	if v.IsNull() || tables == nil {
		return nil, errors.New("the value is no part of another object")
	}
	w := &writer{origin: -keyLen}
	w.graph.begin(v.root.tables, 0)
	if table, isPointee := tables.index[v.class]; isPointee && v.col == v.root.tables[table].Items() {
		w.graph.objects[target{table: int16(table), row: int32(v.row)}] = productTag
		tables.codecs[table].Encode(w, v.col, v.row, 1)
		return w.buf, w.err
	}
	items := v.col.Type
	labelled := items.HasCompanions()
	if labelled {
		items = items.Fields[0].Type
	}
	if items.Elem != schema.Pointer {
		return nil, errors.New("the value is no list of objects")
	}
	pointer := Plan{Type: schema.Pointer, Codec: oneByOne{encode: tables.encodePointer}}
	list := collection{kind: listCollection, pointer: pointer, labelled: labelled}
	list.encodeOne(w, v.col, v.row)
	return w.buf, w.err
}
