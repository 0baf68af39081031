package th1

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// record is a column of one record.
type record struct{ events.Column }

// newRecord has room for some members, and grows to take more.
func newRecord(class string, room int) *record {
	t := schema.RecordOf(class, make([]schema.Field, 0, room)...)
	return &record{events.Column{Type: t, Children: make([]events.Column, 0, room)}}
}

// add appends a member, unless it is nil.
func (r *record) add(name string, c *events.Column) {
	if c != nil {
		r.Type.Fields = append(r.Type.Fields, schema.Field{Name: name, Type: c.Type})
		r.Children = append(r.Children, *c)
	}
}

// addFlag appends a member only if it is true.
func (r *record) addFlag(name string, value bool) {
	if value {
		r.add(name, boolColumn(true))
	}
}

func boolColumn(value bool) *events.Column {
	c := newArray(schema.Bool, nil)
	if value {
		c.Data[0] = 1
	}
	return c
}

func floatColumn(values []float64, dims ...int) *events.Column {
	c := newArray(schema.Float64, dims)
	copy(view[float64](c.Data), values)
	return c
}

func intColumn(values []int, dims ...int) *events.Column {
	c := newArray(schema.Int64, dims)
	for i, value := range values {
		view[int64](c.Data)[i] = int64(value)
	}
	return c
}

func textColumn(texts ...string) *events.Column {
	c := events.NewColumn(schema.Of(schema.String))
	for _, text := range texts {
		c.AppendBytes([]byte(text))
	}
	return &c
}

// member returns nil if a record lacks a member.
func member(r *events.Column, name string) *events.Column {
	if r == nil {
		return nil
	}
	if i := slices.IndexFunc(r.Type.Fields, func(f schema.Field) bool { return f.Name == name }); i >= 0 {
		return &r.Children[i]
	}
	return nil
}

// parser reads the members of records, and keeps its first error. A member that is absent gives a zero value.
type parser struct{ err error }

func (p *parser) require(ok bool, name string) bool {
	if !ok && p.err == nil {
		p.err = fmt.Errorf("the histogram's %s is missing or malformed", name)
	}
	return ok
}

// floats returns a copy of a member's numbers. Unless count is 0, there must be so many.
func (p *parser) floats(r *events.Column, name string, count int) []float64 {
	c := member(r, name)
	if c == nil || !p.require(IsCellKind(c.Type.Kind) && (count == 0 || c.Type.Count() == count), name) {
		return nil
	}
	values := make([]float64, c.Type.Count())
	convert(values, c, 0)
	return values
}

func (p *parser) float(r *events.Column, name string) float64 {
	if values := p.floats(r, name, 1); values != nil {
		return values[0]
	}
	return 0
}

func (p *parser) flag(r *events.Column, name string) bool {
	c := member(r, name)
	return c != nil && p.require(c.Type.Kind == schema.Bool, name) && c.Data[0] != 0
}

func (p *parser) text(r *events.Column, name string) string {
	c := member(r, name)
	if c == nil || !p.require(c.Type.Kind == schema.String, name) {
		return ""
	}
	return string(c.Bytes(0))
}

func (p *parser) texts(r *events.Column, name string, count int) []string {
	c := member(r, name)
	if c == nil {
		return nil
	}
	if !p.require(c.Type.Kind == schema.List && c.Type.Elem.Kind == schema.String && c.Total() == int64(count), name) {
		return nil
	}
	texts := make([]string, count)
	for i := range texts {
		texts[i] = string(c.Items().Bytes(i))
	}
	return texts
}

// array returns a member that has a number for each cell, without a copy.
func (p *parser) array(r *events.Column, name string, dims []int) *events.Column {
	c := member(r, name)
	if c != nil {
		p.require(IsCellKind(c.Type.Kind) && slices.Equal(c.Type.Dims, dims), name)
	}
	return c
}
