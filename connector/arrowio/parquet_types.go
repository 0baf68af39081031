package arrowio

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	pqschema "github.com/apache/arrow-go/v18/parquet/schema"
)

const noFieldID = -1

// parquetNode returns a field that [node.field] has made as a part of Parquet's schema.
// The constructors fail only for types that do not go together, which is why their errors may panic.
func parquetNode(f arrow.Field) pqschema.Node {
	repetition := parquet.Repetitions.Required
	if f.Nullable {
		repetition = parquet.Repetitions.Optional
	}
	switch t := f.Type.(type) {
	case arrow.ListLikeType:
		item := t.ElemField()
		item.Name = "element"
		return pqschema.Must(pqschema.ListOfWithName(f.Name, parquetNode(item), repetition, noFieldID))
	case *arrow.StructType:
		var members pqschema.FieldList
		for _, member := range t.Fields() {
			members = append(members, parquetNode(member))
		}
		return pqschema.Must(pqschema.NewGroupNode(f.Name, repetition, members, noFieldID))
	}
	logical, physical := parquetType(f.Type)
	return pqschema.Must(pqschema.NewPrimitiveNodeLogical(f.Name, repetition, logical, physical, 0, noFieldID))
}

func parquetType(t arrow.DataType) (pqschema.LogicalType, parquet.Type) {
	switch t.ID() {
	case arrow.NULL:
		return pqschema.NullLogicalType{}, parquet.Types.Int32
	case arrow.BOOL:
		return pqschema.NoLogicalType{}, parquet.Types.Boolean
	case arrow.FLOAT32:
		return pqschema.NoLogicalType{}, parquet.Types.Float
	case arrow.FLOAT64:
		return pqschema.NoLogicalType{}, parquet.Types.Double
	case arrow.LARGE_STRING:
		return pqschema.StringLogicalType{}, parquet.Types.ByteArray
	case arrow.LARGE_BINARY:
		return pqschema.NoLogicalType{}, parquet.Types.ByteArray
	}
	kind := kindOf(t)
	integer := pqschema.NewIntLogicalType(int8(8*kind.Size()), kind.IsSigned())
	if kind.Size() == 8 {
		return integer, parquet.Types.Int64
	}
	return integer, parquet.Types.Int32
}

// restorable returns a field with plain lists in place of the fixed arrays that a null can hide.
// Arrow's readers of Parquet fail on such an array, since they find its size to be 0.
func restorable(f arrow.Field, isHidden bool) arrow.Field {
	isHidden = isHidden || f.Nullable
	switch t := f.Type.(type) {
	case *arrow.FixedSizeListType:
		if isHidden {
			f.Type = arrow.LargeListOfField(restorable(t.ElemField(), false))
		}
	case *arrow.LargeListType:
		f.Type = arrow.LargeListOfField(restorable(t.ElemField(), false))
	case *arrow.StructType:
		members := t.Fields()
		for i := range members {
			members[i] = restorable(members[i], isHidden)
		}
		f.Type = arrow.StructOf(members...)
	}
	return f
}

// leaves returns the number of columns that a node has in Parquet.
func (n *node) leaves() int {
	count := 0
	for _, child := range n.children {
		count += child.leaves()
	}
	return max(1, count)
}
