package rntuple

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/internal/root/wire"
)

// The structural roles of fields.
const (
	plainRole = iota
	collectionRole
	recordRole
	variantRole
	streamerRole
)

// field is one node of an RNTuple's schema ("Field Description").
type field struct {
	id, parentID          int64
	name, typeName, title string
	role                  int
	// repetitive says that each value is a fixed array of length items.
	repetitive bool
	length     int64

	parent   *field // nil at the top level
	children []*field
	// columns are the field's own, or those of its source if it is projected.
	columns []*column
}

// alias lends a physical column to a projected field ("Alias columns").
type alias struct{ physicalID, fieldID int64 }

// parseSchema reads the four lists that end the header, and that the footer may extend.
func (d *description) parseSchema(f *frame) {
	for r := range f.records() {
		if len(d.fields) == wire.MaxBranches {
			f.fail(rootfile.Limitf("it has more fields than the limit of %d", wire.MaxBranches))
		}
		d.fields = append(d.fields, parseField(&r, len(d.fields)))
	}
	for r := range f.records() {
		d.physical = append(d.physical, parseColumn(&r, len(d.physical)))
	}
	for r := range f.records() {
		d.aliases = append(d.aliases, alias{physicalID: r.u32(), fieldID: r.u32()})
	}
	for r := range f.records() {
		const streamerInfos = 0
		if r.u32() == streamerInfos {
			r.u32()  // the version
			r.text() // and name of a type, which these are not bound to
			d.streamerInfos = r.text()
		}
	}
}

func parseField(r *frame, id int) *field {
	const repetitiveFlag = 1
	r.take(4 + 4) // the versions of the field and of its type
	f := &field{id: int64(id), parentID: r.u32(), role: r.u16()}
	flags := r.u16()
	f.name = r.text()
	f.typeName = r.text()
	r.text() // the name that the type was declared by
	f.title = r.text()
	r.fail(wire.CheckNames(f.name, f.typeName))
	if flags&repetitiveFlag != 0 {
		f.length = r.i64()
		if f.length < 0 {
			r.fail(fmt.Errorf("field %q is an array of %d items", f.name, f.length))
		}
	}
	// ROOT leaves the flag off an array of no items.
	f.repetitive = flags&repetitiveFlag != 0 || f.is("std::array") || f.is("std::bitset")
	return f
}

// is reports whether the field's type is an instance of a template.
func (f *field) is(template string) bool {
	rest, ok := strings.CutPrefix(f.typeName, template)
	return ok && strings.HasPrefix(rest, "<") && strings.HasSuffix(rest, ">")
}

// path returns the names from the top level down to f, with dots.
func (f *field) path() string {
	var names []string
	for ; f != nil; f = f.parent {
		names = append(names, f.name)
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

func (f *field) wrap(err error) error { return fmt.Errorf("%s: %w", f.path(), err) }

// linkFields gives each field its children and columns, and returns those of the top level.
func (d *description) linkFields() ([]*field, error) {
	var top []*field
	for _, f := range d.fields {
		switch {
		case f.parentID == f.id:
			top = append(top, f)
		case f.parentID >= int64(len(d.fields)):
			return nil, fmt.Errorf("the parent of field %q does not exist", f.name)
		default:
			f.parent = d.fields[f.parentID]
			f.parent.children = append(f.parent.children, f)
		}
	}
	reached := slices.Clone(top)
	for i := 0; i < len(reached); i++ {
		reached = append(reached, reached[i].children...)
	}
	if len(reached) < len(d.fields) {
		return nil, errors.New("a field lies inside itself")
	}
	return top, d.linkColumns()
}

// linkColumns matches each column of a later representation with the one at its position in the first.
func (d *description) linkColumns() error {
	type representation struct {
		fieldID int64
		index   int
	}
	seen := map[representation]int{}
	for _, p := range d.physical {
		if p.fieldID >= int64(len(d.fields)) {
			return fmt.Errorf("the field of column %d does not exist", p.id)
		}
		f := d.fields[p.fieldID]
		key := representation{p.fieldID, p.representation}
		position := seen[key]
		seen[key]++
		if position == len(f.columns) {
			f.columns = append(f.columns, &column{owner: f})
		}
		p.column = f.columns[position]
		p.column.forms = append(p.column.forms, p)
	}
	for _, a := range d.aliases {
		if a.fieldID >= int64(len(d.fields)) || a.physicalID >= int64(len(d.physical)) {
			return errors.New("an alias names a column or field that does not exist")
		}
		f := d.fields[a.fieldID]
		p := d.physical[a.physicalID]
		if p == p.column.forms[0] {
			f.columns = append(f.columns, p.column)
		}
	}
	return nil
}
