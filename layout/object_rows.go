package layout

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// The items of a list in an object are stored as the columns layout stores rows: numbers and strings as one dataset,
// records as a table, and lists as their ends and their items. Opaque values are lists of bytes. A record without members
// is a byte of 0, so that its rows can be counted.

var byteType = schema.Of(schema.Uint8)

// storedItems returns the type of the items under which a list or an opaque value is stored.
func storedItems(t *schema.Type) *schema.Type {
	if t.Kind == schema.Opaque {
		return byteType
	}
	return t.Elem
}

// itemsOf returns the items of a column of lists or opaque values. They share its memory.
func itemsOf(c *events.Column) *events.Column {
	if c.Type.Kind == schema.Opaque {
		return &events.Column{Type: byteType, Data: c.Data}
	}
	return c.Items()
}

func isNested(t *schema.Type) bool { return t.Kind == schema.List || t.Kind == schema.Opaque }

// rowsDatatype returns the LH5 datatype of any number of values.
func rowsDatatype(t *schema.Type) string {
	switch {
	case isNested(t):
		return "array<1>{" + rowsDatatype(storedItems(t)) + "}"
	case t.Kind == schema.String:
		return "array<1>{string}"
	case len(t.Fields) > 0:
		return "table{" + strings.Join(memberLinks(t), ",") + "}"
	}
	return fmt.Sprintf("array<%d>{%s}", 1+len(t.Dims), elementDatatype(t.Kind))
}

// describeRows returns the links and attributes of any number of values.
func describeRows(t *schema.Type) object {
	o := typed(rowsDatatype(t))
	add := func(link string, t *schema.Type) {
		child := describeRows(t)
		child.name = link
		o.children = append(o.children, child)
	}
	if isNested(t) {
		add(columnar.EndsName, schema.Of(schema.Int64))
		add(columnar.ItemsName, storedItems(t))
	}
	for i, link := range memberLinks(t) {
		add(link, t.Fields[i].Type)
	}
	return o
}

// writeRows writes the n values of a column.
func (o Options) writeRows(parent *hdf5io.GroupWriter, link string, c *events.Column, n int64) (written hdf5io.ObjectWriter, err error) {
	switch t := c.Type; {
	case t.Kind == schema.String:
		written, err = writeStrings(c, func(texts []string) (hdf5io.ObjectWriter, error) { return o.writeStringList(parent, link, texts, nil) })
	case t.Kind.IsNumber():
		array := numbersOf(t, c.Data)
		array.Shape = append([]int64{n}, array.Shape...)
		written, err = o.writeNumbers(parent, link, array)
	case t.Kind == schema.Record && len(t.Fields) == 0:
		return o.writeRows(parent, link, &events.Column{Type: byteType, Data: make([]byte, n)}, n)
	default:
		written, err = o.writeGroupOfRows(parent, link, c, n)
	}
	if err != nil {
		return nil, err
	}
	return written, written.SetAttr(datatypeAttr, rowsDatatype(c.Type))
}

func (o Options) writeGroupOfRows(parent *hdf5io.GroupWriter, link string, c *events.Column, n int64) (hdf5io.ObjectWriter, error) {
	group, err := parent.CreateGroup(link)
	if err != nil {
		return nil, err
	}
	for i, member := range memberLinks(c.Type) {
		if _, err := o.writeRows(group, member, &c.Children[i], n); err != nil {
			return nil, err
		}
	}
	if !isNested(c.Type) {
		return group, nil
	}
	ends := events.Column{Type: schema.Of(schema.Int64)}
	ends.Data, _ = binary.Append(nil, binary.LittleEndian, c.Ends) // integers always have a fixed size
	if _, err := o.writeRows(group, columnar.EndsName, &ends, n); err != nil {
		return nil, err
	}
	_, err = o.writeRows(group, columnar.ItemsName, itemsOf(c), c.Total())
	return group, err
}

// readRows reads values into an empty column, and returns their number.
func readRows(stored hdf5io.Object, c *events.Column, strict bool) (n int64, err error) {
	group, isGroup := stored.(*hdf5io.Group)
	switch {
	case isGroup != (isNested(c.Type) || len(c.Type.Fields) > 0):
		err = errOtherKind(stored.Path())
	case isNested(c.Type):
		n, err = readNestedRows(group, c, strict)
	case isGroup:
		n, err = readTableRows(group, c, strict)
	default:
		n, err = readDatasetRows(stored.(*hdf5io.Dataset), c)
	}
	if err != nil || !strict {
		return n, err
	}
	return n, checkAttrs(stored, []attribute{{datatypeAttr, rowsDatatype(c.Type)}})
}

func readLinkedRows(group *hdf5io.Group, link string, c *events.Column, strict bool) (int64, error) {
	stored, err := openAs[hdf5io.Object](group, link)
	if err != nil {
		return 0, err
	}
	return readRows(stored, c, strict)
}

func readTableRows(group *hdf5io.Group, c *events.Column, strict bool) (n int64, err error) {
	for i, link := range memberLinks(c.Type) {
		rows, err := readLinkedRows(group, link, &c.Children[i], strict)
		if err != nil {
			return 0, err
		}
		if i > 0 && rows != n {
			return 0, columnar.Altered(group.Path(), "its members have %d and %d rows", n, rows)
		}
		n = rows
	}
	return n, nil
}

func readNestedRows(group *hdf5io.Group, c *events.Column, strict bool) (int64, error) {
	ends := events.NewColumn(schema.Of(schema.Int64))
	defer ends.Release()
	n, err := readLinkedRows(group, columnar.EndsName, &ends, strict)
	if err != nil {
		return 0, err
	}
	for i := range c.GrowEnds(int(n)) {
		c.Ends[i] = ends.Int(i)
	}
	stored, err := openAs[hdf5io.Object](group, columnar.ItemsName)
	if err != nil {
		return 0, err
	}
	items, err := readItems(stored, c, strict)
	if err == nil && (items != c.Total() || !slices.IsSorted(c.Ends) || n > 0 && c.Ends[0] < 0) {
		err = columnar.Altered(group.Path(), "its lengths do not add up to its %d items", items)
	}
	return n, err
}

// readItems reads the items of a column of lists or opaque values, and returns their number.
func readItems(stored hdf5io.Object, c *events.Column, strict bool) (int64, error) {
	items := itemsOf(c)
	n, err := readRows(stored, items, strict)
	if c.Type.Kind == schema.Opaque {
		c.Data = items.Data
	}
	return n, err
}

func readDatasetRows(d *hdf5io.Dataset, c *events.Column) (int64, error) {
	switch c.Type.Kind {
	case schema.String:
		list := events.Column{Type: schema.ListOf(c.Type), Children: []events.Column{*c}}
		err := readStrings(d, &list)
		*c = list.Children[0]
		return list.Total(), err
	case schema.Record:
		return readDatasetRows(d, &events.Column{Type: byteType})
	}
	want := numbersOf(c.Type, nil)
	if d.Type() != want.Type || len(d.Shape()) == 0 || !slices.Equal(d.Shape()[1:], want.Shape) {
		return 0, errOtherType(d, schema.ListOf(c.Type))
	}
	size := d.Rows() * int64(c.Type.Width())
	if err := checkCouldHold(d, size); err != nil {
		return 0, err
	}
	return d.Rows(), d.ReadAt(0, c.Grow(int(size)))
}
