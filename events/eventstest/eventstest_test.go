package eventstest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

func TestColumnOf(t *testing.T) {
	record := schema.RecordOf("",
		schema.Field{Name: "n", Type: schema.Of(schema.Int16, 2)},
		schema.Field{Name: "x", Type: schema.Of(schema.Float32)},
		schema.Field{Name: "s", Type: schema.Of(schema.String)})
	c := eventstest.ColumnOf(schema.ListOf(record), []any{}, []any{[]any{[]int{1, -2}, 1, "hi"}})

	assert.Equal(t, []int64{0, 1}, c.Ends)
	members := c.Items().Children
	assert.Equal(t, []byte{1, 0, 0xfe, 0xff}, members[0].Data)
	assert.Equal(t, []byte{0, 0, 0x80, 0x3f}, members[1].Data)
	assert.Equal(t, "hi", string(members[2].Bytes(0)))
}

func TestRandomTreesAreValidAndLoadInAnyBatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := eventstest.Tree(t)
		require.NoError(t, source.Tree.Validate())
		loaded, err := eventstest.Load(source, rapid.Int64Range(1, 60).Draw(t, "batch"))
		require.NoError(t, err)
		eventstest.RequireEqual(t, source.Columns, loaded.Columns)
	})
}
