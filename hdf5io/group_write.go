package hdf5io

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

// GroupWriter is a group that is being written. The name of a child is up to 65,000 bytes with no
// slash or NUL, and neither empty nor ".". A name that is taken gives an error that matches [fs.ErrExist].
type GroupWriter struct {
	node
	children named[ObjectWriter] // nil where one was removed
}

// CreateGroup adds an empty group.
func (g *GroupWriter) CreateGroup(name string) (*GroupWriter, error) {
	child := &GroupWriter{node: g.newNode(name)}
	if err := g.add(name, child, func() error { return nil }); err != nil {
		return nil, err
	}
	return child, nil
}

// CreateDataset adds a chunked dataset with no rows, whose first axis is unlimited.
func (g *GroupWriter) CreateDataset(name string, spec DatasetSpec) (*DatasetWriter, error) {
	child := &DatasetWriter{node: g.newNode(name)}
	if err := g.add(name, child, func() error { return within(child.path, child.configure(spec)) }); err != nil {
		return nil, err
	}
	return child, nil
}

// WriteDataset adds a dataset of fixed shape, with no filters. The value is one that SetAttr takes,
// of any size.
func (g *GroupWriter) WriteDataset(name string, value any) (ObjectWriter, error) {
	child := &fixedWriter{node: g.newNode(name)}
	if err := g.add(name, child, func() error { return within(child.path, child.store(value)) }); err != nil {
		return nil, err
	}
	return child, nil
}

// Link gives an object of the same file one more name: a hard link.
func (g *GroupWriter) Link(name string, object ObjectWriter) error {
	return g.add(name, object, func() error {
		if object.base().file != g.file {
			return within(childPath(g.path, name), errors.New("a hard link cannot lead to another file"))
		}
		if object.base().sealed {
			return within(object.base().path, errSealed)
		}
		if object.base().links == 0 {
			return within(childPath(g.path, name), errors.New("a hard link cannot lead to an object that was removed"))
		}
		return nil
	})
}

func (g *GroupWriter) newNode(name string) node {
	return node{file: g.file, path: childPath(g.path, name)}
}

// add links to a child, provided that the name is free and prepare succeeds.
func (g *GroupWriter) add(name string, child ObjectWriter, prepare func() error) error {
	return g.file.edit(func() error {
		if g.sealed {
			return within(g.path, errSealed)
		}
		if err := checkLinkName(name); err != nil {
			return within(g.path, err)
		}
		if other, _ := g.children.get(name); other != nil {
			return within(g.path, &kindError{fmt.Sprintf("%q already exists", name), fs.ErrExist})
		}
		if err := prepare(); err != nil {
			return err
		}
		g.children.set(name, child)
		child.base().links++
		return nil
	})
}

func (g *GroupWriter) messages() messages {
	var m messages
	m.add(msgLinkInfo, compactInfo)
	m.add(msgGroupInfo, groupInfo)
	var encoded []byte
	for i, child := range g.children.values {
		if child != nil {
			encoded = appendHardLink(encoded[:0], g.children.names[i], child.base().address)
			m.add(msgLink, encoded)
		}
	}
	return g.complete(m)
}

// fixedWriter is a dataset that was written in one call.
type fixedWriter struct {
	node
	datatype Datatype
	shape    []int64
	layout   layout
}

func (d *fixedWriter) store(value any) error {
	const maxHeldSize = 1024 // smaller data waits for the metadata, which saves a write
	array, err := d.file.toArray(value)
	if err != nil {
		return err
	}
	d.datatype = array.Type
	d.shape = slices.Clone(array.Shape)
	if len(array.Data) <= maxHeldSize {
		d.layout = layout{class: layoutCompact, data: bytes.Clone(array.Data)}
		return nil
	}
	address, err := d.file.out.write(array.Data)
	d.layout = layout{class: layoutContiguous, place: extent{address, int64(len(array.Data))}}
	return err
}

// write writes the header, after any data that is still held. No dataset is left compact, since jsfive cannot read that.
func (d *fixedWriter) write(out *metadataWriter) {
	if d.layout.class == layoutCompact {
		place := extent{undefined, int64(len(d.layout.data))}
		if place.size > 0 {
			place.address = out.address()
			out.advance(append(out.pending, d.layout.data...))
		}
		d.layout = layout{class: layoutContiguous, place: place}
	}
	d.address = out.addHeader(d.complete(datasetMessages(d.datatype, d.shape, d.layout)))
}
