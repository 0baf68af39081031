package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.org/root2h5/schema"
)

func TestHoist(t *testing.T) {
	number, empty := schema.Of(schema.Int32), schema.RecordOf("")
	inner := schema.RecordOf("", schema.Field{Name: "c", Type: number})
	whole := schema.RecordOf("",
		schema.Field{Name: "b", Type: schema.ListOf(inner)},
		schema.Field{Name: "items", Type: schema.ListOf(inner), Inline: true},
		schema.Field{Name: "bare", Type: schema.ListOf(empty), Inline: true})

	assert.Equal(t, schema.Hoisted{Type: whole, Lists: 1, Route: []int{0}, Members: []schema.Hoisted{
		{Name: "b", Type: inner, Lists: 2, Route: []int{0, 0, 0}, Members: []schema.Hoisted{
			{Name: "c", Type: number, Lists: 2, Route: []int{0, 0, 0, 0}},
		}},
		{Name: "c", Type: number, Lists: 2, Route: []int{0, 1, 0, 0}},
		{Name: "bare", Type: empty, Lists: 2, Route: []int{0, 2, 0}},
	}}, schema.ListOf(whole).Hoist())
}

func TestUniqueNames(t *testing.T) {
	same := func(name string) string { return name }
	assert.Equal(t, []string{"a", "b", "a~2", "a~3"}, schema.UniqueNames([]string{"a", "b", "a", "a"}, same))
	assert.Equal(t, []string{"a", "a~3", "a~2", "a~2~2"}, schema.UniqueNames([]string{"a", "a", "a~2", "a~2"}, same))
}
