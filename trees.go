package root2h5

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/cpu"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/internal/structs"
	"example.org/root2h5/schema"
)

var (
	errWriterClosed = fmt.Errorf("the writer is closed: %w", fs.ErrClosed)
	errDiscarded    = fmt.Errorf("the file was discarded: %w", fs.ErrClosed)
)

// treeSet is the open trees of one file, image or sink, with all their handles. They succeed or fail together.
type treeSet struct {
	addTree func(*schema.Tree) (events.Sink, error)
	// commit completes what holds the trees, once their sinks are closed.
	commit func() error
	// cleanUp runs last, once. It gets the failure, or nil after a commit.
	cleanUp func(failure error)

	// mu guards the fields below, those of each tree, and the store. It is locked before any handle.
	mu    sync.Mutex
	trees []*openTree
	// err, once set, says why the writing has ended.
	err error
}

type openTree struct {
	set     *treeSet
	plan    *structs.Plan
	schema  *schema.Tree
	options batch.Options
	// batches takes no events itself. Each handle has a fork of it.
	batches *batch.Accumulator
	handles []*handle
}

// handle is a Writer without its type.
type handle struct {
	tree *openTree

	// mu guards the fields below. Other goroutines take it only for a checkpoint, and at the end.
	mu      sync.Mutex
	encoder structs.Encoder
	batches *batch.Accumulator
	entries int64
	// err, once set, says why the handle takes no more events.
	err error
	// The padding keeps handles out of each other's cache lines.
	_ cpu.CacheLinePad
}

func (h *handle) write(event unsafe.Pointer) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.err == nil {
		h.err = h.gather(event)
	}
	return h.err
}

func (h *handle) gather(event unsafe.Pointer) error {
	if event == nil {
		return fmt.Errorf("entry %d: the event is nil", h.entries)
	}
	bytes, err := h.encoder.Encode(h.batches.Columns(), event)
	if err != nil {
		return fmt.Errorf("entry %d: %w", h.entries, err)
	}
	h.entries++
	return h.batches.Added(bytes)
}

// flush hands over the gathered events. The caller holds h.mu.
func (h *handle) flush() error {
	if h.err != nil {
		return h.err // the columns may hold half an event
	}
	return h.batches.Flush()
}

func (h *handle) isClosed() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return errors.Is(h.err, errWriterClosed)
}

func (t *openTree) name() string { return strings.Join(t.schema.Path, "/") }

// open gets a sink for the tree: at first, and again after each checkpoint.
func (t *openTree) open() error {
	sink, err := t.set.addTree(t.schema)
	if err != nil {
		return err
	}
	t.batches = batch.NewAccumulator(sink, t.schema, t.options)
	for _, h := range t.handles {
		h.batches = t.batches.Fork()
	}
	return nil
}

// closeSink stores the events of all handles, which the caller has locked.
func (t *openTree) closeSink() error {
	for _, h := range t.handles {
		if err := h.flush(); err != nil {
			return err
		}
	}
	return t.batches.Close()
}

// do runs a step under the set's lock, unless the writing has ended. An error from the step ends it.
func (s *treeSet) do(step func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil {
		return s.err
	}
	if err := step(); err != nil {
		s.stop(err)
		return s.err
	}
	return nil
}

// end ends the writing for a reason, and returns the first reason that there was.
func (s *treeSet) end(why error) error { return s.do(func() error { return why }) }

// stop refuses all further calls, and cleans up. The failure is nil after a commit. The caller holds s.mu.
func (s *treeSet) stop(failure error) {
	if cause, ok := errors.AsType[wholefile.WriteError](failure); ok {
		failure = cause.Unwrap()
	}
	s.err = cmp.Or(failure, errWriterClosed)
	defer s.lockHandles()()
	for _, t := range s.trees {
		for _, h := range t.handles {
			h.err = s.err
			h.batches.Discard()
		}
		t.batches.Discard()
	}
	s.cleanUp(failure)
}

// lockHandles waits for each Write that is running, and holds up the next.
func (s *treeSet) lockHandles() (unlock func()) {
	var handles []*handle
	for _, t := range s.trees {
		handles = append(handles, t.handles...)
	}
	for _, h := range handles {
		h.mu.Lock()
	}
	return func() {
		for _, h := range handles {
			h.mu.Unlock()
		}
	}
}

// add starts a tree of events of a Go type, and returns its first handle.
func (s *treeSet) add(event reflect.Type, options settings) (*handle, error) {
	t := &openTree{set: s, options: options.batches()}
	err := s.do(func() (err error) {
		t.plan, err = structs.PlanOf(event)
		if err != nil {
			return err
		}
		t.schema, err = describeTree(t.plan, options)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(s.trees, func(other *openTree) bool { return other.name() == t.name() }) {
			return fmt.Errorf("the tree %q has been added already; Writer.NewHandle gives another writer of it", t.name())
		}
		if err := t.open(); err != nil {
			return err
		}
		s.trees = append(s.trees, t)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.newHandle(t), nil
}

func describeTree(plan *structs.Plan, s settings) (*schema.Tree, error) {
	products := plan.Products()
	for _, name := range slices.Sorted(maps.Keys(s.byProduct)) {
		i := slices.IndexFunc(products, func(p schema.Product) bool { return p.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("option ProductAttributes: the event has no product %q", name)
		}
		products[i].Attributes = products[i].Attributes.With(s.byProduct[name])
	}
	tree := s.layout.Arrange(&schema.Tree{Path: s.treePath(), Products: products, Attributes: s.attributes})
	return tree, tree.Validate()
}

func (s *treeSet) newHandle(t *openTree) *handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	h := &handle{tree: t, encoder: *structs.NewEncoder(t.plan), batches: t.batches.Fork(), err: s.err}
	t.handles = append(t.handles, h)
	return h
}

func (s *treeSet) closeHandle(h *handle) error {
	if h.isClosed() {
		return errWriterClosed
	}
	return s.do(func() error {
		h.mu.Lock()
		defer h.mu.Unlock()
		if err := h.flush(); err != nil {
			return err
		}
		h.err = errWriterClosed
		h.tree.handles = slices.DeleteFunc(h.tree.handles, func(other *handle) bool { return other == h })
		return nil
	})
}

// closeSinks stores all events, in the order of the trees, which is the same on all ranks.
func (s *treeSet) closeSinks() error {
	for _, t := range s.trees {
		if err := t.closeSink(); err != nil {
			return err
		}
	}
	return nil
}

// whileClosed closes every sink, calls between, and opens the trees again. No event is written meanwhile.
// The caller holds s.mu.
func (s *treeSet) whileClosed(between func() error) error {
	defer s.lockHandles()()
	if err := s.closeSinks(); err != nil {
		return err
	}
	if err := between(); err != nil {
		return err
	}
	for _, t := range s.trees {
		if err := t.open(); err != nil {
			return err
		}
	}
	return nil
}

func (s *treeSet) close() error {
	return s.do(func() error {
		if err := s.closeForGood(); err != nil {
			return err
		}
		if err := s.commit(); err != nil {
			return err
		}
		s.stop(nil)
		return nil
	})
}

// closeForGood closes every sink, and refuses the events of any goroutine that is still writing.
func (s *treeSet) closeForGood() error {
	defer s.lockHandles()()
	if err := s.closeSinks(); err != nil {
		return err
	}
	for _, t := range s.trees {
		for _, h := range t.handles {
			h.err = errWriterClosed
		}
	}
	return nil
}
