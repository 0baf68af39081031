package wire

import (
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// A member of a split collection whose branch was kept as bytes is a companion of the list: one opaque value with the
// member of all the items. A container that is written member-wise has just those bytes in the member's place.

// The sites of a container that has companions, and of the members that they are.
const (
	hasCompanions = "has companions"
	isCompanion   = "companion"
)

// companions is the record of the list that is being written, and its row.
type companions struct {
	record *events.Column
	row    int
}

// companionMember returns a member whose bytes are in the next companion of the container being compiled.
func (k *Compiler) companionMember(e *Element, at site) *Member {
	if k.facts.hasExtra(at, unwritten) {
		k.companions = append(k.companions, schema.Field{Name: e.Name, Type: Nothing.Type})
		return k.absentMember(e, at)
	}
	k.companions = append(k.companions, schema.Field{Name: e.Name, Type: schema.OpaqueBecause("its branch was kept as bytes")})
	return &Member{field: wholeRecord, codec: companionCodec{field: len(k.companions), zeros: k.absentMember(e, at).codec}}
}

type companionCodec struct {
	writeOnly
	field int
	// zeros stands in for a branch into which ROOT wrote nothing.
	zeros Codec
}

func (d companionCodec) Encode(w *writer, _ *events.Column, _, n int) {
	stored := w.companions.record.Children[d.field].Bytes(w.companions.row)
	if len(stored) == 0 {
		d.zeros.Encode(w, nil, 0, n)
	}
	w.bytes(stored)
}

// withCompanions is [Compiler.containerMember] for a container that has companions.
func (k *Compiler) withCompanions(e *Element, at site) Plan {
	k.companions = nil
	l := k.container(e.Class(), e.ItemCode, at)
	items, isObject := l.items.(*object)
	if !isObject || len(items.layouts) > 1 {
		return l.plan()
	}
	list := &containerMember{list: l, at: at, memberwise: items}
	return Plan{Type: schema.WithCompanions(l.t, k.companions...), Codec: companionsCodec{list: list}}
}

type companionsCodec struct {
	writeOnly
	list Codec
}

func (d companionsCodec) Encode(w *writer, record *events.Column, from, n int) {
	// A split collection never lies in another, so n is 1.
	w.companions = companions{record, from}
	d.list.Encode(w, &record.Children[0], from, n)
	w.companions = companions{}
}
