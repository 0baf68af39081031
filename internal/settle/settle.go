// Package settle lets several jobs read one source whose schema can change, though [events.Settler.Settle] must not
// run beside any reader.
//
// Each job reads through a [View]. Settling waits for the reads in flight, and closes every reader of the source.
// Those of the other jobs then report [events.ErrStaleSchema] too, and each job goes on with a new view.
// No lock is held between reads, so a job may start another from inside its loop.
package settle

import (
	"context"
	"reflect"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// gate stands between one source and all the jobs that use it.
type gate struct {
	users int // guarded by gatesMu

	// settling is held for writing during Settle, and for reading during any other use of the source.
	settling sync.RWMutex
	// round counts the calls of Settle.
	round int
	open  sync.Map // has each open *reader as a key
}

var (
	gatesMu sync.Mutex
	gates   = map[any]*gate{} // of the sources that are in use
)

// Shared is one job's hold on a source.
type Shared struct {
	source events.Source
	key    any
	gate   *gate
}

// Share returns a hold on a source, which must be released.
func Share(source events.Source) *Shared {
	s := &Shared{source: source, key: source}
	if !reflect.ValueOf(source).Comparable() {
		s.key = reflect.TypeOf(source) // any two might be the same
	}
	gatesMu.Lock()
	defer gatesMu.Unlock()
	s.gate = gates[s.key]
	if s.gate == nil {
		s.gate = new(gate)
		gates[s.key] = s.gate
	}
	s.gate.users++
	return s
}

// Release gives up the hold, once its readers are closed.
func (s *Shared) Release() {
	gatesMu.Lock()
	defer gatesMu.Unlock()
	s.gate.users--
	if s.gate.users == 0 {
		delete(gates, s.key)
	}
}

// View is the source until it is next settled.
type View struct {
	source events.Source
	gate   *gate
	round  int
	tree   *schema.Tree
}

// View returns the source as it is now.
func (s *Shared) View() *View {
	s.gate.settling.RLock()
	defer s.gate.settling.RUnlock()
	return &View{s.source, s.gate, s.gate.round, s.source.Schema()}
}

// Settle ends all views of the source, which is an [events.Settler], and settles it. If this view had ended already,
// it does nothing and reports so, for the types may fit now.
func (v *View) Settle(ctx context.Context, products []int, entries events.Range, threads int) (settled bool, err error) {
	v.gate.settling.Lock()
	defer v.gate.settling.Unlock()
	if v.hasEnded() {
		return false, nil
	}
	v.gate.round++
	for r := range v.gate.open.Range {
		r.(*reader).close()
	}
	return true, v.source.(events.Settler).Settle(ctx, products, entries, threads)
}

func (v *View) hasEnded() bool { return v.round != v.gate.round }

// Schema returns the schema that the source had when the view was made.
func (v *View) Schema() *schema.Tree { return v.tree }

// Prune implements [events.Pruner], as far as the source does.
func (v *View) Prune(parts events.Parts) events.Source {
	v.gate.settling.RLock()
	defer v.gate.settling.RUnlock()
	return &View{events.Prune(v.source, parts), v.gate, v.round, v.tree}
}

// Streams implements [events.Source].
func (v *View) Streams(product int) []events.Stream {
	v.gate.settling.RLock()
	defer v.gate.settling.RUnlock()
	return v.source.Streams(product)
}

// NewReader implements [events.Source].
func (v *View) NewReader(products []int) events.Reader {
	v.gate.settling.RLock()
	defer v.gate.settling.RUnlock()
	r := &reader{gate: v.gate}
	if !v.hasEnded() {
		r.inner = v.source.NewReader(products)
		v.gate.open.Store(r, nil)
	}
	return r
}

type reader struct {
	gate *gate
	// inner is nil once the view has ended.
	inner events.Reader
}

func (r *reader) Read(b *events.Batch) error {
	r.gate.settling.RLock()
	defer r.gate.settling.RUnlock()
	if r.inner == nil {
		return events.ErrStaleSchema
	}
	return r.inner.Read(b)
}

func (r *reader) Close() {
	r.gate.settling.RLock()
	defer r.gate.settling.RUnlock()
	r.close()
}

func (r *reader) close() {
	if r.inner != nil {
		r.inner.Close()
		r.inner = nil
		r.gate.open.Delete(r)
	}
}
