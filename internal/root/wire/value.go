package wire

import (
	"fmt"
	"iter"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Decode reads the one object in a key's record. The key before it took keyLen bytes.
func Decode(catalog *Catalog, class string, record []byte, keyLen int) (Value, error) {
	return new(Plans).Decode(catalog, class, record, keyLen)
}

// Plans keeps what was compiled for the keys of a file, since compiling a class costs more than decoding a small
// object. Its zero value is ready, and it is safe for concurrent use.
type Plans struct {
	mu    sync.Mutex // guards known
	known map[planOrigin]*keyPlan
}

// planOrigin is all that went into a plan, so that no object affects how another is read.
type planOrigin struct {
	catalog *Catalog
	class   string
	// previous is the plan that failed, if any, and lessons are what it showed.
	previous *keyPlan
	lessons  string
}

// maxPlans bounds what a file of irregular objects makes Plans keep.
const maxPlans = 64

type keyPlan struct {
	Plan
	withTables *schema.Type
	tables     *Tables
	effort     int
}

// Decode is like the function [Decode].
func (p *Plans) Decode(catalog *Catalog, class string, record []byte, keyLen int) (Value, error) {
	var facts Facts
	origin := planOrigin{catalog: catalog, class: class}
	for {
		plan := p.compile(origin, &facts)
		facts.effort += plan.effort
		root, c := plan.decode(record, keyLen)
		if !c.HasLessons() {
			return Value{root: root, col: plan.tables.Value(&root.product), class: class}, c.err
		}
		root.product.Release()
		if catalog.isRevised {
			if err := facts.TryReadings(c, keyTrial(catalog, class, record, keyLen)); err != nil {
				return Value{}, err
			}
		}
		var lessons []byte
		for _, l := range c.lessons {
			lessons = fmt.Appendf(lessons, "%d %q %q %p;", l.topic, l.site, l.detail, l.streamer)
		}
		origin = planOrigin{catalog: catalog, class: class, previous: plan, lessons: string(lessons)}
		if err := facts.Learn(c); err != nil {
			return Value{}, err
		}
	}
}

func (p *Plans) compile(origin planOrigin, facts *Facts) *keyPlan {
	p.mu.Lock()
	plan := p.known[origin]
	p.mu.Unlock()
	if plan != nil {
		return plan
	}
	// The plan outlives these facts, which go on to learn more.
	plan = compileKey(origin.catalog, origin.class, facts.clone())
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.known == nil {
		p.known = map[planOrigin]*keyPlan{}
	}
	if len(p.known) < maxPlans {
		p.known[origin] = plan
	}
	return plan
}

func compileKey(catalog *Catalog, class string, facts *Facts) *keyPlan {
	k := NewCompiler(catalog, facts)
	plan := &keyPlan{Plan: k.Object(class, class)}
	plan.withTables, plan.tables = k.Finish(plan.Type)
	plan.effort = facts.effort
	return plan
}

// decode reads a key's record. The cursor has any error or lessons.
func (plan *keyPlan) decode(record []byte, keyLen int) (*decoded, *Cursor) {
	root := &decoded{product: events.NewColumn(plan.withTables), plan: plan.tables}
	c := &Cursor{}
	c.Reset(record, 0, len(record), keyLen)
	plan.Decode(c, plan.tables.Value(&root.product), 1)
	if plan.tables != nil {
		plan.tables.Follow(c, &root.product)
		plan.tables.EndEntry(c, &root.product)
		root.tables = plan.tables.columns(&root.product)
	}
	return root, c
}

func keyTrial(catalog *Catalog, class string, record []byte, keyLen int) Trial {
	return func(facts *Facts, _ bool) (*Cursor, error) {
		root, c := compileKey(catalog, class, facts).decode(record, keyLen)
		root.product.Release()
		c.Blame(class) // a trial must not pass with an error that no site has taken
		return c, nil
	}
}

type decoded struct {
	product events.Column
	tables  []events.Column
	plan    *Tables
	err     error
	// isBorrowed says that the memory is not to be recycled.
	isBorrowed bool
}

// Value is part of a decoded object. Asking it for what it is not gives a null value and sets an error,
// which all parts of the object share. Two values are equal if they are the same part.
type Value struct {
	root  *decoded
	col   *events.Column
	row   int
	class string
}

// Err returns the first error of any part of the object.
func (v Value) Err() error { return v.root.err }

// Release recycles the memory of the whole object, no part of which may be used afterwards.
func (v Value) Release() {
	if !v.root.isBorrowed {
		v.root.product.Release()
	}
}

// IsNull reports whether v is what a null pointer or a failed request leads to.
func (v Value) IsNull() bool { return v.col == nil }

// Class returns the class of a whole object or of one behind a pointer.
func (v Value) Class() string { return v.class }

// Type returns the value's type, which is nil for a null value.
func (v Value) Type() *schema.Type {
	if v.IsNull() {
		return nil
	}
	return v.col.Type
}

func (v Value) wrong(wanted string) Value {
	if v.root.err == nil {
		v.root.err = fmt.Errorf("the record has no %s where ROOT writes one", wanted)
		if t := v.Type(); t != nil && t.Kind == schema.Opaque {
			v.root.err = fmt.Errorf("%s", t.Reason)
		}
	}
	return Value{root: v.root}
}

func (v Value) field(name string) int {
	if v.IsNull() {
		return -1
	}
	fields := v.col.Type.Fields
	for i := range fields { // slices.IndexFunc would copy each field, which shows when a wide tree is opened
		if fields[i].Name == name {
			return i
		}
	}
	return -1
}

// Has reports whether v has a member.
func (v Value) Has(name string) bool { return v.field(name) >= 0 }

// Get returns a member.
func (v Value) Get(name string) Value {
	i := v.field(name)
	if i < 0 {
		return v.wrong("member " + name)
	}
	return Value{root: v.root, col: &v.col.Children[i], row: v.row}
}

// Text returns a string.
func (v Value) Text() string {
	if v.IsNull() || v.col.Type.Kind != schema.String {
		v.wrong("string")
		return ""
	}
	return string(v.col.Bytes(v.row))
}

// Opaque returns the bytes of a value that was not decoded, or nil.
func (v Value) Opaque() []byte {
	if v.IsNull() || v.col.Type.Kind != schema.Opaque {
		v.wrong("raw object")
		return nil
	}
	return v.col.Bytes(v.row)
}

// Numbers returns the column that holds a number, a fixed array or a list of numbers, and the indices in it.
func (v Value) Numbers() (col *events.Column, start, end int) {
	col = v.col
	start = v.row
	end = v.row + 1
	if col != nil && col.Type.Kind == schema.List {
		start = int(col.Offset(v.row))
		end = int(col.Ends[v.row])
		col = col.Items()
	}
	if col == nil || !col.Type.Kind.IsNumber() {
		v.wrong("number")
		return &events.Column{Type: schema.Of(schema.Uint8)}, 0, 0
	}
	return col, start * col.Type.Count(), end * col.Type.Count()
}

// Int returns a number as an integer. Old versions of ROOT count in floats.
func (v Value) Int() int64 { return first(v, (*events.Column).Int) }

// Float returns a number as a float.
func (v Value) Float() float64 { return first(v, (*events.Column).Float) }

// Ints returns a fixed array or list of numbers as integers.
func (v Value) Ints() []int64 { return all(v, (*events.Column).Int) }

// Floats returns a fixed array or list of numbers as floats.
func (v Value) Floats() []float64 { return all(v, (*events.Column).Float) }

func first[T any](v Value, get func(*events.Column, int) T) (x T) {
	if col, start, end := v.Numbers(); start < end {
		x = get(col, start)
	}
	return x
}

func all[T any](v Value, get func(*events.Column, int) T) []T {
	col, start, end := v.Numbers()
	xs := make([]T, end-start)
	for i := range xs {
		xs[i] = get(col, start+i)
	}
	return xs
}

// Items yields the items of a list or collection. A null value has none.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		list := v.col
		if list == nil {
			return
		}
		if list.Type.Kind == schema.Record && len(list.Children) > 0 {
			list = &list.Children[0] // a collection with companions
		}
		if list.Type.Kind != schema.List {
			v.wrong("list")
			return
		}
		for row := list.Offset(v.row); row < list.Ends[v.row]; row++ {
			if !yield(Value{root: v.root, col: list.Items(), row: int(row)}) {
				return
			}
		}
	}
}

// Deref returns what a pointer leads to.
func (v Value) Deref() Value {
	if v.Type() != schema.Pointer {
		return v.wrong("pointer")
	}
	table := int(v.col.Children[0].Int(v.row))
	row := int(v.col.Children[1].Int(v.row))
	if table < 0 {
		return Value{root: v.root}
	}
	fields := v.root.product.Type.Fields
	class := fields[len(fields)-1].Type.Fields[table].Name
	return Value{root: v.root, col: v.root.tables[table].Items(), row: row, class: class}
}
