package remote

import (
	"context"
	"sync/atomic"
	"time"
)

// throttleTime is how long a connection stays unused after a server has refused it.
const throttleTime = time.Minute

// throttle limits the requests that are under way at once. Each request that finds the server overloaded lowers
// the limit by one, but never to zero.
type throttle struct {
	slots    chan struct{} // has an element for each slot that is in use or withheld
	withheld atomic.Int32
}

func newThrottle() *throttle { return &throttle{slots: make(chan struct{}, maxConnections)} }

func (t *throttle) acquire(ctx context.Context) error {
	select {
	case t.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *throttle) release(overloaded bool) {
	if !overloaded {
		<-t.slots
		return
	}
	withheld := t.withheld.Add(1)
	if withheld < maxConnections {
		time.AfterFunc(throttleTime, t.restore)
	} else {
		t.restore()
	}
}

func (t *throttle) restore() {
	t.withheld.Add(-1)
	<-t.slots
}
