package structs

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"example.org/root2h5/schema"
)

// form is the way in which a Go value lies in memory.
type form uint8

const (
	number form = iota // or an array of numbers
	text
	slice
	array
	mapping
	record
	pointer
	instant // a time.Time
)

// shape is a Go type at one place in a product.
type shape struct {
	form   form
	goType reflect.Type
	size   uintptr
	// sliceType is []goType, by which values are allocated.
	sliceType reflect.Type
	// path names the place in errors, such as Event.Jets.Pt.
	path   string
	stored *schema.Type
	// elem is the item of a slice or an array, or a map's pair.
	elem   *shape
	length int // of an array
	fields []field
	counts []count
	// table is the position of what a pointer leads to, among its product's targets.
	table int
}

var numberKinds = map[reflect.Kind]schema.Kind{
	reflect.Bool: schema.Bool, reflect.Float32: schema.Float32, reflect.Float64: schema.Float64,
	reflect.Int8: schema.Int8, reflect.Int16: schema.Int16, reflect.Int32: schema.Int32, reflect.Int64: schema.Int64,
	reflect.Uint8: schema.Uint8, reflect.Uint16: schema.Uint16, reflect.Uint32: schema.Uint32, reflect.Uint64: schema.Uint64,
	reflect.Int: schema.Int32 + wideWords, reflect.Uint: schema.Uint32 + wideWords, reflect.Uintptr: schema.Uint32 + wideWords,
}

// wideWords is 1 where an int has 64 bits, and 0 where it has 32.
const wideWords = schema.Kind(^uint(0) >> 63)

// builder makes the shapes of one product.
type builder struct {
	// within has the types that enclose the current one.
	within []reflect.Type
	// pointers has the first pointer to each type. Those types are compiled afterwards, as they may be recursive.
	pointers []*shape
}

func (b *builder) shape(t reflect.Type, path string) (*shape, error) {
	s := &shape{goType: t, size: t.Size(), sliceType: reflect.SliceOf(t), path: path}
	if slices.Contains(b.within, t) {
		return nil, s.errorf("%v contains itself, which it can do only through a pointer", t)
	}
	b.within = append(b.within, t)
	defer func() { b.within = b.within[:len(b.within)-1] }()
	return s, b.describe(s)
}

func (b *builder) describe(s *shape) error {
	if isTime(s.goType) {
		s.form = instant
		s.stored = timeType
		return nil
	}
	switch t := s.goType; t.Kind() {
	case reflect.String:
		s.form = text
		s.stored = schema.Of(schema.String)
	case reflect.Slice:
		return b.list(s, slice, t.Elem())
	case reflect.Array:
		return b.array(s)
	case reflect.Map:
		return b.mapping(s)
	case reflect.Struct:
		return b.record(s, t)
	case reflect.Complex64:
		return b.record(s, reflect.TypeFor[complexParts[float32]]())
	case reflect.Complex128:
		return b.record(s, reflect.TypeFor[complexParts[float64]]())
	case reflect.Pointer:
		b.pointer(s)
	default:
		kind, isNumber := numberKinds[t.Kind()]
		if !isNumber {
			return s.errorf("%v cannot be stored: %w", t, errors.ErrUnsupported)
		}
		s.form = number
		s.stored = schema.Of(kind)
	}
	return nil
}

type complexParts[F any] struct {
	Real F `root2h5:"r"`
	Imag F `root2h5:"i"`
}

func (b *builder) list(s *shape, f form, elem reflect.Type) (err error) {
	s.elem, err = b.shape(elem, s.path)
	if err == nil {
		s.form = f
		s.stored = schema.ListOf(s.elem.stored)
	}
	return err
}

func (b *builder) array(s *shape) error {
	if err := b.list(s, array, s.goType.Elem()); err != nil {
		return err
	}
	s.length = s.goType.Len()
	if s.elem.form == number && s.length > 0 {
		item := s.elem.stored
		s.form = number
		s.stored = schema.Of(item.Kind, append([]int{s.length}, item.Dims...)...)
	}
	return nil
}

func (b *builder) mapping(s *shape) error {
	err := b.list(s, mapping, reflect.StructOf([]reflect.StructField{
		{Name: "Key", Type: s.goType.Key(), Tag: `root2h5:"first"`},
		{Name: "Value", Type: s.goType.Elem(), Tag: `root2h5:"second"`},
	}))
	if err == nil && !s.elem.fields[0].isOrdered() {
		return s.errorf("the keys of %v hold pointers or times, which are not equal by value: %w", s.goType, errors.ErrUnsupported)
	}
	return err
}

func (b *builder) record(s *shape, t reflect.Type) (err error) {
	s.fields, err = fieldsOf(t, s.path, b.shape)
	if err != nil {
		return err
	}
	s.form = record
	s.stored = schema.RecordOf("")
	for _, f := range s.fields {
		s.stored.Fields = append(s.stored.Fields, schema.Field{Name: f.name, Type: f.stored})
	}
	s.counts, err = countsOf(s.fields)
	return err
}

func (b *builder) pointer(s *shape) {
	s.form = pointer
	s.stored = schema.Pointer
	s.table = slices.IndexFunc(b.pointers, func(p *shape) bool { return p.goType.Elem() == s.goType.Elem() })
	if s.table < 0 {
		s.table = len(b.pointers)
		b.pointers = append(b.pointers, s)
	}
}

func (s *shape) errorf(format string, args ...any) error {
	return fmt.Errorf("field %s: %w", s.path, fmt.Errorf(format, args...))
}
