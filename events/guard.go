package events

import (
	"context"
	"sync"

	"example.org/root2h5/schema"
)

// Guard is a [Settler] that can be settled at any time, even while other goroutines read it.
//
// Settle waits for the reads that are running. A reader then goes on, unless the types of its batch are out of date:
// in that case it returns [ErrStaleSchema]. No lock is held between reads, so one loop may run inside another.
type Guard struct {
	source Source
	lock   *settleLock
}

// settleLock is shared by a Guard and its pruned views.
type settleLock struct {
	// RWMutex is held for writing during Settle, and for reading during any other use of the source.
	sync.RWMutex
	settler Settler
	// open has each *guardedReader that has an inner reader as a key.
	open sync.Map
}

// NewGuard guards a source, which from then on must be read and settled only through the guard.
func NewGuard(source Source, settler Settler) *Guard {
	return &Guard{source, &settleLock{settler: settler}}
}

// Unwrap returns the source that is guarded.
func (g *Guard) Unwrap() Source { return g.source }

// Settle implements [Settler].
func (g *Guard) Settle(ctx context.Context, products []int, entries Range, threads int) error {
	g.lock.Lock()
	defer g.lock.Unlock()
	for r := range g.lock.open.Range {
		r.(*guardedReader).closeInner()
	}
	return g.lock.settler.Settle(ctx, products, entries, threads)
}

// Schema implements [Source].
func (g *Guard) Schema() *schema.Tree {
	g.lock.RLock()
	defer g.lock.RUnlock()
	return g.source.Schema()
}

// Streams implements [Source].
func (g *Guard) Streams(product int) []Stream {
	g.lock.RLock()
	defer g.lock.RUnlock()
	return g.source.Streams(product)
}

// Prune implements [Pruner], as far as the guarded source does.
func (g *Guard) Prune(parts Parts) Source {
	g.lock.RLock()
	defer g.lock.RUnlock()
	return &Guard{Prune(g.source, parts), g.lock}
}

// NewReader implements [Source].
func (g *Guard) NewReader(products []int) Reader { return &guardedReader{guard: g, products: products} }

type guardedReader struct {
	guard    *Guard
	products []int
	// inner is opened by the first Read, and again by the first Read after each Settle.
	inner Reader
}

func (r *guardedReader) Read(b *Batch) error {
	g := r.guard
	g.lock.RLock()
	defer g.lock.RUnlock()
	tree := g.source.Schema()
	for i, product := range r.products {
		current := tree.Products[product].Type
		if made := b.Columns[i].Type; made != current && !made.Equal(current) {
			return ErrStaleSchema
		}
	}
	if r.inner == nil {
		r.inner = g.source.NewReader(r.products)
		g.lock.open.Store(r, nil)
	}
	return r.inner.Read(b)
}

func (r *guardedReader) Close() {
	r.guard.lock.RLock()
	defer r.guard.lock.RUnlock()
	r.closeInner()
}

func (r *guardedReader) closeInner() {
	if r.inner != nil {
		r.inner.Close()
		r.inner = nil
		r.guard.lock.open.Delete(r)
	}
}
