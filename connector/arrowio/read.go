package arrowio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// ReadOptions says how a stream is read. The zero value suits most uses.
type ReadOptions struct {
	// Optional has the paths of the fields that are to be optionals, such as "met" or "jets/item/btag".
	//
	// Most writers mark every field as nullable, so that mark is ignored. A field is an optional if it is named here,
	// if its metadata says so, or if it has a null in the first record batch. Any other null is an error.
	Optional []string
	// MaxBatchBytes bounds one record batch: as it arrives, uncompressed, and as columns. The default is 1 GiB.
	MaxBatchBytes int64
	// Batch bounds the Memory and the Threads with which Copy stores batches. Its other fields are not used.
	Batch batch.Options
}

// Reader reads an Arrow IPC stream or file once, from start to end, as one tree. It belongs to one goroutine.
type Reader struct {
	options  ReadOptions
	messages *messageReader
	stream   *ipc.Reader
	// record is the record batch that is to be copied next, or nil after the last.
	record arrow.RecordBatch
	// wasCopied says that Copy has been called.
	wasCopied bool

	tree *schema.Tree
	// decoded has only the types in which the columns are decoded. They equal the tree's, but for which are optionals.
	decoded *schema.Tree
	// padded marks the products whose columns end with nulls, and rows is the length that the metadata announces.
	padded []bool
	rows   int64
}

// NewReader reads the schema and the first record batch.
func NewReader(in io.Reader, options ReadOptions) (*Reader, error) {
	options.MaxBatchBytes = cmp.Or(options.MaxBatchBytes, 1<<30)
	messages, err := newMessageReader(in, options.MaxBatchBytes)
	if err != nil {
		return nil, err
	}
	r := &Reader{options: options, messages: messages}
	r.stream, err = ipc.NewReaderFromMessageReader(messages, ipc.WithAllocator(messages.memory))
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the Arrow stream ends before its schema")
	}
	if err != nil {
		return nil, explain(err)
	}
	if err := r.next(); err != nil {
		return nil, err
	}
	if err := r.describe(); err != nil {
		return nil, err
	}
	return r, nil
}

// Schema returns the tree. Its path is Events, unless the metadata gives another. The Entries of the tree and its
// products are 0, unless the metadata announces them; only [Reader.Copy] knows how many there really are.
func (r *Reader) Schema() *schema.Tree { return r.tree }

// next reads the next record batch, after which the one before is no longer valid.
func (r *Reader) next() error {
	r.messages.memory.used = 0
	r.record = nil
	if r.stream.Next() {
		r.record = r.stream.RecordBatch()
	}
	return explain(r.stream.Err())
}

// explain drops the words that Arrow puts around an error of the messageReader.
func explain(err error) error {
	for _, own := range []error{errCutShort, errDamaged} {
		if errors.Is(err, own) {
			return own
		}
	}
	return err
}

func (r *Reader) describe() error {
	note, notes, err := decodeNotes(r.stream.Schema())
	if err != nil {
		return err
	}
	r.tree = &note.Tree
	r.decoded = &schema.Tree{Products: make([]schema.Product, len(notes))}
	r.rows = max(note.Rows, note.Entries)
	optional := map[string]bool{}
	for _, path := range r.options.Optional {
		if !slices.ContainsFunc(r.stream.Schema().Fields(), func(f arrow.Field) bool { return hasPath(f, path) }) {
			return fmt.Errorf("ReadOptions.Optional: the stream has no field %q", path)
		}
		optional[path] = true
	}
	for i := range notes {
		if err := r.describeColumn(i, &notes[i], optional); err != nil {
			return err
		}
		r.tree.Products[i] = notes[i].Product
		r.padded = append(r.padded, notes[i].Padded)
	}
	return r.tree.Validate()
}

// hasPath reports whether a path leads to a field, or to one inside it.
func hasPath(f arrow.Field, path string) bool {
	rest, isInside := strings.CutPrefix(path, f.Name+"/")
	nested, isNested := valueType(f.Type).(arrow.NestedType)
	if !isInside || !isNested {
		return path == f.Name
	}
	return slices.ContainsFunc(nested.Fields(), func(inner arrow.Field) bool { return hasPath(inner, rest) })
}

// describeColumn completes the note of a column, and corrects what does not fit the column.
func (r *Reader) describeColumn(column int, note *productNote, optional map[string]bool) error {
	field := r.stream.Schema().Field(column)
	if !isNameOf(field.Name, note.Name) {
		note.Name = field.Name
	}
	if units, isTime := timeUnits[valueType(field.Type).ID()]; isTime {
		note.Attributes = note.Attributes.With(schema.Attributes{"units": units})
	}
	isChosen := slices.ContainsFunc(r.options.Optional, func(path string) bool { return hasPath(field, path) })
	if !note.Padded {
		note.Entries = r.rows
	}
	if !isChosen && r.noteFits(column, note) {
		r.decoded.Products[column].Type = withPlainCompanions(note.Type)
		return nil
	}
	t, err := r.inferColumn(column, optional)
	if err != nil {
		return err
	}
	r.decoded.Products[column].Type = t
	note.Type = t
	note.Padded = false
	note.Entries = r.rows
	if t.Kind != schema.List || t.Optional {
		note.Counter = ""
	}
	return nil
}

// noteFits reports whether a note has a type that holds its column, as far as the first record batch shows.
func (r *Reader) noteFits(column int, note *productNote) bool {
	if note.Type == nil {
		return false
	}
	t := withPlainCompanions(note.Type)
	if note.Padded {
		t = schema.OptionalOf(t)
	}
	return fits(t, r.stream.Schema().Field(column).Type) && r.firstNull(column, t) == ""
}

// isNameOf reports whether [columnNames] could have made a column's name from a product's.
func isNameOf(column, product string) bool {
	number, found := strings.CutPrefix(column, validName(product)+"~")
	return column == validName(product) || found && number != "" && strings.Trim(number, "0123456789") == ""
}

// inferColumn returns a type that has an optional wherever the first record batch has a null.
func (r *Reader) inferColumn(column int, optional map[string]bool) (*schema.Type, error) {
	field := r.stream.Schema().Field(column)
	for {
		t, err := infer(field, field.Name, optional)
		if err != nil {
			return nil, err
		}
		if err := (&schema.Tree{Path: r.tree.Path, Products: []schema.Product{{Name: field.Name, Type: t}}}).Validate(); err != nil {
			return nil, err
		}
		path, hasNull := strings.CutPrefix(r.firstNull(column, t), "/")
		if !hasNull || optional[path] {
			return t, nil
		}
		optional[path] = true
	}
}

// firstNull returns the path, after a slash, of a null in the first record batch that a type cannot hold, or "".
func (r *Reader) firstNull(column int, t *schema.Type) string {
	if r.record == nil || !hasNulls(r.record.Column(column).Data()) {
		return ""
	}
	c := events.NewColumn(t)
	defer c.Release()
	err := r.newDecoder().decode(&c, r.record.Column(column), 0, int(r.record.NumRows()))
	if null, ok := errors.AsType[*nullError](within(r.record.ColumnName(column), err)); ok {
		return null.path
	}
	return "" // Copy reports any other error
}

func hasNulls(data arrow.ArrayData) bool {
	if data.NullN() != 0 && data.DataType().ID() != arrow.NULL {
		return true
	}
	// A dictionary may have nulls among its values.
	return valueType(data.DataType()) != data.DataType() || slices.ContainsFunc(data.Children(), hasNulls)
}

func (r *Reader) newDecoder() *decoder {
	return &decoder{budget: r.options.MaxBatchBytes, limit: r.options.MaxBatchBytes}
}
