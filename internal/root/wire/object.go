package wire

import (
	"bytes"
	"encoding/binary"
	"slices"

	"example.org/root2h5/events"
)

// layout decodes the members of one version of a class.
type layout struct {
	streamer *Streamer
	members  []*Member
	// flat says that all objects have the same size and headers: every member is a plain number or is flat itself.
	flat bool
	// version is what follows the byte count in encoding, and size all the bytes of an object if it is flat.
	version []byte
	size    int
	// merge is set when the site holds several versions of the class.
	merge *merge
}

func (k *Compiler) layout(r *Record, s *Streamer, at site) *layout {
	defer k.enter(s.Name)()
	l := &layout{streamer: s, flat: true, version: k.version(s)}
	l.size = 4 + len(l.version)
	for i := range s.Elements {
		e := &s.Elements[i]
		if e.IsIgnored() {
			continue
		}
		k.inOldBranch = s.Name == "TBranch" && s.Version < 10
		m := k.member(r, e, at.child(e.Name))
		l.members = append(l.members, m)
		switch d := m.codec.(type) {
		case *number:
			l.size += d.width
		case *object:
			l.size += d.layouts[0].size
			l.flat = l.flat && d.isFlat() && l.size < byteCountFlag
		default:
			l.flat = false
		}
	}
	return l
}

func (l *layout) decodeOne(c *Cursor, record *events.Column) {
	for _, m := range l.members {
		m.DecodeOne(c, record)
	}
}

// object decodes a class that is written by its description: a header, then the members.
type object struct {
	class string
	at    site
	// layouts are the versions that the site is known or assumed to hold. described are all the versions in the catalog.
	layouts   []*layout
	described []*Streamer
	// doubt, if not nil, has the other readings of an object that starts without a byte count.
	doubt *doubt
}

// object adds the members of a class to a record. Until the data shows otherwise the site holds the given version,
// or the likeliest. A class with no description is taken to have no members, as many base classes do.
func (k *Compiler) object(r *Record, class string, assumed *Streamer, at site) *object {
	o := &object{class: class, at: at, described: k.catalog.versions(class), doubt: k.headerDoubt(class, at)}
	if len(o.described) == 0 || len(k.catalog.classes[classKey(class)]) > 1 {
		k.dependsOnData = true
	}
	versions := k.facts.versions(at)
	switch {
	case len(versions) > 1:
		o.layouts = k.mergedLayouts(r, versions, at)
		return o
	case len(versions) == 1:
		assumed = versions[0]
	case len(o.described) == 0:
		assumed = &Streamer{Name: class, Unversioned: true}
	case assumed == nil:
		assumed = o.described[0]
	}
	o.layouts = []*layout{k.layout(r, assumed, at)}
	return o
}

func (o *object) isFlat() bool { return len(o.layouts) == 1 && o.layouts[0].flat }

func (o *object) Decode(c *Cursor, record *events.Column, n int) {
	if n > 1 && o.isFlat() {
		start := c.pos
		end := c.byteCountAt(start)
		stride := end - start
		if end != noEnd && n <= c.Left()/stride {
			o.gather(c, record, stride, n, start+stride)
			if c.err == nil {
				c.pos = start + n*stride
			}
			return
		}
	}
	for ; n > 0 && c.err == nil; n-- {
		h, l := o.begin(c)
		switch {
		case l == nil:
		case l.merge != nil:
			l.merge.decode(c, record, 1, func(own *events.Column) { l.decodeOne(c, own) })
		default:
			l.decodeOne(c, record)
		}
		c.finish(h, o.at)
	}
}

// begin reads an object's header and returns its layout, or nil after a failure.
func (o *object) begin(c *Cursor) (header, *layout) {
	h := c.header()
	if h.end == noEnd && o.doubt != nil {
		c.doubt = o.doubt
	}
	if h.end == noEnd && len(o.described) == 0 {
		c.Failf("%s", notDescribed(o.class)) // and without a byte count, nothing shows that it is empty
	}
	return h, o.choose(c, h.version, h.version <= 0 && (h.end == noEnd || h.end-c.pos >= 4))
}

