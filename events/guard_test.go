package events_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// widening has two products. Settling it changes the type of the second.
type widening struct {
	tree        *schema.Tree
	openReaders int
}

func twoProducts(second schema.Kind) *schema.Tree {
	return &schema.Tree{Products: []schema.Product{{Type: schema.Of(schema.Int8)}, {Type: schema.Of(second)}}}
}

func (w *widening) Schema() *schema.Tree        { return w.tree }
func (w *widening) Streams(int) []events.Stream { return nil }
func (w *widening) Read(*events.Batch) error    { return nil }
func (w *widening) Close()                      { w.openReaders-- }

func (w *widening) NewReader([]int) events.Reader {
	w.openReaders++
	return w
}

func (w *widening) Settle(context.Context, []int, events.Range, int) error {
	w.tree = twoProducts(schema.Int16)
	return nil
}

func TestGuardStopsOnlyTheReadersWhoseTypesChanged(t *testing.T) {
	source := &widening{tree: twoProducts(schema.Int8)}
	guard := events.NewGuard(source, source)
	var readers []events.Reader
	var batches []*events.Batch
	for product := range 2 {
		readers = append(readers, guard.NewReader([]int{product}))
		batches = append(batches, events.NewBatch(guard.Schema(), []int{product}))
		require.NoError(t, readers[product].Read(batches[product]))
	}

	require.NoError(t, guard.Settle(t.Context(), []int{1}, events.All, 1))
	assert.Zero(t, source.openReaders)
	require.NoError(t, readers[0].Read(batches[0]))
	require.ErrorIs(t, readers[1].Read(batches[1]), events.ErrStaleSchema)
	require.NoError(t, readers[1].Read(events.NewBatch(guard.Schema(), []int{1})))

	readers[0].Close()
	readers[1].Close()
	assert.Zero(t, source.openReaders)
}
