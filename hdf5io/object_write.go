package hdf5io

import "fmt"

// ObjectWriter is a group or dataset that is being written.
type ObjectWriter interface {
	// SetAttr sets an attribute, replacing any of that name. The value is copied. It is a string of any
	// length with no NUL; or a number, a bool, a slice of either, or an [Array], of under 64 KiB.
	// An int is stored as int64.
	SetAttr(name string, value any) error
	// CopyAttr copies an attribute of an object in any file, with exactly its type and shape.
	// If the name is taken, the error matches [io/fs.ErrExist].
	CopyAttr(from Object, name string) error

	base() *node
}

// node is what all objects that are being written have in common.
type node struct {
	file    *Writer
	path    string
	links   int // the hard links that lead here
	attrs   named[[]byte]
	address int64 // known once the header is written
	sealed  bool  // the header is written, and can no longer change
}

func (n *node) base() *node { return n }

// SetAttr sets an attribute, as [ObjectWriter] describes.
func (n *node) SetAttr(name string, value any) error {
	return n.setAttr(name, func() (attribute, error) {
		array, err := n.file.toArray(value)
		if err != nil {
			return attribute{}, err
		}
		return newAttribute(name, array), nil
	})
}

// setAttr sets the attribute that build returns. Build runs with the file's mutex held.
func (n *node) setAttr(name string, build func() (attribute, error)) error {
	err := n.file.edit(func() error {
		if n.sealed {
			return errSealed
		}
		if err := checkName(name); err != nil {
			return err
		}
		a, err := build()
		if err != nil {
			return err
		}
		encoded := a.encode()
		if len(encoded) > maxMessageSize {
			return unsupported("attribute of 64 KiB or more that is not a string")
		}
		n.attrs.set(name, encoded)
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s: attribute %.80q: %w", n.path, name, err)
	}
	return nil
}

// complete adds the messages that any object may have.
func (n *node) complete(m messages) messages {
	if n.links > 1 {
		m.add(msgRefCount, append32([]byte{0}, n.links))
	}
	if len(n.attrs.values) > 0 {
		m.add(msgAttributeInfo, compactInfo)
	}
	for _, encoded := range n.attrs.values {
		m.add(msgAttribute, encoded)
	}
	return m
}

// datasetMessages returns the messages that every dataset has.
func datasetMessages(t Datatype, shape []int64, l layout) messages {
	var m messages
	m.add(msgDataspace, appendDataspace(nil, shape, l.class == layoutChunked))
	m.add(msgDatatype, t.append(nil))
	m.add(msgFillValue, encodeFillValue(l.class))
	m.add(msgLayout, l.encode())
	return m
}
