package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/schema"
)

func TestMergeOfAnOptional(t *testing.T) {
	narrow, wide := schema.Of(schema.Int16), schema.Of(schema.Int32)
	for _, c := range []struct{ a, b, want *schema.Type }{
		{schema.OptionalOf(narrow), wide, schema.OptionalOf(wide)},
		{schema.ListOf(wide), schema.OptionalOf(schema.ListOf(narrow)), schema.OptionalOf(schema.ListOf(wide))},
		{schema.ListOf(narrow), schema.OptionalOf(wide), schema.OptionalOf(wide)},
	} {
		merged, err := schema.Merge(c.a, c.b)
		require.NoError(t, err)
		assert.Equal(t, c.want, merged)
	}
	_, err := schema.Merge(schema.ListOf(wide), wide)
	require.Error(t, err)

	pointer := schema.Field{Name: "next", Type: schema.Pointer}
	tables := schema.Field{Name: schema.TablesName, Type: schema.RecordOf("")}
	late := schema.WithCompanions(schema.OptionalOf(schema.RecordOf("Node", pointer)), tables)
	_, err = schema.Merge(late, schema.RecordOf("Node", pointer, tables))
	assert.ErrorContains(t, err, "it has pointers")
}
