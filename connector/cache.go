package connector

import (
	"container/list"
	"sync"

	"example.org/root2h5/events"
)

// Cache keeps the decoded columns that were read last, so that reading them again costs only a copy.
// Its budget is shared by all the sources that it wraps. It is safe for concurrent use.
type Cache struct {
	budget int64

	mu     sync.Mutex // guards all below
	bytes  int64
	blocks map[blockKey]*list.Element
	recent list.List // of *block, the last used first
}

// NewCache returns a cache that holds at most budget bytes.
func NewCache(budget int64) *Cache {
	return &Cache{budget: budget, blocks: map[blockKey]*list.Element{}}
}

// Bytes returns how much of its budget the cache is using.
func (c *Cache) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}

// Source returns a source that reads through the cache. Settling it forgets what it has read.
func (c *Cache) Source(source events.Source) events.Source {
	s := &cachedSource{Source: source, cache: c, steps: map[int]int64{}}
	return withSettler(s, source, func() { c.forget(s) })
}

// Reader is [Cache.Source] for all the trees of a store.
func (c *Cache) Reader(store events.StoreReader) events.StoreReader {
	return wrapReader(store, c.Source)
}

type blockKey struct {
	source  *cachedSource
	product int
	entries events.Range
}

// block never changes. It is not recycled when it is dropped, for a reader may still be copying from it.
type block struct {
	key    blockKey
	column *events.Column
	bytes  int64
}

// get returns nil for a block that is not held.
func (c *Cache) get(key blockKey) *events.Column {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.blocks[key]
	if e == nil {
		return nil
	}
	c.recent.MoveToFront(e)
	return e.Value.(*block).column
}

// put takes over a column, and makes room for it.
func (c *Cache) put(key blockKey, column events.Column) {
	b := &block{key, &column, footprint(&column)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.bytes > c.budget || c.blocks[key] != nil {
		return
	}
	for c.bytes+b.bytes > c.budget {
		c.drop(c.recent.Back())
	}
	c.blocks[key] = c.recent.PushFront(b)
	c.bytes += b.bytes
}

func (c *Cache) drop(e *list.Element) {
	b := c.recent.Remove(e).(*block)
	delete(c.blocks, b.key)
	c.bytes -= b.bytes
}

func (c *Cache) forget(source *cachedSource) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, e := range c.blocks {
		if key.source == source {
			c.drop(e)
		}
	}
}

// footprint returns the memory that a column keeps from being freed.
func footprint(c *events.Column) int64 {
	const bookkeeping = 256
	bytes := int64(bookkeeping + cap(c.Data) + 8*cap(c.Ends))
	for i := range c.Children {
		bytes += footprint(&c.Children[i])
	}
	return bytes
}
