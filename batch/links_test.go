package batch_test

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// numbers is a source of two products, whose values count from first.
type numbers struct{ first, entries int64 }

func (n numbers) Schema() *schema.Tree {
	product := func(name string) schema.Product {
		return schema.Product{Name: name, Type: schema.Of(schema.Uint8), Entries: n.entries}
	}
	return &schema.Tree{Path: []string{"t"}, Entries: n.entries, Products: []schema.Product{product("a"), product("b")}}
}

func (numbers) Streams(int) []events.Stream     { return nil }
func (n numbers) NewReader([]int) events.Reader { return n }
func (numbers) Close()                          {}

func (n numbers) Read(b *events.Batch) error {
	for entry := b.Start; entry < b.End; entry++ {
		b.Columns[0].Grow(1)[0] = byte(n.first + entry)
	}
	return nil
}

type collected struct {
	mu     sync.Mutex
	values [2][]byte
}

func (c *collected) Append(b *events.Batch) (func() error, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values[b.Products[0]] = append(c.values[b.Products[0]], b.Columns[0].Data...)
	return func() error { return nil }, nil
}

func (*collected) Close(int64) error { return nil }

func TestLinksAreCopiedInOrderAndClosed(t *testing.T) {
	const links = 200
	errBad := errors.New("a bad link")
	for _, bad := range []int{-1, 0, 77} {
		var sources []numbers
		var want []byte
		for i := range links {
			sources = append(sources, numbers{int64(len(want)), int64(i % 5)})
			for range i % 5 {
				want = append(want, byte(len(want)))
			}
		}
		var open atomic.Int64
		sink := new(collected)
		err := batch.CopyLinks(t.Context(), sink, links, func(i int) (batch.Link, error) {
			if i == bad {
				return batch.Link{}, errBad
			}
			assert.LessOrEqual(t, open.Add(1), int64(9))
			return batch.Link{Source: sources[i], Close: func() { open.Add(-1) }}, nil
		}, batch.Options{Threads: 16, Events: 2})
		assert.Zero(t, open.Load())
		if bad >= 0 {
			require.ErrorIs(t, err, errBad)
			continue
		}
		require.NoError(t, err)
		assert.Equal(t, [2][]byte{want, want}, sink.values)
	}
}
