package hdf5io

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"

	"example.org/root2h5/internal/pool"
)

const (
	// A reader needs a whole collection to get one object, so only a lone object may exceed this size.
	// It also keeps the objects well under the 65,535 that a collection can number.
	maxCollectionSize = 256 << 10
	// maxSharedSize is the largest collection that small writes share.
	maxSharedSize = 32 << 10
)

// WriteVarLenAt is WriteAt for a dataset whose type IsVarLen. Element i is data[ends[i-1]:ends[i]],
// and the first starts at 0. The elements must make whole rows, and each must be under 4 GiB.
//
// A compound element is its Size bytes, followed by the items of each variable-length member in turn. In the 16 bytes
// that such a member has among the others, the first 4 are the number of its items and the rest are zero.
func (d *DatasetWriter) WriteVarLenAt(start int64, data []byte, ends []int64) error {
	if !d.spec.Type.IsVarLen() {
		return fmt.Errorf("%s: elements of %v have no variable length", d.path, d.spec.Type)
	}
	elements := varLenRows{data: data, ends: ends, areStrings: d.spec.Type == VarString}
	if err := elements.checkAs(d.spec.Type); err != nil {
		return within(d.path, err)
	}
	refs := pool.Bytes.Get(len(ends) * d.spec.Type.size)
	defer pool.Bytes.Put(refs)
	if err := d.begin(start, len(refs)); err != nil {
		return within(d.path, err)
	}
	defer d.writing.Add(-1)
	if err := d.file.heap.storeElements(d.spec.Type, refs, elements); err != nil {
		return within(d.path, err)
	}
	return within(d.path, d.fill(start, refs))
}

// varLenRows is a run of variable-length elements.
type varLenRows struct {
	data       []byte
	ends       []int64
	areStrings bool
}

func (v varLenRows) check() error {
	start := int64(0)
	for i, end := range v.ends {
		if end < start || end > int64(len(v.data)) {
			return fmt.Errorf("element %d spans bytes %d to %d of %d", i, start, end, len(v.data))
		}
		if end-start > math.MaxUint32 {
			return unsupported("variable-length element of 4 GiB or more")
		}
		start = end
	}
	if v.areStrings && bytes.IndexByte(v.data[:start], 0) >= 0 {
		return errors.New("an HDF5 string cannot hold a NUL")
	}
	return nil
}

// element returns element i, and the room that it takes in a collection.
// An empty sequence takes none, but a string must be stored to differ from a null pointer.
func (v varLenRows) element(i int) (data []byte, room int) {
	data = v.data[:v.ends[i]]
	if i > 0 {
		data = data[v.ends[i-1]:]
	}
	if len(data) == 0 && !v.areStrings {
		return nil, 0
	}
	return data, heapObjectSize(len(data))
}

// nextCollection returns where the collection that starts with element first ends, and its size.
func (v varLenRows) nextCollection(first int) (end, size int) {
	size = collectionPrefixSize
	for end = first; end < len(v.ends); end++ {
		_, room := v.element(end)
		size += room
		if size > maxCollectionSize && end > first {
			return end, size - room
		}
	}
	return end, size
}

// heapWriter stores variable-length elements. A write that can fill a collection gets its own,
// with no lock; smaller ones share one.
type heapWriter struct {
	out *output

	mu          sync.Mutex // guards the fields below
	shared      collectionBuilder
	sharedTotal int
}

// store writes the elements, and puts the references to them in refs.
func (h *heapWriter) store(refs []byte, v varLenRows) error {
	clear(refs)
	for first := 0; first < len(v.ends); {
		end, size := v.nextCollection(first)
		var err error
		switch {
		case size < minCollectionSize:
			err = h.storeShared(refs, v, first, end)
		case size > maxCollectionSize:
			data, _ := v.element(first)
			err = h.storeLarge(refs[first*heapRefSize:], data, size)
		default:
			err = h.storeTogether(refs, v, first, end, size)
		}
		if err != nil {
			return err
		}
		first = end
	}
	return nil
}

func (h *heapWriter) storeTogether(refs []byte, v varLenRows, first, end, size int) error {
	c := newCollection(h.out, size)
	for i := first; i < end; i++ {
		if data, room := v.element(i); room > 0 {
			c.add(data).put(refs[i*heapRefSize:])
		}
	}
	return c.flush(h.out)
}

// storeLarge writes a collection of one object without copying it.
func (h *heapWriter) storeLarge(ref, data []byte, size int) error {
	address := h.out.claim(int64(size))
	heapRef{size: len(data), collection: address, index: 1}.put(ref)
	prefix := appendHeapObjectPrefix(appendCollectionPrefix(nil, size), 1, len(data))
	padding := make([]byte, size-len(prefix)-len(data))
	return cmp.Or(
		h.out.writeAt(prefix, address),
		h.out.writeAt(data, address+int64(len(prefix))),
		h.out.writeAt(padding, address+int64(size-len(padding))),
	)
}

func (h *heapWriter) storeShared(refs []byte, v varLenRows, first, end int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := first; i < end; i++ {
		data, room := v.element(i)
		if room == 0 {
			continue
		}
		if !h.shared.fits(room) {
			if err := h.shared.flush(h.out); err != nil {
				return err
			}
			// Sizes grow with use, so that the unfilled part of the last one stays a small share.
			size := min(max(padTo8(h.sharedTotal/4), minCollectionSize), maxSharedSize)
			h.shared = newCollection(h.out, max(size, collectionPrefixSize+room+heapObjectPrefixSize))
			h.sharedTotal += h.shared.size
		}
		h.shared.add(data).put(refs[i*heapRefSize:])
	}
	return nil
}

func (h *heapWriter) flush() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.shared.flush(h.out)
}
