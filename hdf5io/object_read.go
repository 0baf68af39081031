package hdf5io

import (
	"fmt"
	"io/fs"
	"slices"
)

// Object is a *[Group] or a *[Dataset].
type Object interface {
	// Path returns the path by which the object was opened.
	Path() string
	// Address identifies the object in its file: all hard links to it give the same one.
	Address() int64
	// AttrNames returns the names of the attributes, in stored order.
	AttrNames() []string
	// Attr returns the value of an attribute. A scalar is a string, a bool or a number of the stored type,
	// such as int64. One dimension gives a slice, and more give an [Array].
	// If there is no such attribute, the error matches [fs.ErrNotExist].
	Attr(name string) (any, error)
}

// object is what groups and datasets have in common.
type object struct {
	file    *File
	path    string
	address int64
	attrs   named[attribute]
}

func (f *File) open(path string, address int64) (Object, error) {
	o := object{file: f, path: path, address: address}
	opened, err := o.open()
	if err != nil {
		return nil, within(path, err)
	}
	return opened, nil
}

func (o object) open() (Object, error) {
	h, err := o.file.readHeader(o.address)
	if err != nil {
		return nil, err
	}
	if err := o.readAttributes(h); err != nil {
		return nil, err
	}
	for _, m := range h {
		switch m.kind {
		case msgLinkInfo:
			return newGroup(o, h)
		case msgLayout:
			return newDataset(o, h)
		case msgSymbolTable:
			return nil, unsupported("group with a symbol table")
		}
	}
	return nil, unsupported("object that is neither a group nor a dataset")
}

func (o *object) readAttributes(h header) error {
	if info, ok := h.find(msgAttributeInfo); ok {
		if err := checkCompact(info, "attribute", 2); err != nil {
			return err
		}
	}
	return decodeEach(h, msgAttribute, &o.attrs, func(c *cursor) (string, attribute) {
		a := decodeAttribute(c)
		return a.name, a
	})
}

// decodeEach decodes all the messages of a kind, which must have distinct names.
func decodeEach[T any](h header, kind messageType, into *named[T], decode func(*cursor) (string, T)) error {
	var c cursor
	for _, m := range h {
		if m.kind != kind {
			continue
		}
		c.rest = m.body
		if name, value := decode(&c); !into.set(name, value) {
			c.fail(malformed("the name %q is used twice", name))
		}
		if c.err != nil {
			break
		}
	}
	return c.err
}

// Path returns the path by which the object was opened.
func (o *object) Path() string { return o.path }

// Address identifies the object in its file: all hard links to it give the same one.
func (o *object) Address() int64 { return o.address }

// AttrNames returns the names of the attributes, in stored order.
func (o *object) AttrNames() []string { return slices.Clone(o.attrs.names) }

// Attr returns the value of an attribute, as [Object] describes.
func (o *object) Attr(name string) (any, error) {
	a, ok := o.attrs.get(name)
	if !ok {
		return nil, within(o.path, &nameError{fmt.Sprintf("no attribute %q", name), fs.ErrNotExist})
	}
	var value any
	array, err := a.array()
	if err == nil {
		value, err = o.file.fromArray(array)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: attribute %q: %w", o.path, name, err)
	}
	return value, nil
}
