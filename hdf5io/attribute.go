package hdf5io

import "bytes"

// Specification IV.A.2.m, "The Attribute Message".

// attribute is an attribute with its parts still encoded, so that one of an unsupported type
// does not hide the others.
type attribute struct {
	name                      string
	shared                    bool // the datatype or dataspace is kept elsewhere
	datatype, dataspace, data []byte
}

func newAttribute(name string, a Array) attribute {
	return attribute{name: name, datatype: a.Type.append(nil), dataspace: appendDataspace(nil, a.Shape, false), data: a.Data}
}

func (a attribute) encode() []byte {
	const fixedParts = 10
	b := make([]byte, 0, fixedParts+len(a.name)+len(a.datatype)+len(a.dataspace)+len(a.data))
	b = append16(append(b, 3, 0), len(a.name)+1)
	b = append16(append16(b, len(a.datatype)), len(a.dataspace))
	b = append(append(append(b, charset(a.name)), a.name...), 0)
	return append(append(append(b, a.datatype...), a.dataspace...), a.data...)
}

func decodeAttribute(c *cursor) attribute {
	version := c.version("attribute", 1, 3)
	flags := c.u8()
	nameSize := c.u16()
	typeSize := c.u16()
	spaceSize := c.u16()
	if version == 3 {
		c.u8() // character set
	}
	part := func(size int) []byte {
		if version == 1 {
			size = padTo8(size)
		}
		return c.take(size)
	}
	name, _, _ := bytes.Cut(part(nameSize), []byte{0})
	a := attribute{name: string(name), shared: version > 1 && flags != 0}
	a.datatype = part(typeSize)
	a.dataspace = part(spaceSize)
	a.data = c.rest
	return a
}

// array decodes the parts. Variable-length elements are left as references.
func (a attribute) array() (Array, error) {
	if a.shared {
		return Array{}, unsupported("shared datatype or dataspace")
	}
	t, shape, size, err := decodeElements(&cursor{rest: a.datatype}, &cursor{rest: a.dataspace})
	if err != nil {
		return Array{}, err
	}
	c := cursor{rest: a.data}
	data := bytes.Clone(c.take(int(size)))
	t.toLittleEndian(data)
	return Array{Type: t.Datatype, Shape: shape, Data: data}, c.err
}
