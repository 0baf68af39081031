package hdf5io

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
)

// Array is numbers or bools in any shape, as the value of an attribute or a fixed dataset.
type Array struct {
	Type  Datatype
	Shape []int64 // empty for a scalar
	Data  []byte  // little-endian, the last axis varying fastest
}

var goTypes = map[Datatype]reflect.Type{
	Bool: reflect.TypeFor[bool](), Float32: reflect.TypeFor[float32](), Float64: reflect.TypeFor[float64](),
	Int8: reflect.TypeFor[int8](), Int16: reflect.TypeFor[int16](),
	Int32: reflect.TypeFor[int32](), Int64: reflect.TypeFor[int64](),
	Uint8: reflect.TypeFor[uint8](), Uint16: reflect.TypeFor[uint16](),
	Uint32: reflect.TypeFor[uint32](), Uint64: reflect.TypeFor[uint64](),
}

// toArray encodes a value. An Array is not copied, and a string goes to the heap.
func (w *Writer) toArray(value any) (Array, error) {
	switch v := value.(type) {
	case Array:
		return v, v.check()
	case string:
		a := Array{Type: VarString, Data: make([]byte, heapRefSize)}
		text := varLenRows{data: []byte(v), ends: []int64{int64(len(v))}, areStrings: true}
		if err := text.check(); err != nil {
			return Array{}, err
		}
		return a, w.heap.store(a.Data, text)
	case int:
		return numbersToArray(int64(v))
	case uint:
		return numbersToArray(uint64(v))
	case []int:
		wide := make([]int64, len(v))
		for i, n := range v {
			wide[i] = int64(n)
		}
		return numbersToArray(wide)
	}
	return numbersToArray(value)
}

func numbersToArray(value any) (Array, error) {
	var shape []int64
	v := reflect.ValueOf(value)
	kind := v.Kind()
	if kind == reflect.Slice {
		kind = v.Type().Elem().Kind()
		shape = []int64{int64(v.Len())}
	}
	for t, goType := range goTypes {
		if goType.Kind() == kind {
			data, err := binary.Append(nil, le, value)
			return Array{Type: t, Shape: shape, Data: data}, err
		}
	}
	return Array{}, unsupported("value of type %T", value)
}

func (a Array) check() error {
	size, ok := byteSize(a.Type, a.Shape)
	if !ok || goTypes[a.Type] == nil || len(a.Shape) > maxRank || size != int64(len(a.Data)) {
		return fmt.Errorf("%d bytes are not an array of numbers of %v and shape %v", len(a.Data), a.Type, a.Shape)
	}
	return nil
}

// fromArray is the inverse of toArray.
func (f *File) fromArray(a Array) (any, error) {
	switch {
	case a.Type.IsString():
		return f.textValue(a)
	case a.Type.IsVarLen():
		return nil, unsupported("%v of shape %v as one value", a.Type, a.Shape)
	case a.Type.IsCompound():
	case len(a.Shape) == 0:
		scalar := reflect.New(goTypes[a.Type])
		_, err := binary.Decode(a.Data, le, scalar.Interface())
		return scalar.Elem().Interface(), err
	case len(a.Shape) == 1:
		n := int(a.Shape[0])
		slice := reflect.MakeSlice(reflect.SliceOf(goTypes[a.Type]), n, n).Interface()
		_, err := binary.Decode(a.Data, le, slice)
		return slice, err
	}
	return a, nil
}

// decodeElements decodes a datatype and a dataspace, and works out the size of all the elements.
func decodeElements(datatype, dataspace *cursor) (t storedType, shape []int64, size int64, err error) {
	t = decodeDatatype(datatype)
	shape = decodeDataspace(dataspace)
	err = cmp.Or(datatype.err, dataspace.err)
	size, ok := byteSize(t.Datatype, shape)
	if err == nil && !ok {
		err = malformed("shape %v", shape)
	}
	return t, shape, size, err
}
