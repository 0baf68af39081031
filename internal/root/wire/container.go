package wire

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// MaxBareItems bounds the length of a list whose items take no bytes, which the bytes left cannot bound.
const MaxBareItems = 1 << 20

// list decodes standard containers: a count, then the items, written whole or member-wise.
type list struct {
	t *schema.Type
	// whole decodes items that follow one another.
	whole Codec
	// items is the decoder of the items' class, which member-wise lists need.
	items Codec
}

func (l *list) plan() Plan { return Plan{Type: l.t, Codec: l} }

func (k *Compiler) container(name string, itemCode int, at site) *list {
	kind, itemName := k.catalog.container(name)
	if size := bitsetSize(itemName); kind == bitsetContainer && size > 0 {
		bits := numberPlan(codeBool, "", []int{size})
		return &list{t: bits.Type, whole: bits.Codec}
	}
	var item Plan
	switch reason, tooDeep := k.unusable(name, ""); {
	case tooDeep:
		item = opaque(reason)
	case kind == sequenceContainer && isNumberCode(itemCode) && k.isUnknown(itemName):
		item = k.maybeEnum(itemName, at+"[]", func() Plan { return numberPlan(itemCode, "", nil) })
	case itemCode != 0 && k.isUnknown(itemName): // the code says that the items are objects
		defer k.enter("")()
		item = k.item(itemName, at)
	default:
		defer k.enter("")()
		item = k.maybeEnum(itemName, at+"[]", func() Plan { return k.item(itemName, at) })
	}
	l := &list{t: schema.ListOf(item.Type), whole: item.Codec, items: item.Codec}
	if pair, ok := item.Codec.(*object); ok && kind == mapContainer {
		l.whole = bareMembers(pair.layouts[0])
	}
	return l
}

// isUnknown reports whether a type is neither a number, a pointer, a container nor any class that can be decoded.
func (k *Compiler) isUnknown(name string) bool {
	_, isPointer := pointee(name)
	_, isContainer := k.catalog.ItemType(name)
	return !isPointer && !isContainer && !isSpecial(name) &&
		k.catalog.numberCode(name) == 0 && len(k.catalog.versions(name)) == 0
}

// bareMembers decodes the pairs of a map that is not member-wise: key and value alternate, and neither the pair nor a
// container or string in it has a header.
func bareMembers(pair *layout) Codec {
	bare := &layout{}
	for _, m := range pair.members {
		m = new(*m)
		bare.members = append(bare.members, m)
		switch d := m.codec.(type) {
		case *containerMember:
			m.codec = d.whole
		case *frame:
			m.codec = d.inner
		}
	}
	return oneByOne{bare.decodeOne, bare.encodeOne}
}

func (l *list) Decode(c *Cursor, col *events.Column, n int) {
	if l.t.Kind != schema.List {
		l.decodeBitsets(c, col, n)
		return
	}
	if n > c.Left()/4 {
		c.fail(errShort)
		return
	}
	total := col.Total()
	ends := col.GrowEnds(n)
	for i := range ends {
		count := c.Count()
		if count > c.Left() {
			c.fail(errShort)
			count = 0
		}
		l.whole.Decode(c, col.Items(), count)
		total += int64(count)
		ends[i] = total
	}
}

func (l *list) decodeBitsets(c *Cursor, col *events.Column, n int) {
	for ; n > 0 && c.err == nil; n-- {
		count := c.Count()
		if count != l.t.Count() {
			c.Failf("%d bits in a bitset of %d", count, l.t.Count())
		}
		l.whole.Decode(c, col, 1)
	}
}

// containerMember returns the plan for a member that is a container or std::string, or a fixed array of them.
func (k *Compiler) containerMember(e *Element, at site) Plan {
	if k.facts.hasExtra(at, hasCompanions) {
		return k.withCompanions(e, at)
	}
	name := e.Class()
	if isString(name) {
		return k.framed(name, at, func() Plan { return repeated(Text, e.Dims) })
	}
	kind, item := k.catalog.container(name)
	itemCode := e.ItemCode
	if _, failed := k.facts.first(undecodable, at); failed && isNumberCode(itemCode) && k.isUnknown(item) {
		// ROOT may give an enum's own size, and write it as an int all the same.
		itemCode = codeInt
		at += ";int"
	}
	if reason, is := k.unusable(name, at); is {
		return sharedOpaque(reason)
	}
	if kind == notContainer {
		return sharedOpaque(notDescribed(name))
	}
	l := k.container(name, itemCode, at)
	whole := repeated(l.plan(), e.Dims)
	d := &containerMember{list: l, whole: whole.Codec, dims: e.Dims, at: at, memberwise: k.memberwise(l.items, e.Title, at)}
	_, d.isPointer = pointee(e.TypeName)
	return Plan{Type: whole.Type, Codec: d}
}

// containerMember has one header for the containers of all its objects. A flag in it says that items are member-wise.
type containerMember struct {
	list  *list
	whole Codec
	dims  []int
	at    site
	// isPointer marks a pointer to a container, which is written in place.
	isPointer bool
	// memberwise is set if the items are encoded so.
	memberwise *object
}

func (d *containerMember) Decode(c *Cursor, col *events.Column, n int) {
	h := c.header()
	if h.version&memberwiseFlag == 0 {
		d.observe(c, seenWhole)
		d.whole.Decode(c, col, n)
	} else {
		d.observe(c, seenMemberwise)
		d.decodeMemberwise(c, col, n, h.version&^memberwiseFlag)
	}
	c.finish(h, d.at)
}

func (d *containerMember) observe(c *Cursor, what string) {
	if _, hasChoice := d.list.items.(*object); hasChoice {
		c.observe(d.at, what)
	}
}

func (d *containerMember) decodeMemberwise(c *Cursor, col *events.Column, n, version int) {
	// The header's version is that of TStreamerInfo, and tells which form ROOT wrote at the time.
	const firstWithBareEmpties, firstWithItemVersion = 7, 8
	items, _ := d.list.items.(*object)
	var l *layout
	switch {
	case version > firstWithItemVersion, version == firstWithItemVersion && !d.isPointer:
		itemVersion := int(int16(c.U16()))
		if items != nil {
			l = items.choose(c, itemVersion, itemVersion <= 0)
		} else if itemVersion <= 0 {
			c.U32()
		}
	case items != nil:
		l = items.layouts[0]
	}
	for _, length := range d.dims {
		if n*length > c.Left() {
			c.fail(errShort)
			return
		}
		for range n {
			col.End(length)
		}
		col = col.Items()
		n *= length
	}
	for ; n > 0 && c.err == nil; n-- {
		count := c.Count()
		decodeMemberwise(c, col, d.list.items, l, count)
		if count == 0 && version < firstWithBareEmpties && items != nil {
			items.decodeMemberwise(c, col.Items(), l, 0) // the members' headers
		}
	}
}

// decodeMemberwise appends one list of count member-wise items. The layout is nil if their class has none.
func decodeMemberwise(c *Cursor, col *events.Column, items Codec, l *layout, count int) {
	if count > max(c.Left(), MaxBareItems) || col.Type.Kind != schema.List {
		c.fail(errShort)
		return
	}
	col.End(count)
	if count == 0 {
		return
	}
	switch items := items.(type) {
	case *object:
		items.decodeMemberwise(c, col.Items(), l, count)
	case unexplored:
		items.Decode(c, nil, count)
	default:
		c.Failf("its items are written member-wise, which their description does not allow")
	}
}
