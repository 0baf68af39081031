package wire

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// maxCountedArrays bounds a fixed array of pointers to counted arrays, which take no bytes while they are empty.
const maxCountedArrays = 1 << 10

// counted adds a pointer to an array whose length is in an earlier member: numbers or, in ROOT's "loop", objects.
func (k *Compiler) counted(r *Record, e *Element, at site) *Member {
	isLoop := e.Code == codeLoop
	if reason, is := k.unusable(e.TypeName, at); is && isLoop {
		return r.Field(e.Name, sharedOpaque(reason))
	}
	if e.length() > maxCountedArrays {
		return r.Field(e.Name, sharedOpaque(fmt.Sprintf("%s has over %d counted arrays", e.Name, maxCountedArrays)))
	}
	d := &countedArrays{counter: r.Counter(e.Counter), counterName: e.Counter, arrays: e.length(), flagged: !isLoop}
	var item Plan
	if isLoop {
		item = k.item(strings.TrimSuffix(e.TypeName, "*"), at)
	} else {
		item = numberPlan(e.Code-countedArray, e.Title, nil)
	}
	if e.Name == "fBasketSeek" && k.inOldBranch {
		item = widened
		d.wide = numberPlan(codeLong64, "", nil)
	}
	t := schema.ListOf(item.Type)
	d.nested = len(e.Dims) > 0
	if d.nested {
		t = schema.ListOf(t)
	}
	d.item = item
	d.field = r.Add(e.Name, t)
	if isLoop {
		return &Member{field: wholeRecord, codec: &frame{d, at, streamerInfoVersion}}
	}
	return &Member{field: wholeRecord, codec: d}
}

// Counter returns the index of the last integer member with this name, or -1.
func (r *Record) Counter(name string) int {
	for i, f := range slices.Backward(r.Fields) {
		if f.Name == name && f.Type.Kind.IsNumber() && !f.Type.Kind.IsFloat() && len(f.Type.Dims) == 0 {
			return i
		}
	}
	return -1
}

type countedArrays struct {
	field, counter int
	counterName    string
	item           Codec
	// nested marks a fixed array of such pointers, and arrays is its length.
	nested bool
	arrays int
	// flagged arrays start with a byte that is 0 for a null pointer.
	flagged bool
	// wide, if set, decodes the items when that byte is 2.
	wide Codec
}

func (d *countedArrays) Decode(c *Cursor, record *events.Column, n int) {
	col := &record.Children[d.field]
	for ; n > 0 && c.err == nil; n-- {
		length := d.length(c, record, len(col.Ends))
		item := d.item
		if d.flagged {
			flag := c.U8()
			switch {
			case flag == 0:
				length = 0
			case flag == 2 && d.wide != nil:
				item = d.wide
			}
		}
		lists := col
		if d.nested {
			col.End(d.arrays)
			lists = col.Items()
		}
		for i := 0; i < d.arrays && c.err == nil; i++ {
			item.Decode(c, lists.Items(), length)
			lists.End(length)
		}
	}
}

func (d *countedArrays) length(c *Cursor, record *events.Column, row int) int {
	if d.counter >= 0 {
		if counter := &record.Children[d.counter]; row < len(counter.Data)/counter.Type.Width() {
			return int(max(0, counter.Int(row)))
		}
	}
	c.Failf("the counter %s is not stored before its array", d.counterName)
	return 0
}

// widened reads the basket positions of a TBranch before version 10, which take 32 bits unless their flag says 64.
// They are always encoded in 64.
var widened = Plan{Type: schema.Of(schema.Int64), Codec: oneByOne{decode: func(c *Cursor, col *events.Column) {
	put32(col, c.U32())
	put32(col, 0)
}}}
