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
	// such as int64. One dimension gives a slice, and more give an [Array] or a [StringArray].
	// If there is no such attribute, the error matches [fs.ErrNotExist].
	Attr(name string) (any, error)

	base() *object
}

// object is what groups and datasets have in common.
type object struct {
	file    *File
	path    string
	address int64
	attrs   named[attribute]
}

func (o *object) base() *object { return o }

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
	return o.decode(h)
}

// decode returns the group or dataset that a header describes.
func (o object) decode(h header) (_ Object, err error) {
	o.attrs, err = attributeKind.read(o.file, h)
	if err != nil {
		return nil, err
	}
	for _, m := range h {
		switch m.kind {
		case msgLinkInfo, msgSymbolTable:
			return newGroup(o, h)
		case msgLayout:
			return newDataset(o, h)
		}
	}
	if _, ok := h.find(msgDatatype); ok {
		return nil, unsupported("committed datatype")
	}
	return nil, malformed("an object that is neither a group nor a dataset")
}

// Path returns the path by which the object was opened.
func (o *object) Path() string { return o.path }

// Address identifies the object in its file: all hard links to it give the same one.
func (o *object) Address() int64 { return o.address }

// AttrNames returns the names of the attributes, in stored order.
func (o *object) AttrNames() []string { return slices.Clone(o.attrs.names) }

// Attr returns the value of an attribute, as [Object] describes.
func (o *object) Attr(name string) (any, error) {
	if err := o.file.reads.enter(); err != nil {
		return nil, within(o.path, err)
	}
	defer o.file.reads.leave()
	a, ok := o.attrs.get(name)
	if !ok {
		return nil, within(o.path, &kindError{fmt.Sprintf("no attribute %q", name), fs.ErrNotExist})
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
