package npy

import (
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
)

// objectItem is an object of a directory. There may be very many, so each is decoded and planned only while it is used.
type objectItem struct {
	dir    *Dir
	path   string // within the directory
	text   jsonText
	stored events.StoredObject
}

func newObjectItem(s *source, text jsonText) *objectItem {
	o := &objectItem{dir: s.dir, path: s.plan.path, text: text}
	p := s.item.Schema.Products[0]
	o.stored = events.StoredObject{Path: s.item.Schema.Path, Class: p.Class, Title: p.Title, Bytes: s.valueBytes(&s.plan.nodes[0]), Read: o.read}
	return o
}

func (o *objectItem) source() (*source, error) {
	it, err := decodeItem(o.text)
	if err != nil {
		return nil, err
	}
	return &source{o.dir, it, planAt(it.Schema, true, func(string) string { return o.path })}, nil
}

func (o *objectItem) read() (*events.Object, error) {
	s, err := o.source()
	if err != nil {
		return nil, err
	}
	return s.object()
}

// valueBytes returns the size of the arrays under a node, without those of offsets.
func (s *source) valueBytes(n *columnar.Node) (size int64) {
	if n.Data != nil {
		size = s.item.Arrays[n.Data.Index].Rows * int64(n.Data.Row.Width())
	}
	for i := range n.Children {
		size += s.valueBytes(&n.Children[i])
	}
	return size
}

func (s *source) object() (*events.Object, error) {
	described := s.item.Schema
	b := events.NewBatch(described, []int{0})
	b.End = 1
	r := s.NewReader(b.Products)
	defer r.Close()
	if err := r.Read(b); err != nil {
		return nil, err
	}
	p := described.Products[0]
	return &events.Object{Path: described.Path, Class: p.Class, Title: p.Title, Value: b.Columns[0]}, nil
}
