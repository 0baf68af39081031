package hdf5io

import "sync/atomic"

// gate counts the reads under way, so that closing can wait for them and refuse later ones.
// A read never waits.
type gate struct {
	state   atomic.Uint64 // the reads under way, and gateShut
	drained chan struct{} // closed once the gate is shut and the last read has left
}

const gateShut = 1 << 63

// enter admits a read, which must then leave. A read enters once, or closing could cut it short.
func (g *gate) enter() error {
	for {
		state := g.state.Load()
		if state&gateShut != 0 {
			return errClosed
		}
		if g.state.CompareAndSwap(state, state+1) {
			return nil
		}
	}
}

func (g *gate) leave() {
	if g.state.Add(^uint64(0)) == gateShut {
		close(g.drained)
	}
}

// shut returns when no read is under way. It fails if the gate was shut already.
func (g *gate) shut() error {
	before := g.state.Or(gateShut)
	if before == 0 {
		close(g.drained)
	}
	<-g.drained
	if before&gateShut != 0 {
		return errClosed
	}
	return nil
}
