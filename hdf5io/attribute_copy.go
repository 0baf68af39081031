package hdf5io

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
)

// CopyAttr copies an attribute of an object in any file, as [ObjectWriter] describes.
func (n *node) CopyAttr(from Object, name string) error {
	source := from.base()
	if err := source.file.reads.enter(); err != nil {
		return within(source.path, err)
	}
	defer source.file.reads.leave()
	return n.setAttr(name, func() (attribute, error) {
		if _, taken := n.attrs.get(name); taken {
			return attribute{}, &kindError{"it already exists", fs.ErrExist}
		}
		a, ok := source.attrs.get(name)
		if !ok {
			return attribute{}, &kindError{fmt.Sprintf("%s does not have it", source.path), fs.ErrNotExist}
		}
		return n.file.importAttribute(source.file, a)
	})
}

// importAttribute returns an attribute of another file, with its variable-length parts copied to this file's heap.
func (w *Writer) importAttribute(from *File, a attribute) (attribute, error) {
	array, err := a.array()
	if err != nil {
		return a, err
	}
	a.data = bytes.Clone(a.data[:len(array.Data)])
	for element := range slices.Chunk(a.data, array.Type.size) {
		for offset, itemSize := range array.Type.slots.all() {
			if err := w.importRef(from, element[offset:][:heapRefSize], itemSize); err != nil {
				return a, err
			}
		}
	}
	return a, nil
}

// importRef copies what a stored reference leads to, and makes the reference lead to the copy.
func (w *Writer) importRef(from *File, stored []byte, itemSize int) error {
	ref := decodeHeapRef(stored)
	if ref.isNull() {
		return nil
	}
	items := ref.size
	ref.size *= itemSize
	data, err := from.readString(ref)
	if err != nil {
		return err
	}
	// Stored as a string, an empty element stays distinct from a null one.
	element := varLenRows{data: []byte(data), ends: []int64{int64(len(data))}, areStrings: true}
	if err := w.heap.store(stored, element); err != nil {
		return err
	}
	le.PutUint32(stored, uint32(items))
	return nil
}
