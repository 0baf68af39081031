package connector

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Trace adds up the time and bytes of the connectors that it wraps, each under the name of a stage.
// The zero value is ready, and it is safe for concurrent use.
type Trace struct {
	mu     sync.Mutex // guards stages
	stages []Stage
}

// Stage is the work that was done under one name.
type Stage struct {
	Name string
	// Batches and Bytes count what was read or stored without an error. Bytes is the size of the columns in memory.
	Batches, Bytes int64
	// Time is summed over all goroutines, and includes the stages below.
	Time time.Duration
}

// Stages returns the totals so far, sorted by name.
func (t *Trace) Stages() []Stage {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.stages)
}

// add counts the time since start, and the rest of work unless it failed. It returns err.
func (t *Trace) add(work Stage, start time.Time, err error) error {
	elapsed := time.Since(start)
	t.mu.Lock()
	defer t.mu.Unlock()
	i, found := slices.BinarySearchFunc(t.stages, work.Name, func(s Stage, name string) int { return cmp.Compare(s.Name, name) })
	if !found {
		t.stages = slices.Insert(t.stages, i, Stage{Name: work.Name})
	}
	total := &t.stages[i]
	total.Time += elapsed
	if err == nil {
		total.Batches += work.Batches
		total.Bytes += work.Bytes
	}
	return err
}

// Source counts every Read of a source.
func (t *Trace) Source(stage string, source events.Source) events.Source {
	return withSettler(&tracedSource{source, t, stage}, source, func() {})
}

type tracedSource struct {
	events.Source
	trace *Trace
	stage string
}

func (s *tracedSource) NewReader(products []int) events.Reader {
	return tracedReader{s.Source.NewReader(products), s.trace, s.stage}
}

func (s *tracedSource) Prune(parts events.Parts) events.Source {
	return &tracedSource{events.Prune(s.Source, parts), s.trace, s.stage}
}

// Reader is [Trace.Source] for all the trees of a store.
func (t *Trace) Reader(stage string, store events.StoreReader) events.StoreReader {
	return wrapReader(store, func(source events.Source) events.Source { return t.Source(stage, source) })
}

type tracedReader struct {
	events.Reader
	trace *Trace
	stage string
}

func (r tracedReader) Read(b *events.Batch) error {
	start := time.Now()
	err := r.Reader.Read(b)
	return r.trace.add(Stage{Name: r.stage, Batches: 1, Bytes: size(b.Columns)}, start, err)
}

// Sink counts every Append of a sink, with its store. Closing is a stage of its own, whose name ends in " (close)".
func (t *Trace) Sink(stage string, sink events.Sink) events.Sink { return tracedSink{sink, t, stage} }

const closing = " (close)"

type tracedSink struct {
	inner events.Sink
	trace *Trace
	stage string
}

func (s tracedSink) Append(b *events.Batch) (func() error, error) {
	work := Stage{Name: s.stage, Batches: 1, Bytes: size(b.Columns)}
	start := time.Now()
	store, err := s.inner.Append(b)
	if s.trace.add(Stage{Name: s.stage}, start, err) != nil {
		return nil, err
	}
	return func() error {
		start := time.Now()
		return s.trace.add(work, start, store())
	}, nil
}

func (s tracedSink) Close(entries int64) error {
	start := time.Now()
	return s.trace.add(Stage{Name: s.stage + closing}, start, s.inner.Close(entries))
}

// Writer is [Trace.Sink] for all the trees of a store. The time to add trees and objects and to close counts too.
func (t *Trace) Writer(stage string, store events.StoreWriter) events.StoreWriter {
	return tracedWriter{store, t, stage}
}

type tracedWriter struct {
	events.StoreWriter
	trace *Trace
	stage string
}

func (w tracedWriter) AddTree(tree *schema.Tree) (events.Sink, error) {
	start := time.Now()
	sink, err := w.StoreWriter.AddTree(tree)
	if w.trace.add(Stage{Name: w.stage}, start, err) != nil {
		return nil, err
	}
	return w.trace.Sink(w.stage, sink), nil
}

func (w tracedWriter) AddObject(o *events.Object) error {
	start := time.Now()
	return w.trace.add(Stage{Name: w.stage}, start, w.StoreWriter.AddObject(o))
}

func (w tracedWriter) Close() error {
	start := time.Now()
	return w.trace.add(Stage{Name: w.stage + closing}, start, w.StoreWriter.Close())
}
