package hdf5io

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"example.org/root2h5/internal/pool"
)

// ReadVarLen reads rows [start, start+rows) of a dataset whose type IsVarLen, as [DatasetWriter.WriteVarLenAt] takes them.
// It appends the bytes of the elements to data, and where each ends in data to ends.
// After an error, both come back at the lengths that they had.
func (d *Dataset) ReadVarLen(start, rows int64, data []byte, ends []int64) ([]byte, []int64, error) {
	var room [maxRank]axis
	s, err := selectRows(room[:0], d.shape, start, rows)
	if err == nil {
		data, ends, err = d.readVarLen(s, data, ends)
	}
	return data, ends, within(d.path, err)
}

// ReadVarLenSlab is ReadVarLen for a hyperslab.
func (d *Dataset) ReadVarLenSlab(slab Slab, data []byte, ends []int64) ([]byte, []int64, error) {
	var room [maxRank]axis
	s, err := selectSlab(room[:0], d.shape, slab)
	if err == nil {
		data, ends, err = d.readVarLen(s, data, ends)
	}
	return data, ends, within(d.path, err)
}

func (d *Dataset) readVarLen(s selection, data []byte, ends []int64) ([]byte, []int64, error) {
	if !d.datatype.IsVarLen() {
		return data, ends, fmt.Errorf("elements of %v have no variable length", d.datatype)
	}
	if err := d.checkStored(s); err != nil {
		return data, ends, err
	}
	if err := d.file.reads.enter(); err != nil {
		return data, ends, err
	}
	defer d.file.reads.leave()
	refs := pool.Bytes.Get(int(d.sizeOf(s)))
	defer pool.Bytes.Put(refs)
	if err := d.read(s, refs); err != nil {
		return data, ends, err
	}
	moreData, moreEnds, err := d.file.follow(d.Type(), data, ends, refs)
	if err != nil {
		return data, ends, err
	}
	return moreData, moreEnds, nil
}

func (f *File) follow(t Datatype, data []byte, ends []int64, stored []byte) ([]byte, []int64, error) {
	if t.IsCompound() {
		return f.appendCompounds(t, data, ends, stored)
	}
	return f.appendElements(data, ends, stored)
}

// appendElements follows references, reading each collection once whatever their order.
func (f *File) appendElements(data []byte, ends []int64, refs []byte) ([]byte, []int64, error) {
	count := len(refs) / heapRefSize
	ref := func(i int64) heapRef { return decodeHeapRef(refs[i*heapRefSize:]) }
	order := pool.Int64s.Get(count)[:0]
	defer pool.Int64s.Put(order)

	ends = slices.Grow(ends, count)
	total := 0
	for i := range int64(count) {
		if r := ref(i); !r.isNull() {
			order = append(order, i)
			total += r.size
		}
		// Unwritten elements all refer to one fill value.
		if int64(total)-maxUnwritten > f.size {
			return nil, nil, malformed("variable-length elements larger than the file")
		}
		ends = append(ends, int64(len(data)+total))
	}
	data = slices.Grow(data, total)[:len(data)+total]
	newEnds := ends[len(ends)-count:]
	slices.SortFunc(order, func(a, b int64) int { return cmp.Compare(ref(a).collection, ref(b).collection) })

	var c collection
	defer c.release()
	for _, i := range order {
		r := ref(i)
		object, err := f.advanceTo(&c, r)
		if err != nil {
			return nil, nil, err
		}
		copy(data[newEnds[i]-int64(r.size):], object)
	}
	return data, ends, nil
}

// advanceTo returns an object of c, or of a later collection, which then replaces c.
func (f *File) advanceTo(c *collection, ref heapRef) (object []byte, err error) {
	if c.encoded == nil || ref.collection != c.place.address {
		if ref.collection < c.place.address+c.place.size {
			return nil, at("global heap", ref.collection, malformed("it overlaps another"))
		}
		c.release()
		*c, err = f.readCollection(ref.collection)
		if err != nil {
			return nil, err
		}
	}
	return c.object(ref)
}

// collectionCache keeps a few small collections, because neighbouring objects have their
// string attributes in the same one. Those that it holds are never changed or released.
type collectionCache struct {
	slots [16]atomic.Pointer[collection]
	next  atomic.Uint32
}

func (f *File) cachedCollection(address int64) (*collection, error) {
	cache := &f.collections
	for i := range cache.slots {
		if c := cache.slots[i].Load(); c != nil && c.place.address == address {
			return c, nil
		}
	}
	c, err := f.readCollection(address)
	if err == nil && c.place.size <= maxSharedSize {
		cache.slots[cache.next.Add(1)%uint32(len(cache.slots))].Store(&c)
	}
	return &c, err
}

func (f *File) readString(ref heapRef) (string, error) {
	if ref.isNull() {
		return "", nil
	}
	c, err := f.cachedCollection(ref.collection)
	if err != nil {
		return "", err
	}
	text, err := c.object(ref)
	return string(text), err
}
