package connector

import (
	"errors"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Mirror returns a store that gives everything to two others, and fails if either does.
// They are closed one after the other, so the first may be complete though the second then fails.
func Mirror(first, second events.StoreWriter) events.StoreWriter { return mirror{first, second} }

type mirror struct{ first, second events.StoreWriter }

func (m mirror) AddTree(tree *schema.Tree) (events.Sink, error) {
	first, err := m.first.AddTree(tree)
	if err != nil {
		return nil, err
	}
	second, err := m.second.AddTree(tree)
	if err != nil {
		return nil, err
	}
	return MirrorSink(first, second), nil
}

func (m mirror) AddObject(o *events.Object) error {
	if err := m.first.AddObject(o); err != nil {
		return err
	}
	return m.second.AddObject(o)
}

func (m mirror) SetMeta(name string, data []byte) {
	m.first.SetMeta(name, data)
	m.second.SetMeta(name, data)
}

func (m mirror) Close() error {
	if err := m.first.Close(); err != nil {
		return err
	}
	return m.second.Close()
}

// MirrorSink is [Mirror] for two sinks of one schema.
func MirrorSink(first, second events.Sink) events.Sink { return mirrorSink{first, second} }

type mirrorSink struct{ first, second events.Sink }

func (m mirrorSink) Append(b *events.Batch) (func() error, error) {
	return appendBoth(m.first, b, m.second, b)
}

func (m mirrorSink) Close(entries int64) error {
	return errors.Join(m.first.Close(entries), m.second.Close(entries))
}

// appendBoth appends two batches, and returns the function that stores both.
func appendBoth(first events.Sink, a *events.Batch, second events.Sink, b *events.Batch) (func() error, error) {
	storeFirst, err := first.Append(a)
	if err != nil {
		return nil, err
	}
	storeSecond, err := second.Append(b)
	if err != nil {
		return nil, errors.Join(err, storeFirst()) // a batch that has a place must be stored
	}
	return func() error { return errors.Join(storeFirst(), storeSecond()) }, nil
}
