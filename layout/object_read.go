package layout

import (
	"fmt"
	"net/url"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/schema"
)

// Objects returns the objects beside the trees, in the order in which they were written.
func (f *File) Objects() []events.StoredObject {
	objects := make([]events.StoredObject, len(f.objects))
	for i, entry := range f.objects {
		p := entry.Schema.Products[0]
		objects[i] = events.StoredObject{
			Path: entry.Schema.Path, Class: p.Class, Title: p.Title, Bytes: numberBytes(p.Type) + entry.TextBytes,
			Read: func() (*events.Object, error) { return f.readObject(entry) },
		}
	}
	return objects
}

func (f *File) readObject(entry objectEntry) (*events.Object, error) {
	p := entry.Schema.Products[0]
	object := &events.Object{Path: entry.Schema.Path, Class: p.Class, Title: p.Title, Value: events.NewColumn(p.Type)}
	if err := readValue(f.root, entry.Link, &object.Value); err != nil {
		return nil, err
	}
	if !f.options.SkipChecksums && digest(0, &object.Value) != entry.Checksum {
		return nil, fmt.Errorf("%s: %w", entry.Link, ErrChecksum)
	}
	return object, nil
}

func readValue(parent *hdf5io.Group, link string, c *events.Column) error {
	if c.Type.Kind == schema.Record {
		group, err := openAs[*hdf5io.Group](parent, link)
		for i, member := range memberLinks(c.Type) {
			if err == nil {
				err = readValue(group, member, &c.Children[i])
			}
		}
		return err
	}
	d, err := openAs[*hdf5io.Dataset](parent, link)
	if err != nil {
		return err
	}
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
	item, axes := c.Type, 0
	if item.Kind == schema.List {
		item, axes = item.Elem, 1
	}
	if item.Kind != schema.String || d.Type() != hdf5io.VarString || len(d.Shape()) != axes {
		return errOtherType(d, c.Type)
	}
	if c.Type.Kind == schema.List {
		c.End(int(d.Rows()))
		c = c.Items()
	}
	var stored events.Column
	if stored.Data, stored.Ends, err = d.ReadVarLen(0, d.Rows(), nil, nil); err != nil {
		return err
	}
	encoded, _ := d.Attr(encodingAttr)
	for i := range stored.Ends {
		text := string(stored.Bytes(i))
		if encoded == true {
			if text, err = url.PathUnescape(text); err != nil {
				return columnar.Altered(d.Path(), "%v", err)
			}
		}
		c.AppendBytes([]byte(text))
	}
	return nil
}

// walkValue visits an object of type t, and then each of its members at any depth.
func walkValue(parent *hdf5io.Group, link string, t *schema.Type, visit func(hdf5io.Object, *schema.Type) error) error {
	o, err := openAs[hdf5io.Object](parent, link)
	if err == nil {
		err = visit(o, t)
	}
	if group, ok := o.(*hdf5io.Group); ok {
		for i, member := range memberLinks(t) {
			if err == nil {
				err = walkValue(group, member, t.Fields[i].Type, visit)
			}
		}
	}
	return err
}
