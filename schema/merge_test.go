package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/schema"
)

func TestMergeWidensNumbers(t *testing.T) {
	for _, c := range [][3]schema.Kind{
		{schema.Uint32, schema.Int32, schema.Int64},
		{schema.Int32, schema.Int16, schema.Int32},
		{schema.Uint8, schema.Int8, schema.Int16},
		{schema.Uint8, schema.Int32, schema.Int32},
		{schema.Int32, schema.Uint64, schema.Uint64},
		{schema.Bool, schema.Uint8, schema.Uint8},
		{schema.Int16, schema.Float32, schema.Float32},
		{schema.Int32, schema.Float32, schema.Float64},
		{schema.Float32, schema.Float64, schema.Float64},
		{schema.Int64, schema.Float32, schema.Float64},
	} {
		for _, order := range [][2]int{{0, 1}, {1, 0}} {
			merged, err := schema.Merge(schema.ListOf(schema.Of(c[order[0]], 2)), schema.ListOf(schema.Of(c[order[1]], 2)))
			require.NoError(t, err)
			assert.Equal(t, schema.ListOf(schema.Of(c[2], 2)), merged)
		}
	}
}

func TestMergeRefusesWhatWouldLose(t *testing.T) {
	number := schema.Of(schema.Int64)
	record := func(name string) *schema.Type { return schema.RecordOf("", schema.Field{Name: name, Type: number}) }
	for _, pair := range [][2]*schema.Type{
		{number, schema.Of(schema.Int64, 1)},
		{number, schema.ListOf(number)},
		{schema.Of(schema.String), schema.OpaqueBecause("")},
		{schema.Of(schema.String), schema.Of(schema.Uint8)},
		{record("a"), record("b")},
		{record("a"), schema.RecordOf("")},
	} {
		_, err := schema.Merge(pair[0], pair[1])
		require.Error(t, err, "%v", pair)
		_, err = schema.Merge(pair[1], pair[0])
		require.Error(t, err, "%v", pair)
	}
}
