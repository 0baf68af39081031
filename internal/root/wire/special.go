package wire

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Bits of a TObject's fBits.
const (
	isReferencedBit = 1 << 4
	hasUUIDBit      = 1 << 5
)

var arrayCodes = map[string]int{
	"TArrayC": codeChar, "TArrayS": codeShort, "TArrayI": codeInt, "TArrayL": codeLong, "TArrayL64": codeLong64,
	"TArrayF": codeFloat, "TArrayD": codeDouble,
}

// isSpecial reports whether a class has a hand-written streamer that this package knows.
func isSpecial(class string) bool {
	switch class {
	case "TObject", "TString", "TDatime", "TRef", "TRefArray", "TClonesArray":
		return true
	}
	return isString(class) || arrayCodes[class] != 0 || collectionKinds[class] != 0 || symmetricMatrixItem(class) != ""
}

// special returns the plan for a class that isSpecial.
func (k *Compiler) special(class string, at site) (Plan, bool) {
	var r Record
	var codec Codec
	switch {
	case !isSpecial(class):
		return Plan{}, false
	case class == "TString", isString(class):
		return Text, true
	case arrayCodes[class] != 0:
		item := numberPlan(arrayCodes[class], "", nil)
		return (&list{t: schema.ListOf(item.Type), whole: item.Codec}).plan(), true
	case collectionKinds[class] != 0:
		return k.collection(collectionKinds[class], at), true
	case class == "TClonesArray":
		return k.clones(at), true
	case class == "TObject":
		codec = k.tobject(&r, at)
	case class == "TRef":
		codec = k.ref(&r, at)
	case class == "TRefArray":
		codec = refArray(&r, at)
	case symmetricMatrixItem(class) != "":
		codec = k.symmetricMatrix(&r, symmetricMatrixItem(class), at)
	default: // TDatime: its members, with no header
		l := k.layout(&r, k.catalog.Find(class, 0, 0), at)
		codec = oneByOne{l.decodeOne, l.encodeOne}
	}
	return Plan{Type: r.Type(class), Codec: codec}, true
}

// tobject adds fUniqueID and fBits to a record.
func (k *Compiler) tobject(r *Record, at site) Codec {
	id := r.Add("fUniqueID", schema.Of(schema.Uint32))
	bits := k.statusBits(r, at)
	return oneByOne{func(c *Cursor, record *events.Column) {
		c.header()
		put32(&record.Children[id], c.U32())
		bits.decode(c, record)
	}, func(w *writer, record *events.Column, row int) {
		w.tobjectHead(get32(&record.Children[id], row))
		bits.encode(w, record, row)
	}}
}

// statusBits adds fBits to a record. An object that a TRef points to is followed by the number of the process that
// made it, which gets a member only if it is ever not 0, as in merged files.
func (k *Compiler) statusBits(r *Record, at site) oneByOne {
	const processes = "processes"
	field := r.Add("fBits", schema.Of(schema.Uint32))
	keepProcess := k.facts.hasExtra(at, processes)
	if keepProcess {
		r.Add("@pid", schema.Of(schema.Uint16))
	}
	return oneByOne{func(c *Cursor, record *events.Column) {
		bits, process := c.bits()
		put32(&record.Children[field], bits)
		if keepProcess {
			put16(&record.Children[field+1], process)
		} else if process != 0 {
			c.teachExtra(at, processes)
		}
	}, encodeBits(field, keepProcess)}
}

func (c *Cursor) bits() (bits uint32, process uint16) {
	bits = c.U32()
	if bits&isReferencedBit != 0 {
		process = c.U16()
	}
	return bits, process
}

// skipTObject passes the TObject part of a collection, which is not data, and returns its bits.
func (c *Cursor) skipTObject() uint32 {
	c.header()
	c.U32()
	bits, _ := c.bits()
	return bits
}

// ref adds the members of a TRef: the fUniqueID of its target, and the target's process, by number or by UUID.
func (k *Compiler) ref(r *Record, at site) Codec {
	const uuids = "uuids"
	k.dependsOnData = true
	id := r.Add("fUniqueID", schema.Of(schema.Uint32))
	r.Add("fBits", schema.Of(schema.Uint32))
	r.Add("fPID", schema.Of(schema.Uint16))
	keepUUID := k.facts.hasExtra(at, uuids)
	if keepUUID {
		r.Add("fUUID", Text.Type)
	}
	return oneByOne{func(c *Cursor, record *events.Column) {
		fields := record.Children[id:]
		c.header()
		put32(&fields[0], c.U32())
		bits, _ := c.bits()
		put32(&fields[1], bits)
		var process uint16
		var uuid []byte
		if bits&hasUUIDBit != 0 {
			uuid = c.Text()
		} else {
			process = c.U16()
		}
		put16(&fields[2], process)
		if keepUUID {
			fields[3].AppendBytes(uuid)
		} else if len(uuid) > 0 {
			c.teachExtra(at, uuids)
		}
	}, encodeRef(id, keepUUID)}
}

// refArray adds the members of a TRefArray: its targets' process, and the fUniqueID of each.
func refArray(r *Record, at site) Codec {
	ids := numberPlan(codeUInt, "", nil)
	name := r.Add("fName", Text.Type)
	r.Add("fPID", schema.Of(schema.Uint16))
	r.Add("fUIDs", schema.ListOf(ids.Type))
	return oneByOne{func(c *Cursor, record *events.Column) {
		fields := record.Children[name:]
		h := c.header()
		c.skipTObject()
		fields[0].AppendBytes(c.Text())
		count := c.Count()
		c.U32() // the lower bound
		put16(&fields[1], c.U16())
		ids.Decode(c, fields[2].Items(), count)
		fields[2].End(count)
		c.finish(h, at)
	}, encodeRefArray(name, ids.Codec)}
}
