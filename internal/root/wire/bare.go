package wire

import (
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// barePlan returns the plan that a type has without any class: numbers and strings as ROOT writes them,
// a list or opaque value as a count and then the items, and a record as its members, with no headers.
func barePlan(t *schema.Type) Plan {
	switch t.Kind {
	case schema.String:
		return Text
	case schema.Opaque:
		return charStar
	case schema.List:
		if isMemberless(t.Elem) {
			return Plan{Type: t, Codec: oneByOne{decodeLength, encodeLength}}
		}
		return (&list{t: t, whole: barePlan(t.Elem).Codec}).plan()
	case schema.Record:
		l := &layout{}
		for i, f := range t.Fields {
			l.members = append(l.members, &Member{field: i, codec: barePlan(f.Type).Codec})
		}
		return Plan{Type: t, Codec: oneByOne{l.decodeOne, l.encodeOne}}
	}
	return Plan{Type: t, Codec: &number{size: t.Kind.Size(), width: t.Width(), isBool: t.Kind == schema.Bool}}
}

// isMemberless reports whether the values of a type take no bytes.
func isMemberless(t *schema.Type) bool {
	return t.Kind == schema.Record && !slices.ContainsFunc(t.Fields, func(f schema.Field) bool { return !isMemberless(f.Type) })
}

func decodeLength(c *Cursor, col *events.Column) { col.End(c.Count()) }

func encodeLength(w *writer, col *events.Column, row int) {
	_, count := itemsOf(col, row, 1)
	w.count(count)
}