// choose returns the layout for a version. A class without a version number gives its checksum next.
func (o *object) choose(c *Cursor, version int, mayHaveChecksum bool) *layout {
	var checksum uint32
	if mayHaveChecksum && !o.isVersionZero(c) {
		checksum = c.U32()
	}
	if c.err != nil {
		return nil
	}
	for _, l := range o.layouts {
		if l.streamer.matches(version, checksum) {
			if c.observed != nil {
				c.observeVersion(l.streamer, checksum != 0)
			}
			return l
		}
	}
	if i := slices.IndexFunc(o.described, func(s *Streamer) bool { return s.matches(version, checksum) }); i >= 0 {
		c.teach(lesson{subject: subject{hasVersion, o.at}, streamer: o.described[i]})
	}
	if len(o.described) > 0 && o.described[0].isLent {
		c.teach(lesson{subject: subject{topic: unfitLoan}, detail: o.class})
	}
	c.Failf("the data starts with no version of %s that the file describes", o.class)
	return nil
}

// isVersionZero tells a class whose version really is 0 from one that has a checksum in place of a version.
func (o *object) isVersionZero(c *Cursor) bool {
	s := o.layouts[0].streamer
	return s.Version == 0 && !s.Unversioned && (c.Left() < 4 || binary.BigEndian.Uint32(c.buf[c.pos:]) != s.Checksum)
}

func (o *object) decodeMemberwise(c *Cursor, record *events.Column, l *layout, n int) {
	if c.err != nil {
		return
	}
	if l.merge != nil {
		l.merge.decode(c, record, n, func(own *events.Column) { l.decodeMemberwise(c, own, n) })
		return
	}
	l.decodeMemberwise(c, record, n)
}

func (l *layout) decodeMemberwise(c *Cursor, record *events.Column, n int) {
	for _, m := range l.members {
		m.Decode(c, record, n)
	}
}

// gather decodes n flat objects that start stride bytes apart, a member at a time. The cursor walks through the
// first, which ends by limit; the caller has checked that all n lie within the cursor.
func (o *object) gather(c *Cursor, record *events.Column, stride, n, limit int) {
	start := c.pos
	h, l := o.begin(c)
	if l != nil && (c.pos > limit || !repeats(c.buf[start:], c.pos-start, stride, n)) {
		c.Failf("objects of %s differ in size or version", o.class)
	}
	for i := 0; c.err == nil && i < len(l.members); i++ {
		switch m := l.members[i]; d := m.codec.(type) {
		case *object:
			d.gather(c, m.column(record), stride, n, limit)
		case *number:
			if c.pos+d.width > limit {
				c.fail(errShort)
				break
			}
			d.gather(m.column(record), c.buf[c.pos:], stride, n)
			c.pos += d.width
		}
	}
	c.finish(h, o.at)
}

// repeats reports whether the first size bytes of buf recur every stride bytes, n times in all.
func repeats(buf []byte, size, stride, n int) bool {
	if size < 4 || size > 12 {
		for i := 1; i < n; i++ {
			if !bytes.Equal(buf[i*stride:][:size], buf[:size]) {
				return false
			}
		}
		return true
	}
	// Three words, which may overlap, cover any header.
	word := func(b []byte) uint32 { return binary.LittleEndian.Uint32(b) } // a method value would not be inlined
	middle := min(4, size-4)
	last := size - 4
	a := word(buf)
	b := word(buf[middle:])
	z := word(buf[last:])
	var differences uint32
	for i := 1; i < n; i++ {
		h := buf[i*stride:][:size]
		differences |= (word(h) ^ a) | (word(h[middle:]) ^ b) | (word(h[last:]) ^ z)
	}
	return differences == 0
}
