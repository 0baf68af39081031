package shape_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

func TestBundlesAreReadTogetherAndStoredApart(t *testing.T) {
	source := eventstest.NewSource("t", 1)
	for i, counter := range []string{"", "", "n", "n", "", "", ""} {
		source.Add(string(rune('a'+i)), schema.ListOf(schema.Of(schema.Int8)), []int{i}).Counter = counter
	}
	sink := make(memory, 7)
	for i := range sink {
		sink[i] = events.NewColumn(source.Tree.Products[i].Type)
	}
	bundled, splitter := shape.Bundle(source, sink, [][]int{{0, 2}, {1, 3, 5}})
	assert.Equal(t, [][]int{{0, 2, 3}, {1, 5}, {4}, {6}}, bundled.Schema().Groups())
	require.NoError(t, batch.Copy(t.Context(), splitter, bundled, batch.Options{}))
	for i := range sink {
		assert.Equal(t, []byte{byte(i)}, sink[i].Items().Data)
	}
}
