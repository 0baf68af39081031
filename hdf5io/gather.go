package hdf5io

import (
	"sync"

	"example.org/root2h5/internal/pool"
)

// gatherer joins small chunks into large writes. A wide tree has many, and each write locks the file.
type gatherer struct {
	out *output

	mu   sync.Mutex // guards held
	held gathered
}

// gathered is bytes, in pooled storage, that belong at an address.
type gathered struct {
	address int64
	data    []byte
}

// write is [output.write], but the bytes may wait for a later call or for flush, and so may their error.
func (g *gatherer) write(b []byte) (address int64, err error) {
	const smallWrite, largeWrite = 16 << 10, 256 << 10
	if len(b) > smallWrite {
		return g.out.write(b)
	}
	var due gathered
	g.mu.Lock()
	address = g.out.claim(int64(len(b)))
	if address != g.held.address+int64(len(g.held.data)) || len(g.held.data)+len(b) > cap(g.held.data) {
		due = g.held
		g.held = gathered{address, pool.Bytes.Get(largeWrite)[:0]}
	}
	g.held.data = append(g.held.data, b...)
	g.mu.Unlock()
	return address, g.store(due)
}

func (g *gatherer) flush() error {
	g.mu.Lock()
	due := g.held
	g.held = gathered{}
	g.mu.Unlock()
	return g.store(due)
}

func (g *gatherer) store(due gathered) error {
	defer pool.Bytes.Put(due.data)
	return g.out.writeAt(due.data, due.address)
}
