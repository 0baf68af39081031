package layout

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// encodingAttr marks strings that are percent-encoded, because HDF5's cannot hold NULs or bytes that are not UTF-8.
const encodingAttr = "percent_encoded"

// largestPlainArray is the most bytes that an object's array has without being compressed.
// On less, compression would hardly save what the index of chunks costs.
const largestPlainArray = 1024

// describeValue returns the links and attributes of an object, or of a member of one, of type t.
func describeValue(t *schema.Type) object {
	if isNested(t) {
		return describeRows(storedItems(t))
	}
	o := typed(valueDatatype(t))
	for i, link := range memberLinks(t) {
		member := describeValue(t.Fields[i].Type)
		member.name = link
		o.children = append(o.children, member)
	}
	return o
}

func memberLinks(t *schema.Type) []string {
	return columnar.LinkNames(t.Fields, func(f schema.Field) string { return f.Name })
}

// writeValue writes an object, or a member of one. Old is what had the link in the continued file, or nil.
func (o Options) writeValue(
	parent *hdf5io.GroupWriter, link string, c *events.Column, old hdf5io.Object,
) (written hdf5io.ObjectWriter, err error) {
	switch t := c.Type; {
	case t.Kind == schema.Record:
		written, err = o.writeStruct(parent, link, c)
	case t.Kind.IsNumber():
		written, err = o.writeNumbers(parent, link, numbersOf(t, c.Data))
	case t.Kind == schema.String:
		written, err = writeStrings(c, func(texts []string) (hdf5io.ObjectWriter, error) { return parent.WriteDataset(link, texts[0]) })
	case t.Kind == schema.List && t.Elem.Kind == schema.String:
		written, err = writeStrings(c.Items(), func(texts []string) (hdf5io.ObjectWriter, error) {
			return o.writeStringList(parent, link, texts, old)
		})
	default:
		return o.writeRows(parent, link, itemsOf(c), c.Total())
	}
	if err != nil {
		return nil, err
	}
	return written, written.SetAttr(datatypeAttr, valueDatatype(c.Type))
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
	case isNested(t):
		return rowsDatatype(storedItems(t))
	case len(t.Dims) > 0:
		return fmt.Sprintf("array<%d>{%s}", len(t.Dims), elementDatatype(t.Kind))
	}
	return elementDatatype(t.Kind)
}

func numbersOf(t *schema.Type, data []byte) hdf5io.Array {
	return hdf5io.Array{Type: datatypes[t.Kind], Shape: dimsOf(t), Data: data}
}

// writeNumbers compresses an array that is large enough, in chunks of whole rows.
func (o Options) writeNumbers(parent *hdf5io.GroupWriter, link string, a hdf5io.Array) (hdf5io.ObjectWriter, error) {
	if len(a.Data) <= largestPlainArray || len(a.Shape) == 0 || !o.Compression.Compresses() {
		return parent.WriteDataset(link, a)
	}
	rows := a.Shape[0]
	rowSize := int64(a.Type.Size())
	for _, length := range a.Shape[1:] {
		rowSize *= length
	}
	if rows*rowSize != int64(len(a.Data)) {
		return nil, fmt.Errorf("%s: %d bytes are not an array of %v and shape %v", link, len(a.Data), a.Type, a.Shape)
	}
	chunkRows := evenChunkRows(rows, rowSize)
	d, err := parent.CreateDataset(link, hdf5io.DatasetSpec{Type: a.Type, Dims: a.Shape[1:], ChunkRows: chunkRows, Filters: o.filters()})
	if err != nil {
		return nil, err
	}
	d.Extend(rows)
	chunks := slices.Collect(slices.Chunk(a.Data, int(chunkRows*rowSize)))
	return d, parallel.Each(o.threads(), len(chunks), func(i int) error { return d.WriteAt(int64(i)*chunkRows, chunks[i]) })
}

// evenChunkRows returns the rows in a chunk of an array that will not grow, such that the last chunk is nearly full too.
func evenChunkRows(rows, rowSize int64) int64 {
	most := max(1, usualChunkBytes/rowSize)
	chunks := (rows + most - 1) / most
	return (rows + chunks - 1) / chunks
}

func (o Options) writeStruct(parent *hdf5io.GroupWriter, link string, c *events.Column) (hdf5io.ObjectWriter, error) {
	group, err := parent.CreateGroup(link)
	if err != nil {
		return nil, err
	}
	for i, member := range memberLinks(c.Type) {
		if _, err := o.writeValue(group, member, &c.Children[i], nil); err != nil {
			return nil, err
		}
	}
	return group, nil
}

func writeStrings(c *events.Column, write func([]string) (hdf5io.ObjectWriter, error)) (hdf5io.ObjectWriter, error) {
	texts := make([]string, len(c.Ends))
	encode := false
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

func (o Options) writeStringList(parent *hdf5io.GroupWriter, link string, texts []string, old hdf5io.Object) (hdf5io.ObjectWriter, error) {
	spec := hdf5io.DatasetSpec{Type: hdf5io.VarString, ChunkRows: int64(max(1, len(texts)))}
	// Filters reach the references to the strings, but not their bytes.
	if len(texts)*refSize > largestPlainArray && o.Compression.Compresses() {
		spec.ChunkRows = evenChunkRows(int64(len(texts)), int64(refSize))
		spec.Filters = o.filters()
	}
	d, err := parent.CreateDataset(link, spec)
	if err != nil {
		return nil, err
	}
	kept, err := keepStrings(d, texts, old)
	if err != nil {
		return nil, err
	}
	texts = texts[kept:]
	rows := events.NewColumn(schema.Of(schema.String))
	for _, text := range texts {
		rows.AppendBytes([]byte(text))
	}
	return d, d.WriteVarLenAt(d.Extend(int64(len(texts))), rows.Data, rows.Ends)
}

// keepStrings gives a new dataset those first strings that the old object has too, without a copy, and returns their number.
// A list with a text for each input grows at every append, and would otherwise be written whole each time.
func keepStrings(d *hdf5io.DatasetWriter, texts []string, old hdf5io.Object) (kept int, err error) {
	list, ok := old.(*hdf5io.Dataset)
	if !ok || list.Type() != hdf5io.VarString || len(list.Shape()) != 1 {
		return 0, nil
	}
	var stored events.Column
	stored.Data, stored.Ends, err = list.ReadVarLen(0, min(list.Rows(), int64(len(texts))), nil, nil)
	if err != nil {
		return 0, err
	}
	for kept < len(stored.Ends) && string(stored.Bytes(kept)) == texts[kept] {
		kept++
	}
	refs := make([]byte, kept*refSize)
	if err := list.ReadRawAt(0, refs); err != nil {
		return 0, err
	}
	return kept, d.WriteRawAt(d.Extend(int64(kept)), refs, 0)
}
