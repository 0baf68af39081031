package wire

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// absentMember returns a member that has no column, and is written as zero or empty.
func (k *Compiler) absentMember(e *Element, at site) *Member {
	var r Record
	d := &absentCodec{}
	if e.IsObject() && k.isUnknown(e.Class()) {
		d.member = &Member{field: wholeRecord, codec: k.object(&r, e.Class(), nil, at)}
	} else {
		d.member = k.member(&r, e, at+";zero")
	}
	d.record = r.Type("")
	return &Member{field: wholeRecord, codec: d}
}

type absentCodec struct {
	writeOnly
	member *Member
	// record has the member's fields alone.
	record *schema.Type
}

// writeOnly is part of the codecs that only a fitter's facts lead to.
type writeOnly struct{}

func (writeOnly) Decode(c *Cursor, _ *events.Column, _ int) {
	c.Failf("its description is only for writing")
}

func (d *absentCodec) Encode(w *writer, _ *events.Column, _, n int) {
	zeros := events.NewColumn(d.record)
	defer zeros.Release()
	appendZeros(&zeros, n)
	d.member.codec.Encode(w, d.member.column(&zeros), 0, n)
}

// appendZeros adds n values that are zero, empty or null.
func appendZeros(col *events.Column, n int) {
	switch kind := col.Type.Kind; {
	case col.Type == schema.Pointer:
		null := int16(schema.NullPointer)
		for range n {
			put16(&col.Children[0], uint16(null))
			put32(&col.Children[1], 0)
		}
	case kind == schema.Record:
		for i := range col.Children {
			appendZeros(&col.Children[i], n)
		}
	case kind.IsNumber():
		clear(col.Grow(n * col.Type.Width()))
	default:
		clear(col.GrowEnds(n))
	}
}
