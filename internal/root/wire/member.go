package wire

import (
	"fmt"
	"slices"
	"strconv"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Member decodes one element of a class into the columns of a record.
type Member struct {
	// Width is the bytes that the member takes in each object, if it is a number; otherwise 0.
	Width int
	// field is the record's column that the decoder fills, or wholeRecord if the decoder picks its own.
	field int
	codec Codec
	// base is set for a base class that is written as its bare members when its objects are written member-wise.
	base *object
}

const wholeRecord = -1

// Decode reads the member of n objects that are written member-wise. The column is the record's.
func (m *Member) Decode(c *Cursor, record *events.Column, n int) {
	if m.base != nil {
		m.base.decodeMemberwise(c, record, m.base.layouts[0], n)
		return
	}
	m.codec.Decode(c, m.column(record), n)
}

// DecodeOne reads the member of one object that is written whole. The column is the record's.
func (m *Member) DecodeOne(c *Cursor, record *events.Column) {
	m.codec.Decode(c, m.column(record), 1)
}

func (m *Member) column(record *events.Column) *events.Column {
	if m.field == wholeRecord {
		return record
	}
	return &record.Children[m.field]
}

// Field adds a member with the given plan to a record.
func (r *Record) Field(name string, p Plan) *Member {
	return &Member{Width: p.Width, field: r.Add(name, p.Type), codec: p.Codec}
}

// Member adds an element's fields to a record: one for a member, and any number for a base class.
func (k *Compiler) Member(r *Record, e *Element, at string) *Member { return k.member(r, e, site(at)) }

func (k *Compiler) member(r *Record, e *Element, at site) *Member {
	weight := e.Weight(string(at))
	k.members += weight
	k.facts.effort += weight
	if number, is := k.facts.first(inBranch, at); is {
		k.branch, _ = strconv.Atoi(number)
	}
	switch {
	case k.facts.hasExtra(at, absent):
		return k.absentMember(e, at)
	case k.facts.hasExtra(at, isCompanion):
		return k.companionMember(e, at)
	case k.facts.hasExtra(at, unwritten):
		return r.Field(e.Name, Plan{Type: Nothing.Type, Codec: k.absentMember(e, at).codec})
	case k.facts.hasExtra(at, rawBranch):
		return r.Field(e.Name, sharedOpaque("its branch was kept as bytes"))
	case e.IsBase:
		return k.base(r, e, at)
	case e.Code == codeBits:
		return &Member{field: wholeRecord, codec: k.statusBits(r, at)}
	case e.Code == codeLoop, isNumberCode(e.Code - countedArray):
		return k.counted(r, e, at)
	}
	if e.isInferred {
		return r.Field(e.Name, k.maybeEnum(e.TypeName, at, func() Plan { return k.element(e, at) }))
	}
	return r.Field(e.Name, k.element(e, at))
}

func (k *Compiler) element(e *Element, at site) Plan {
	code := e.Code
	if code == codeContainer {
		return k.containerMember(e, at)
	}
	if isArray := fixedArray < code && code < countedArray || codeObject+fixedArray <= code && code < 100; isArray {
		code -= fixedArray
	}
	switch code {
	case codeCharStar:
		return repeated(charStar, e.Dims)
	case codeObject, codeAny, codeObjectInPlace, codeAnyInPlace:
		return repeated(k.value(e.Class(), at), e.Dims)
	case codeTString, codeTObject, codeTNamed:
		if len(e.Dims) == 0 {
			return k.value(e.Class(), at)
		}
		return k.framed(e.TypeName, at, func() Plan { return repeated(k.value(e.Class(), at+"[]"), e.Dims) })
	case codeObjectPointer, codeAnyPointer:
		if e.Class() == "TClonesArray" && len(e.Dims) == 0 {
			return k.clonesPointer(at)
		}
		return repeated(k.pointer(), e.Dims)
	}
	if isNumberCode(code) {
		return numberPlan(code, e.Title, e.Dims)
	}
	return sharedOpaque(fmt.Sprintf("%s has a streamer of its own, which the file does not describe", e.TypeName))
}

// base adds the members of a base class to the record. A base that is no record becomes one member, named after it.
func (k *Compiler) base(r *Record, e *Element, at site) *Member {
	if e.Name == "TObject" {
		return &Member{field: wholeRecord, codec: k.tobject(r, at)}
	}
	_, unusable := k.unusable(e.Name, at)
	if _, isContainer := k.catalog.ItemType(e.Name); unusable || isContainer || isSpecial(e.Name) {
		return r.Field(e.Name, k.value(e.Name, at))
	}
	if codec, is := k.withoutHeader(r, e.Name, at); is {
		return &Member{field: wholeRecord, codec: codec}
	}
	o := k.object(r, e.Name, k.catalog.Base(e), at)
	m := &Member{field: wholeRecord, codec: o}
	if e.Code == codeBase {
		m.base = o
	}
	return m
}

// repeated returns the plan for a fixed array of values that are not numbers: lists, all of one length.
func repeated(item Plan, dims []int) Plan {
	for _, length := range slices.Backward(dims) {
		inner := item
		item = Plan{Type: schema.ListOf(inner.Type), Codec: oneByOne{func(c *Cursor, col *events.Column) {
			inner.Decode(c, col.Items(), length)
			col.End(length)
		}, func(w *writer, col *events.Column, row int) {
			first, count := w.fixedItems(col, row, 1, length)
			inner.Encode(w, col.Items(), first, count)
		}}}
	}
	return item
}

// framed returns the plan for a member that has one header, however many objects it is written for.
func (k *Compiler) framed(typeName string, at site, compile func() Plan) Plan {
	if reason, is := k.unusable(typeName, at); is {
		return sharedOpaque(reason)
	}
	inner := compile()
	return Plan{Type: inner.Type, Codec: &frame{inner.Codec, at, streamerInfoVersion}}
}

type frame struct {
	inner Codec
	at    site
	// version is the one that is encoded.
	version uint16
}

func (d *frame) Decode(c *Cursor, col *events.Column, n int) {
	h := c.header()
	d.inner.Decode(c, col, n)
	c.finish(h, d.at)
}

// sharedOpaque keeps the bytes of a member that has one header for all objects. They can be told apart only when
// there is one object; with more, the enclosing value has to be kept instead.
func sharedOpaque(reason string) Plan {
	single := opaque(reason)
	return Plan{Type: single.Type, Codec: onlyOne{single.Codec, reason}}
}

type onlyOne struct {
	inner  Codec
	reason string
}

func (d onlyOne) Decode(c *Cursor, col *events.Column, n int) {
	if n != 1 {
		c.Failf("%s", d.reason)
	}
	d.inner.Decode(c, col, n)
}
