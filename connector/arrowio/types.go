package arrowio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"example.org/root2h5/schema"
)

var numberTypes = [...]arrow.DataType{
	schema.Bool: arrow.FixedWidthTypes.Boolean,
	schema.Int8: arrow.PrimitiveTypes.Int8, schema.Uint8: arrow.PrimitiveTypes.Uint8,
	schema.Int16: arrow.PrimitiveTypes.Int16, schema.Uint16: arrow.PrimitiveTypes.Uint16,
	schema.Int32: arrow.PrimitiveTypes.Int32, schema.Uint32: arrow.PrimitiveTypes.Uint32,
	schema.Int64: arrow.PrimitiveTypes.Int64, schema.Uint64: arrow.PrimitiveTypes.Uint64,
	schema.Float32: arrow.PrimitiveTypes.Float32, schema.Float64: arrow.PrimitiveTypes.Float64,
}

// isEmptyRecord reports whether a type has no members. Its Arrow type is null, for Parquet and DuckDB refuse a struct
// without fields.
func isEmptyRecord(t *schema.Type) bool { return t.Kind == schema.Record && len(t.Fields) == 0 }

// isNullable reports whether a type is an optional that Arrow holds as a value or a null. An optional stays a list
// if its value can itself be null, since Arrow could not tell the two nulls apart.
func isNullable(t *schema.Type) bool {
	return t.Kind == schema.List && t.Optional && !canBeNull(t.Elem)
}

func canBeNull(t *schema.Type) bool { return isEmptyRecord(t) || isNullable(t) }

// withPlainCompanions returns a copy of a type in which no companion of a list is an optional. Such a companion is a
// member that some entries lack, and in the others it has a value for each item of the list, so it is no single value.
func withPlainCompanions(t *schema.Type) *schema.Type {
	plain := *t
	if t.Kind == schema.List {
		plain.Elem = withPlainCompanions(t.Elem)
	}
	plain.Fields = slices.Clone(t.Fields)
	for i := range plain.Fields {
		member := withPlainCompanions(t.Fields[i].Type)
		if i > 0 && t.HasCompanions() {
			member.Optional = false
		}
		plain.Fields[i].Type = member
	}
	return &plain
}

const itemName = "item"

// field returns the node as a field of Arrow, and sets the dataType of the node and its children.
func (n *node) field(name string) arrow.Field {
	switch {
	case n.Kind.IsNumber():
		n.dataType = numberTypes[n.Kind]
		for _, size := range slices.Backward(n.Dims) {
			n.dataType = arrow.FixedSizeListOfField(int32(size), arrow.Field{Name: itemName, Type: n.dataType})
		}
	case n.Kind.IsBytes() && n.isBinary.Load():
		n.dataType = arrow.BinaryTypes.LargeBinary
	case n.Kind.IsBytes():
		n.dataType = arrow.BinaryTypes.LargeString
	case isNullable(n.Type):
		n.dataType = n.children[0].field(name).Type
	case n.Kind == schema.List:
		n.dataType = arrow.LargeListOfField(n.children[0].field(itemName))
	case isEmptyRecord(n.Type):
		n.dataType = arrow.Null
	default:
		var members []arrow.Field
		for i, name := range memberNames(n.Type) {
			members = append(members, n.children[i].field(name))
		}
		n.dataType = arrow.StructOf(members...)
	}
	return arrow.Field{Name: name, Type: n.dataType, Nullable: canBeNull(n.Type)}
}

// valueType returns the type of the values behind a dictionary or an extension.
func valueType(t arrow.DataType) arrow.DataType {
	switch t := t.(type) {
	case *arrow.DictionaryType:
		return valueType(t.ValueType)
	case arrow.ExtensionType:
		return valueType(t.StorageType())
	}
	return t
}

// kindOf returns the kind of number that holds the values of an Arrow type, or 0.
func kindOf(t arrow.DataType) schema.Kind {
	if nanosecondsIn(t) > 0 {
		return schema.Int64
	}
	if t.ID() == arrow.FLOAT16 {
		return schema.Float32
	}
	kind := slices.IndexFunc(numberTypes[:], func(number arrow.DataType) bool { return number != nil && number.ID() == t.ID() })
	return schema.Kind(max(0, kind))
}

// nanosecondsIn returns the unit of a timestamp, date, time or duration, and 0 for any other type.
func nanosecondsIn(t arrow.DataType) int64 {
	const millisecond, day = 1e6, 86400e9
	switch t := t.(type) {
	case arrow.TemporalWithUnit:
		return int64(t.TimeUnit().Multiplier())
	case *arrow.Date32Type:
		return day
	case *arrow.Date64Type:
		return millisecond
	}
	return 0
}

