package serialize

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// MsgPack encodes and decodes the values of one type as MessagePack. It is safe for concurrent use.
//
// A record is a map by member name, a list or fixed array is an array, and a list of records is a map of arrays.
// Opaque bytes, and a string that is not UTF-8, are bin. Floats keep every bit.
type MsgPack struct {
	// A value is each leaf in turn, so the plan needs no recursion over records.
	leaves []leaf
}

// leaf is one member that holds values, with all the lists around it.
type leaf struct {
	// prefix is the map headers and keys between the previous leaf and this one.
	prefix []byte
	// name is the path of members, for errors.
	name  string
	route []int
}

// NewMsgPack compiles the plan for a type.
func NewMsgPack(t *schema.Type) *MsgPack {
	m := new(MsgPack)
	e := newEncoder()
	m.compile(t.Hoist(), "", e)
	return m
}

// compile adds the leaves of h. The encoder holds the prefix of the next leaf.
func (m *MsgPack) compile(h schema.Hoisted, name string, e *encoder) {
	if h.IsLeaf() {
		m.leaves = append(m.leaves, leaf{prefix: e.take(), name: name, route: h.Route})
		return
	}
	e.mapHeader(len(h.Members))
	if name != "" {
		name += "/"
	}
	for i, key := range schema.UniqueNames(h.Members, func(h schema.Hoisted) string { return h.Name }) {
		e.text([]byte(key))
		m.compile(h.Members[i], name+key, e)
	}
}

// skipRecords follows a route up to its next list, or to its end, and returns what is left of it.
func skipRecords(c *events.Column, route []int) (*events.Column, []int) {
	for len(route) > 0 && c.Type.Kind == schema.Record {
		c = &c.Children[route[0]]
		route = route[1:]
	}
	return c, route
}
