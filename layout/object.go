package layout

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// AddObject stores an object at its path. No tree may be open. The object is written at once, and none of it is kept.
func (w *Writer) AddObject(o *events.Object) error {
	if err := w.checkCanAdd(); err != nil {
		return err
	}
	w.err = w.addObject(o)
	return w.err
}

func (w *Writer) addObject(o *events.Object) (err error) {
	described := &schema.Tree{Path: o.Path, Products: []schema.Product{{Type: o.Value.Type}}}
	if err := described.Validate(); err != nil {
		return fmt.Errorf("object %q: %w", o.Path, err)
	}
	entry := objectEntry{path: slices.Clone(o.Path), class: o.Class, title: o.Title, checksum: digest(0, &o.Value), textBytes: textBytes(&o.Value)}
	entry.valueType, err = w.valueTypes.of(o.Value.Type)
	if err != nil {
		return err
	}
	if index, exists := w.old.objects.take(o.Path); exists {
		return w.replaceObject(index, entry, &o.Value)
	}
	var target hdf5io.ObjectWriter
	entry.link, err = w.place(o.Path, func(parent *hdf5io.GroupWriter, link string) (err error) {
		target, err = w.options.writeValue(parent, link, &o.Value, nil)
		return err
	})
	if err != nil {
		return err
	}
	w.objects = append(w.objects, entry)
	if err := setAttrs(target, entry.attrs()); err != nil {
		return err
	}
	if index, exists := w.replaced.objects.take(o.Path); exists {
		if err := w.replaced.carryObject(index, target); err != nil {
			return err
		}
	}
	parent, link, err := parentOf(w.file.Root(), entry.link)
	if err != nil {
		return err
	}
	return parent.Seal(link)
}

// replaceObject writes an object in place of the one at an index in the catalog of the continued file.
// If they are the same, the old one stays, so that an append leaves no dead space for it.
func (w *Writer) replaceObject(index int, entry objectEntry, value *events.Column) error {
	entry.link = w.objects[index].link
	w.objects[index] = entry
	if same, err := w.old.file.holds(index, entry, value); err != nil || same {
		return err
	}
	parent, link, err := parentOf(w.file.Root(), entry.link)
	if err != nil {
		return err
	}
	if err := parent.Remove(link); err != nil {
		return err
	}
	old, err := openAt[hdf5io.Object](w.old.file, entry.link)
	if err != nil {
		return err
	}
	target, err := w.options.writeValue(parent, link, value, old)
	if err != nil {
		return err
	}
	if err := setAttrs(target, entry.attrs()); err != nil {
		return err
	}
	if err := w.old.carryObject(index, target); err != nil {
		return err
	}
	return parent.Seal(link)
}

// holds reports whether the object at an index in the catalog has just that description and value.
func (f *File) holds(index int, entry objectEntry, value *events.Column) (bool, error) {
	old := f.objects[index]
	if old.checksum != entry.checksum || old.class != entry.class || old.title != entry.title || *old.valueType != *entry.valueType {
		return false, nil
	}
	stored, err := f.readObject(old, false)
	if err != nil {
		return false, err
	}
	defer stored.Value.Release()
	return stored.Value.Equal(value), nil
}

// textBytes returns the size of what a value has besides the numbers that its type shows.
func textBytes(c *events.Column) (size int64) {
	if c.Type.Kind.IsBytes() {
		return int64(len(c.Data))
	}
	if c.Type.Kind == schema.List && c.Type.Elem.Kind != schema.String {
		return c.Size()
	}
	for i := range c.Children {
		size += textBytes(&c.Children[i])
	}
	return size
}

func digest(sum uint32, c *events.Column) uint32 {
	ends, _ := binary.Append(nil, binary.LittleEndian, c.Ends) // integers always have a fixed size
	sum = crc32.Update(sum, columnar.Castagnoli, ends)
	sum = crc32.Update(sum, columnar.Castagnoli, c.Data)
	for i := range c.Children {
		sum = digest(sum, &c.Children[i])
	}
	return sum
}
