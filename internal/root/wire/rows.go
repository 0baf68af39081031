package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Rows turns one entry of a product into the bytes of a fresh TBufferFile, and back. It is safe for concurrent use.
type Rows struct {
	value  Plan
	tables *Tables
	// byBranch says that the tables are filled in the order of the branches of a split product.
	byBranch bool
}

// NewRows returns the rows of a type in a form, which is empty for a product that is no class.
func NewRows(t *schema.Type, form string) (*Rows, error) {
	f, err := parseForm(form)
	switch {
	case err != nil:
		return nil, err
	case f.isClass():
		rows, planned := f.compile()
		if !planned.Equal(t) {
			return nil, fmt.Errorf("the description of %s does not give the product's type", f.Class)
		}
		return rows, nil
	case t.Kind == schema.Opaque:
		return &Rows{value: Rest(t.Reason)}, nil
	}
	return &Rows{value: barePlan(t)}, nil
}

// product returns the plan for what TClass::WriteBuffer writes. It treats a container as a class of one member.
func (k *Compiler) product(class string) Plan {
	if kind, _ := k.catalog.container(class); kind == notContainer {
		return k.value(class, rootSite)
	}
	const containerVersion = 6
	this := k.containerMember(&Element{TypeName: class}, rootSite)
	return Plan{Type: this.Type, Codec: &frame{inner: this.Codec, at: rootSite, version: containerVersion}}
}

var (
	writers = sync.Pool{New: func() any { return new(writer) }}
	cursors = sync.Pool{New: func() any { return new(Cursor) }}
)

// Append adds the bytes of one entry to dst.
func (r *Rows) Append(dst []byte, col *events.Column, row int) ([]byte, error) {
	w := writers.Get().(*writer)
	defer writers.Put(w)
	w.buf = dst
	w.origin = len(dst)
	w.err = nil
	// Even a product without tables may name classes, and must not refer to those of the writer's last row.
	w.graph.begin(r.tables.columns(col), row)
	r.value.Encode(w, r.tables.Value(col), row, 1)
	if w.graph.unreached() > 0 {
		w.failf("no pointer leads to %d of its objects", w.graph.unreached())
	}
	dst = w.buf
	w.buf = nil
	w.graph.tables = nil
	return dst, w.err
}

// Decode adds the entry in data to a column. After an error, the column is fit only to be reset.
func (r *Rows) Decode(col *events.Column, data []byte) error {
	c := cursors.Get().(*Cursor)
	c.Reset(data, 0, len(data), 0)
	if r.byBranch {
		r.followByBranch(c, col)
	}
	r.value.Decode(c, r.tables.Value(col), 1)
	c.ExpectEnd()
	if r.tables != nil {
		r.tables.Follow(c, col)
		r.tables.EndEntry(c, col)
	}
	if c.HasLessons() {
		return cmp.Or(withoutLesson(c.err), errors.New("it holds what the product's description does not"))
	}
	if c.err != nil {
		return c.err
	}
	c.buf = nil
	cursors.Put(c)
	return nil
}

// withoutLesson returns the failure that led to a lesson, if any did.
func withoutLesson(err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()[0]
	}
	return nil
}

// branchPointer is a pointer that a split product has in its nth branch, and the position of its object.
type branchPointer struct{ branch, position int }

// followByBranch fills the tables as reading a split product does: all that one branch leads to, and then the next.
// It finds the pointers in a pass of its own, and leaves the cursor at the start.
func (r *Rows) followByBranch(c *Cursor, col *events.Column) {
	g := &c.graph
	end := c.end
	scratch := events.NewColumn(r.value.Type)
	defer scratch.Release()
	g.noting = true
	g.noted = g.noted[:0]
	r.value.Decode(c, &scratch, 1)
	g.noting = false
	slices.SortStableFunc(g.noted, func(a, b branchPointer) int { return cmp.Compare(a.branch, b.branch) })
	budget := maxOverlap * end
	for i, p := range g.noted {
		r.tables.locate(c, p.position)
		if i+1 == len(g.noted) || g.noted[i+1].branch != p.branch {
			budget = r.tables.drain(c, col, budget)
		}
	}
	c.end = end
	if c.err == nil {
		c.pos = 0
	}
}
