package layout

import (
	"fmt"
	"net/url"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// Objects returns the objects beside the trees, in the order in which they were written.
func (f *File) Objects() []events.StoredObject {
	objects := make([]events.StoredObject, len(f.objects))
	for i, entry := range f.objects {
		objects[i] = events.StoredObject{
			Path: entry.path, Class: entry.class, Title: entry.title, Bytes: entry.valueType.numberBytes + entry.textBytes,
			Read: func() (*events.Object, error) { return f.readObject(f.objects[i], false) },
		}
	}
	return objects
}

// readObject reads an object. If strict, it also compares the attributes with those that were written.
func (f *File) readObject(entry objectEntry, strict bool) (*events.Object, error) {
	t, err := entry.valueType.decode()
	if err != nil {
		return nil, err
	}
	stored, err := openAt[hdf5io.Object](f, entry.link)
	if err != nil {
		return nil, err
	}
	object := &events.Object{Path: entry.path, Class: entry.class, Title: entry.title, Value: events.NewColumn(t)}
	if err := readValue(stored, &object.Value, strict); err != nil {
		return nil, err
	}
	if !f.options.SkipChecksums && digest(0, &object.Value) != entry.checksum {
		return nil, fmt.Errorf("%s: %w", entry.link, ErrChecksum)
	}
	if strict {
		if err := checkAttrs(stored, entry.attrs()); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func readValue(stored hdf5io.Object, c *events.Column, strict bool) (err error) {
	if isNested(c.Type) {
		n, err := readItems(stored, c, strict)
		c.End(int(n))
		return err
	}
	group, isGroup := stored.(*hdf5io.Group)
	switch {
	case isGroup != (c.Type.Kind == schema.Record):
		err = errOtherKind(stored.Path())
	case isGroup:
		err = readMembers(group, c, strict)
	default:
		err = readDataset(stored.(*hdf5io.Dataset), c)
	}
	if err != nil || !strict {
		return err
	}
	return checkAttrs(stored, []attribute{{datatypeAttr, valueDatatype(c.Type)}})
}

func readMembers(group *hdf5io.Group, c *events.Column, strict bool) error {
	for i, link := range memberLinks(c.Type) {
		member, err := openAs[hdf5io.Object](group, link)
		if err != nil {
			return err
		}
		if err := readValue(member, &c.Children[i], strict); err != nil {
			return err
		}
	}
	return nil
}

func readDataset(d *hdf5io.Dataset, c *events.Column) error {
	if !c.Type.Kind.IsNumber() {
		return readStrings(d, c)
	}
	if want := numbersOf(c.Type, nil); d.Type() != want.Type || !slices.Equal(d.Shape(), want.Shape) {
		return errOtherType(d, c.Type)
	}
	if err := checkCouldHold(d, int64(c.Type.Width())); err != nil {
		return err
	}
	return d.ReadAt(0, c.Grow(c.Type.Width()))
}

func errOtherType(d *hdf5io.Dataset, was *schema.Type) error {
	return columnar.Altered(d.Path(), "it is %v of shape %v, and was %v", d.Type(), d.Shape(), was)
}

func readStrings(d *hdf5io.Dataset, c *events.Column) (err error) {
	item := c.Type
	axes := 0
	if item.Kind == schema.List {
		item = item.Elem
		axes = 1
	}
	if item.Kind != schema.String || d.Type() != hdf5io.VarString || len(d.Shape()) != axes {
		return errOtherType(d, c.Type)
	}
	if c.Type.Kind == schema.List {
		c.End(int(d.Rows()))
		c = c.Items()
	}
	var stored events.Column
	stored.Data, stored.Ends, err = d.ReadVarLen(0, d.Rows(), nil, nil)
	if err != nil {
		return err
	}
	encoded, _ := d.Attr(encodingAttr)
	for i := range stored.Ends {
		text := string(stored.Bytes(i))
		if encoded == true {
			text, err = url.PathUnescape(text)
			if err != nil {
				return columnar.Altered(d.Path(), "%v", err)
			}
		}
		c.AppendBytes([]byte(text))
	}
	return nil
}
