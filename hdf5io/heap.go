package hdf5io

import "example.org/root2h5/internal/pool"

// Specification III.E, "Global Heap". A collection holds the bytes of variable-length elements.

const (
	collectionPrefixSize = 16
	heapObjectPrefixSize = 16
	minCollectionSize    = 4096
	heapRefSize          = 16
)

// heapRef is a variable-length element as a dataset or attribute holds it. The zero value is empty.
type heapRef struct {
	size       int
	collection int64
	index      int
}

// isNull reports whether there is no object to look for. An empty element may have one, and libhdf5 then needs it.
func (r heapRef) isNull() bool { return r.size == 0 && r.collection == 0 }

func (r heapRef) put(b []byte) {
	b = b[:heapRefSize]
	le.PutUint32(b, uint32(r.size))
	le.PutUint64(b[4:], uint64(r.collection))
	le.PutUint32(b[12:], uint32(r.index))
}

func decodeHeapRef(b []byte) heapRef {
	return heapRef{size: int(le.Uint32(b)), collection: int64(le.Uint64(b[4:])), index: int(le.Uint32(b[12:]))}
}

func heapObjectSize(dataSize int) int { return heapObjectPrefixSize + padTo8(dataSize) }

func appendCollectionPrefix(b []byte, size int) []byte {
	return append64(append(b, "GCOL\x01\x00\x00\x00"...), int64(size))
}

func appendHeapObjectPrefix(b []byte, index, size int) []byte {
	// The reference count and the reserved field are zero.
	return append64(append64(b, int64(index)), int64(size))
}

// collectionBuilder fills a collection whose place in the file is already claimed.
type collectionBuilder struct {
	address int64
	size    int
	objects int
	encoded []byte // pooled
}

func newCollection(out *output, size int) collectionBuilder {
	encoded := appendCollectionPrefix(pool.Bytes.Get(size)[:0], size)
	return collectionBuilder{address: out.claim(int64(size)), size: size, encoded: encoded}
}

func (c *collectionBuilder) room() int { return c.size - len(c.encoded) }

// fits reports whether an object of a size can be added. It must leave no free space, or enough for that space to have
// a prefix: pyfive reads past the end of a collection that has less.
func (c *collectionBuilder) fits(size int) bool {
	return size == c.room() || size+heapObjectPrefixSize <= c.room()
}

func (c *collectionBuilder) add(data []byte) heapRef {
	c.objects++
	start := len(c.encoded)
	c.encoded = c.encoded[:start+heapObjectSize(len(data))]
	object := c.encoded[start:]
	le.PutUint64(object[len(object)-8:], 0) // the padding
	le.PutUint64(object, uint64(c.objects))
	le.PutUint64(object[8:], uint64(len(data)))
	if len(data) == 1 {
		object[heapObjectPrefixSize] = data[0] // a call of copy would cost more than all the rest
	} else {
		copy(object[heapObjectPrefixSize:], data)
	}
	return heapRef{size: len(data), collection: c.address, index: c.objects}
}

// flush writes the collection, if there is one, and leaves none.
func (c *collectionBuilder) flush(out *output) error {
	if c.size == 0 {
		return nil
	}
	b := c.encoded[:c.size]
	clear(b[len(c.encoded):])
	if c.room() >= heapObjectPrefixSize {
		// Object 0 is the free space, and its size includes its prefix.
		appendHeapObjectPrefix(c.encoded, 0, c.room())
	}
	err := out.writeAt(b, c.address)
	pool.Bytes.Put(b)
	*c = collectionBuilder{}
	return err
}

// collection is a collection that has been read, in pooled storage.
type collection struct {
	place   extent
	encoded []byte
	starts  []int64 // where each object's prefix is, by index; 0 if there is none
}

func (f *File) readCollection(address int64) (collection, error) {
	c := collection{place: extent{address, collectionPrefixSize}}
	err := c.read(f)
	if err != nil {
		c.release()
	}
	return c, at("global heap", address, err)
}

func (c *collection) read(f *File) (err error) {
	c.encoded, err = f.readPooled(c.place)
	if err != nil {
		return err
	}
	prefix := cursor{rest: c.encoded}
	prefix.signature("GCOL")
	prefix.version("global heap", 1, 1)
	prefix.take(3)
	c.place.size = prefix.i64()
	if c.place.size < minCollectionSize || c.place.size%8 != 0 {
		prefix.fail(malformed("a collection of %d bytes", c.place.size))
	}
	if prefix.err != nil {
		return prefix.err
	}
	c.release()
	c.encoded, err = f.readPooled(c.place)
	if err != nil {
		return err
	}
	return c.index()
}

// index finds the objects. With the free space they have to fill the collection: libhdf5 fails or hangs otherwise.
func (c *collection) index() error {
	for start := collectionPrefixSize; len(c.encoded)-start >= heapObjectPrefixSize; {
		index := int(le.Uint16(c.encoded[start:]))
		size := le.Uint64(c.encoded[start+8:])
		if left := len(c.encoded) - start; index == 0 {
			if size != uint64(left) {
				return malformed("free space of %d bytes where %d are left", size, left)
			}
			break
		}
		if size > uint64(len(c.encoded)-start-heapObjectPrefixSize) {
			return malformed("object %d runs past the end", index)
		}
		if known := len(c.starts); index >= known {
			c.starts = pool.Int64s.Extend(c.starts, index+1-known)
			clear(c.starts[known:])
		}
		c.starts[index] = int64(start)
		start += heapObjectSize(int(size))
	}
	return nil
}

// object returns the bytes that ref stands for. They point into the collection.
func (c *collection) object(ref heapRef) ([]byte, error) {
	if ref.index < len(c.starts) && c.starts[ref.index] != 0 {
		object := c.encoded[c.starts[ref.index]:]
		if le.Uint64(object[8:]) == uint64(ref.size) {
			return object[heapObjectPrefixSize:][:ref.size], nil
		}
	}
	return nil, at("global heap", c.place.address, malformed("no object %d of %d bytes", ref.index, ref.size))
}

func (c *collection) release() {
	pool.Bytes.Put(c.encoded)
	pool.Int64s.Put(c.starts)
	c.encoded = nil
	c.starts = nil
}
