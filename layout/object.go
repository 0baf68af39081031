package layout

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/schema"
)

// objectEntry is the catalog's entry for a histogram, parameter or text.
type objectEntry struct {
	// Link is the absolute path of the object's group or dataset.
	Link string `json:"link"`
	// Schema describes the object as a tree with its path, and one product with its title, class and type.
	Schema   *schema.Tree `json:"schema"`
	Checksum uint32       `json:"crc32c"`
	// TextBytes is the size of all its strings, which the type does not tell.
	TextBytes int64 `json:"text_bytes,omitempty"`
}

// encodingAttr marks strings that are percent-encoded, because HDF5's cannot hold NULs or bytes that are not UTF-8.
const encodingAttr = "percent_encoded"

// AddObject stores an object at its path. No tree may be open.
func (w *Writer) AddObject(o *events.Object) error {
	if w.err == nil {
		w.err = w.addObject(o)
	}
	return w.err
}

func (w *Writer) addObject(o *events.Object) error {
	described := &schema.Tree{Path: o.Path, Products: []schema.Product{{Title: o.Title, Class: o.Class, Type: o.Value.Type}}}
	if err := described.Validate(); err != nil {
		return fmt.Errorf("object %q: %w", o.Path, err)
	}
	entry := objectEntry{Schema: described, Checksum: digest(0, &o.Value), TextBytes: textBytes(&o.Value)}
	var target hdf5io.ObjectWriter
	create := func(parent *hdf5io.GroupWriter, link string) (err error) {
		if target, err = writeValue(parent, link, &o.Value); err != nil {
			return err
		}
		return setAttrs(target, entry.attrs())
	}
	if i, exists := w.old.objects.take(o.Path); exists {
		entry.Link = w.objects[i].Link
		w.objects[i] = entry
		parent, link, err := parentOf(w.file.Root(), entry.Link)
		if err != nil {
			return err
		}
		if err := parent.Remove(link); err != nil {
			return err
		}
		if err := create(parent, link); err != nil {
			return err
		}
		return w.old.carryObject(i, target)
	}
	var err error
	if entry.Link, err = w.place(o.Path, create); err != nil {
		return err
	}
	w.objects = append(w.objects, entry)
	if i, exists := w.replaced.objects.take(o.Path); exists {
		return w.replaced.carryObject(i, target)
	}
	return nil
}

func textBytes(c *events.Column) (size int64) {
	if c.Type.Kind == schema.String {
		return int64(len(c.Data))
	}
	for i := range c.Children {
		size += textBytes(&c.Children[i])
	}
	return size
}

// numberBytes returns the size of all the numbers in an object of type t.
func numberBytes(t *schema.Type) (size int64) {
	for _, part := range t.All() {
		if part.Kind.IsNumber() {
			size += int64(part.Width())
		}
	}
	return size
}

// describeValue returns the links and attributes of an object, or of a member of one, of type t.
func describeValue(t *schema.Type) object {
	o := typed(valueDatatype(t))
	for i, link := range memberLinks(t) {
		member := describeValue(t.Fields[i].Type)
		member.name = link
		o.children = append(o.children, member)
	}
	return o
}

// attrs returns the attributes that an object has and its members lack.
func (e *objectEntry) attrs() []attribute {
	p := e.Schema.Products[0]
	return []attribute{{classAttr, attrText(p.Class)}, {titleAttr, attrText(p.Title)}}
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

func memberLinks(t *schema.Type) []string {
	return columnar.LinkNames(t.Fields, func(f schema.Field) string { return f.Name })
}

func writeValue(parent *hdf5io.GroupWriter, link string, c *events.Column) (o hdf5io.ObjectWriter, err error) {
	switch t := c.Type; {
	case t.Kind == schema.Record:
		o, err = writeStruct(parent, link, c)
	case t.Kind.IsNumber():
		o, err = parent.WriteDataset(link, numbersOf(t, c.Data))
	case t.Kind == schema.String:
		o, err = writeStrings(c, func(texts []string) (hdf5io.ObjectWriter, error) { return parent.WriteDataset(link, texts[0]) })
	case t.Kind == schema.List && t.Elem.Kind == schema.String:
		o, err = writeStrings(c.Items(), func(texts []string) (hdf5io.ObjectWriter, error) { return writeStringList(parent, link, texts) })
	default:
		err = fmt.Errorf("an object cannot hold a %v: %w", t, errors.ErrUnsupported)
	}
	if err != nil {
		return nil, err
	}
	return o, o.SetAttr(datatypeAttr, valueDatatype(c.Type))
}

// valueDatatype returns the LH5 datatype of an object, or of a member of one.
func valueDatatype(t *schema.Type) string {
	switch {
	case t.Kind == schema.Record:
		links := memberLinks(t)
		// LH5 readers know a histogram by its exact datatype, and pass over children that it does not list.
		if standard, ok := map[string]int{events.HistogramClass: 3, events.AxisClass: 2}[t.Class]; ok {
			links = links[:min(standard, len(links))]
		}
		return "struct{" + strings.Join(links, ",") + "}"
	case t.Kind == schema.String:
		return "string"
	case t.Kind == schema.List:
		return "array<1>{string}"
	case len(t.Dims) > 0:
		return fmt.Sprintf("array<%d>{%s}", len(t.Dims), elementDatatype(t.Kind))
	}
	return elementDatatype(t.Kind)
}

func numbersOf(t *schema.Type, data []byte) hdf5io.Array {
	return hdf5io.Array{Type: datatypes[t.Kind], Shape: dimsOf(t), Data: data}
}

func writeStruct(parent *hdf5io.GroupWriter, link string, c *events.Column) (hdf5io.ObjectWriter, error) {
	group, err := parent.CreateGroup(link)
	if err != nil {
		return nil, err
	}
	for i, member := range memberLinks(c.Type) {
		if _, err := writeValue(group, member, &c.Children[i]); err != nil {
			return nil, err
		}
	}
	return group, nil
}

func writeStrings(c *events.Column, write func([]string) (hdf5io.ObjectWriter, error)) (hdf5io.ObjectWriter, error) {
	texts, encode := make([]string, len(c.Ends)), false
	for i := range texts {
		texts[i] = string(c.Bytes(i))
		encode = encode || !utf8.ValidString(texts[i]) || strings.ContainsRune(texts[i], 0)
	}
	if !encode {
		return write(texts)
	}
	for i := range texts {
		texts[i] = columnar.PercentEncode(texts[i], func(r rune) bool { return r == 0 || r == '%' })
	}
	o, err := write(texts)
	if err != nil {
		return nil, err
	}
	return o, o.SetAttr(encodingAttr, true)
}

func writeStringList(parent *hdf5io.GroupWriter, link string, texts []string) (hdf5io.ObjectWriter, error) {
	d, err := parent.CreateDataset(link, hdf5io.DatasetSpec{Type: hdf5io.VarString, ChunkRows: int64(max(1, len(texts)))})
	if err != nil {
		return nil, err
	}
	rows := events.NewColumn(schema.Of(schema.String))
	for _, text := range texts {
		rows.AppendBytes([]byte(text))
	}
	return d, d.WriteVarLenAt(d.Extend(int64(len(texts))), rows.Data, rows.Ends)
}
