package serialize

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Decode adds the value that data encodes to a column. Members must come in the type's order, and nothing may follow
// the value. After an error the column is fit only to be reset.
func (m *MsgPack) Decode(column *events.Column, data []byte) error {
	d := decoders.Get().(*decoder)
	d.data = data
	d.in.Reset(data)
	err := m.decode(d, column)
	d.data = nil
	d.in.Reset(nil)
	decoders.Put(d)
	return err
}

func (m *MsgPack) decode(d *decoder, column *events.Column) error {
	for i := range m.leaves {
		l := &m.leaves[i]
		err := d.expect(l.prefix)
		if err == nil {
			err = d.values(column, l.route, m.rowOf(column, i), 1)
		}
		if err != nil {
			return d.locate(l.name, err)
		}
	}
	if d.in.Len() > 0 {
		return d.locate("", errors.New("bytes follow the value"))
	}
	return nil
}

// rowOf returns the row that leaf i is about to get in its outermost list, which an earlier leaf may have ended.
func (m *MsgPack) rowOf(column *events.Column, i int) int {
	list, _ := skipRecords(column, m.leaves[i].route)
	if i > 0 {
		if previous, _ := skipRecords(column, m.leaves[i-1].route); previous == list {
			return len(list.Ends) - 1
		}
	}
	return len(list.Ends)
}

// decoder reads data through in, which it shares with the library.
type decoder struct {
	data    []byte
	in      bytes.Reader
	library *msgpack.Decoder
}

var decoders = sync.Pool{New: func() any {
	d := new(decoder)
	d.library = msgpack.NewDecoder(&d.in)
	return d
}}

func (d *decoder) rest() []byte { return d.data[len(d.data)-d.in.Len():] }

func (d *decoder) skip(n int) { _, _ = d.in.Seek(int64(n), io.SeekCurrent) }

func (d *decoder) locate(member string, err error) error {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if member != "" {
		err = fmt.Errorf("member %q: %w", member, err)
	}
	return fmt.Errorf("MessagePack at byte %d: %w", len(d.data)-d.in.Len(), err)
}

func (d *decoder) expect(encoded []byte) error {
	if !bytes.HasPrefix(d.rest(), encoded) {
		return errors.New("a map does not have the members of its record")
	}
	d.skip(len(encoded))
	return nil
}

var emptyMap = []byte{msgpcode.FixedMapLow}

// values decodes n rows of the leaf that route leads to. If c leads to a list, they are its rows from start on.
func (d *decoder) values(c *events.Column, route []int, start, n int) error {
	c, route = skipRecords(c, route)
	if c.Type.Kind.IsNumber() {
		return d.arrays(c, c.Type.Dims, n)
	}
	for row := start; row < start+n; row++ {
		var err error
		switch c.Type.Kind {
		case schema.List:
			err = d.list(c, route, row)
		case schema.Record:
			err = d.expect(emptyMap)
		default:
			err = d.bytes(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// list decodes one array. The first member of a list of records sets the length, and the others must agree.
func (d *decoder) list(c *events.Column, route []int, row int) error {
	n, err := d.length(d.library.DecodeArrayLen())
	if err != nil {
		return err
	}
	if row == len(c.Ends) {
		c.End(n)
	} else if want := c.Ends[row] - c.Offset(row); int64(n) != want {
		return fmt.Errorf("%d items, but the members before it have %d", n, want)
	}
	return d.values(c.Items(), route[1:], int(c.Offset(row)), n)
}

// arrays decodes n fixed arrays, which are plain numbers when there are no dims.
func (d *decoder) arrays(c *events.Column, dims []int, n int) error {
	if len(dims) == 0 {
		used, err := parseNumbers(c.Grow(n*c.Type.Kind.Size()), c.Type.Kind, d.rest())
		d.skip(used)
		return err
	}
	for range n {
		length, err := d.length(d.library.DecodeArrayLen())
		if err != nil {
			return err
		}
		if length != dims[0] {
			return fmt.Errorf("%d items in a fixed array of %d", length, dims[0])
		}
		if err := d.arrays(c, dims[1:], length); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) bytes(c *events.Column) error {
	if rest := d.rest(); c.Type.Kind == schema.Opaque && len(rest) > 0 && !msgpcode.IsBin(rest[0]) {
		return wrongCode(rest[0], schema.Opaque)
	}
	n, err := d.length(d.library.DecodeBytesLen())
	if err != nil {
		return err
	}
	c.AppendBytes(d.rest()[:n])
	d.skip(n)
	return nil
}

// length checks a count from a header against the bytes left: every item takes at least one.
func (d *decoder) length(n int, err error) (int, error) {
	switch {
	case err != nil:
		return 0, err
	case n < 0:
		return 0, errors.New("nil in place of a value")
	case n > d.in.Len():
		return 0, io.ErrUnexpectedEOF
	}
	return n, nil
}