// timeUnits says what the nanoseconds of a product count.
var timeUnits = map[arrow.Type]string{
	arrow.TIMESTAMP: schema.TimeUnits, arrow.DATE32: schema.TimeUnits, arrow.DATE64: schema.TimeUnits,
	arrow.DURATION: "nanoseconds", arrow.TIME32: "nanoseconds", arrow.TIME64: "nanoseconds",
}

func isString(t arrow.DataType) bool {
	binary, ok := t.(arrow.BinaryDataType)
	return ok && binary.IsUtf8()
}

func isBytes(t arrow.DataType) bool {
	_, ok := t.(arrow.BinaryDataType)
	return ok
}

// infer returns the type that holds the values of an Arrow field. The path is the names that lead to the field,
// with slashes between, and optional has the paths at which nulls are expected.
func infer(field arrow.Field, path string, optional map[string]bool) (*schema.Type, error) {
	t, err := inferValue(valueType(field.Type), path, optional)
	if err == nil && optional[path] && !isEmptyRecord(t) {
		return schema.OptionalOf(t), nil
	}
	return t, err
}

func inferValue(t arrow.DataType, path string, optional map[string]bool) (*schema.Type, error) {
	switch t := t.(type) {
	case *arrow.NullType:
		return schema.RecordOf(""), nil
	case *arrow.StructType:
		return inferRecord(t, path, optional)
	case arrow.ListLikeType:
		return inferList(t, path, optional)
	case *arrow.FixedSizeBinaryType:
		if t.ByteWidth > 0 {
			return schema.Of(schema.Uint8, t.ByteWidth), nil
		}
	}
	switch kind := kindOf(t); {
	case kind != 0:
		return schema.Of(kind), nil
	case isString(t):
		return schema.Of(schema.String), nil
	case isBytes(t):
		return schema.ListOf(schema.Of(schema.Uint8)), nil
	}
	return nil, fmt.Errorf("column %q: Arrow's type %.100s cannot be stored, so cast it to another%.0w", path, t, errors.ErrUnsupported)
}

func inferRecord(t *arrow.StructType, path string, optional map[string]bool) (*schema.Type, error) {
	record := schema.RecordOf("")
	for _, f := range t.Fields() {
		member, err := infer(f, path+"/"+f.Name, optional)
		if err != nil {
			return nil, err
		}
		record.Fields = append(record.Fields, schema.Field{Name: f.Name, Type: member})
	}
	return record, nil
}

func inferList(t arrow.ListLikeType, path string, optional map[string]bool) (*schema.Type, error) {
	item, err := infer(t.ElemField(), path+"/"+t.ElemField().Name, optional)
	if err != nil {
		return nil, err
	}
	if fixed, ok := t.(*arrow.FixedSizeListType); ok && item.Kind.IsNumber() && fixed.Len() > 0 {
		return schema.Of(item.Kind, append([]int{int(fixed.Len())}, item.Dims...)...), nil
	}
	if t.ID() == arrow.MAP && len(item.Fields) == 2 {
		item.Fields[0].Name = "first"
		item.Fields[1].Name = "second"
	}
	return schema.ListOf(item), nil
}

// fits reports whether a type from the metadata describes an Arrow type. It does not if another program has changed
// the column and kept the metadata.
func fits(noted *schema.Type, t arrow.DataType) bool {
	t = valueType(t)
	switch {
	case isNullable(noted):
		return fits(noted.Elem, t)
	case isEmptyRecord(noted):
		return t.ID() == arrow.NULL
	case noted.Kind.IsBytes():
		return isBytes(t)
	case len(noted.Dims) > 0:
		list, ok := t.(*arrow.FixedSizeListType)
		return ok && int(list.Len()) == noted.Dims[0] && fits(schema.Of(noted.Kind, noted.Dims[1:]...), list.Elem())
	case noted.Kind.IsNumber():
		return kindOf(t) == noted.Kind
	case noted.Kind == schema.List:
		list, ok := t.(arrow.ListLikeType)
		return ok && fits(noted.Elem, list.Elem())
	}
	record, ok := t.(*arrow.StructType)
	if !ok || record.NumFields() != len(noted.Fields) {
		return false
	}
	for i, name := range memberNames(noted) {
		if f := record.Field(i); f.Name != name || !fits(noted.Fields[i].Type, f.Type) {
			return false
		}
	}
	return true
}
