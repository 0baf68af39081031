package structs

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"example.org/root2h5/schema"
)

// Plan says how a struct type is stored, with each field as a product. It never changes.
type Plan struct {
	// name starts the path of each field.
	name     string
	size     uintptr
	products []product
	counts   []count
	// hasPointers says that some product holds pointers.
	hasPointers bool
}

// product is a field of the event.
type product struct {
	field
	// targets has each type that the product's pointers lead to. Each has a table.
	targets []*shape
}

var plans sync.Map // from reflect.Type to *Plan

// PlanOf returns the plan of a struct type.
func PlanOf(t reflect.Type) (*Plan, error) {
	if known, ok := plans.Load(t); ok {
		return known.(*Plan), nil
	}
	p, err := compile(t)
	if err == nil {
		plans.Store(t, p)
	}
	return p, err
}

func compile(t reflect.Type) (*Plan, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("an event is a struct, and %v is not", t)
	}
	targets := map[*shape][]*shape{}
	name := cmp.Or(t.Name(), "event")
	fields, err := fieldsOf(t, name, func(t reflect.Type, path string) (*shape, error) {
		s, pointedTo, err := compileProduct(t, path)
		targets[s] = pointedTo
		return s, err
	})
	if err != nil {
		return nil, err
	}
	p := &Plan{name: name, size: t.Size()}
	for _, f := range fields {
		p.products = append(p.products, product{f, targets[f.shape]})
		p.hasPointers = p.hasPointers || len(targets[f.shape]) > 0
	}
	p.counts, err = countsOf(fields)
	return p, err
}

func compileProduct(t reflect.Type, path string) (s *shape, targets []*shape, err error) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return nil, nil, fmt.Errorf("a big-endian machine: %w", errors.ErrUnsupported)
	}
	var b builder
	s, err = b.shape(t, path)
	for err == nil && len(targets) < len(b.pointers) {
		var target *shape
		first := b.pointers[len(targets)]
		target, err = b.shape(first.goType.Elem(), first.path)
		targets = append(targets, target)
	}
	if err == nil && len(targets) > 0 && slices.ContainsFunc(s.fields, func(f field) bool { return f.name == schema.TablesName }) {
		err = s.errorf("the name %q is reserved for what its pointers lead to", schema.TablesName)
	}
	return s, targets, err
}

// Products returns the products that an [Encoder] fills.
func (p *Plan) Products() []schema.Product {
	products := make([]schema.Product, len(p.products))
	for i, from := range p.products {
		products[i] = schema.Product{Name: from.name, Type: from.storedWithTables()}
		if products[i].Type.Kind == schema.List {
			products[i].Counter = from.counter
		}
		products[i].Attributes = from.attributes()
	}
	return products
}

// attributes returns the units of a product and of its members. docs/format.md gives their names.
func (p *product) attributes() schema.Attributes {
	attributes := schema.Attributes{}
	if p.units != "" {
		attributes["units"] = p.units
	}
	if p.form == instant {
		attributes["units"] = schema.TimeUnits
	}
	p.addMemberUnits(attributes, "units ")
	for i, table := range p.tableNames() {
		p.targets[i].addMemberUnits(attributes, "units "+schema.TablesName+"/"+table+"/")
	}
	return attributes.With(nil)
}

func (s *shape) addMemberUnits(attributes schema.Attributes, prefix string) {
	if s.elem != nil {
		s.elem.addMemberUnits(attributes, prefix)
	}
	for _, f := range s.fields {
		if f.units != "" {
			attributes[prefix+f.name] = f.units
		}
		f.addMemberUnits(attributes, prefix+f.name+"/")
	}
}

func (p *product) storedWithTables() *schema.Type {
	if len(p.targets) == 0 {
		return p.stored
	}
	tables := schema.Field{Name: schema.TablesName, Type: schema.RecordOf("")}
	for i, name := range p.tableNames() {
		tables.Type.Fields = append(tables.Type.Fields, schema.Field{Name: name, Type: schema.ListOf(p.targets[i].stored)})
	}
	if p.form == record {
		return schema.RecordOf("", append(slices.Clone(p.stored.Fields), tables)...)
	}
	return schema.WithCompanions(p.stored, tables)
}

func (p *product) tableNames() []string {
	return schema.UniqueNames(p.targets, func(s *shape) string { return cmp.Or(s.goType.Name(), s.goType.Kind().String()) })
}
