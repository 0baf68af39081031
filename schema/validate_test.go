package schema_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/schema"
)

func TestValidate(t *testing.T) {
	number := schema.Of(schema.Int32)
	list, deep := schema.ListOf(number), number
	for range schema.MaxDepth {
		deep = schema.ListOf(deep)
	}
	validate := func(products ...schema.Product) error {
		return (&schema.Tree{Path: []string{"T"}, Products: products}).Validate()
	}
	require.NoError(t, validate(schema.Product{Type: deep}, schema.Product{Type: list, Counter: "n"}))

	for want, products := range map[string][]schema.Product{
		"is missing":    {{Type: schema.RecordOf("", schema.Field{Name: "x"})}},
		"nested":        {{Type: schema.ListOf(deep)}},
		"unknown kind":  {{Type: &schema.Type{}}},
		"another kind":  {{Type: schema.Of(schema.String, 2)}},
		"is empty":      {{Type: schema.Of(schema.Int8, 0)}},
		"2 GiB":         {{Type: schema.Of(schema.Int64, 1<<14, 1<<14)}},
		"axes":          {{Type: schema.Of(schema.Int8, make([]int, 32)...)}},
		"-1 entries":    {{Type: number, Entries: -1}},
		"only a list":   {{Type: number, Counter: "n"}},
		`counter "n" h`: {{Type: list, Counter: "n"}, {Type: list, Counter: "n", Entries: 1}},
	} {
		require.ErrorContains(t, validate(products...), want)
	}
	require.ErrorContains(t, (&schema.Tree{}).Validate(), "no name")
}
