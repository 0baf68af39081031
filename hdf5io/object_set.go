package hdf5io

// objectSet is the objects whose metadata is written together.
type objectSet struct {
	groups   []*GroupWriter
	datasets []*DatasetWriter
	fixed    []*fixedWriter
	nodes    map[*node]bool // of all of them
}

// collect returns an object and all that its links lead to, but for what is sealed.
func collect(top ObjectWriter) *objectSet {
	s := &objectSet{nodes: map[*node]bool{}}
	s.add(top)
	return s
}

func (s *objectSet) add(o ObjectWriter) {
	if o == nil || o.base().sealed || s.nodes[o.base()] {
		return
	}
	s.nodes[o.base()] = true
	switch o := o.(type) {
	case *DatasetWriter:
		s.datasets = append(s.datasets, o)
	case *fixedWriter:
		s.fixed = append(s.fixed, o)
	case *GroupWriter:
		s.groups = append(s.groups, o)
		for _, child := range o.children.values {
			s.add(child)
		}
	}
}

// write writes the indexes and headers, and gives each object its address. The datasets must be finished.
func (s *objectSet) write(out *metadataWriter, k int) {
	for _, d := range s.datasets {
		d.address = out.addHeader(d.complete(d.description(d.writeIndex(out, k))))
	}
	for _, d := range s.fixed {
		d.write(out)
	}
	// Groups may link to each other in any way, so each needs its address before any is written.
	next := out.address()
	for _, g := range s.groups {
		g.address = next
		next += int64(len(appendHeader(nil, g.messages())))
	}
	for _, g := range s.groups {
		out.addHeader(g.messages())
	}
}
