package hdf5io

// Specification IV.A.2.f, "The Data Storage - Fill Value Message", and IV.A.2.e, its old form.

const (
	fillWrittenIfSet = 2 << 2
	fillHasValue     = 0x20
)

// encodeFillValue declares the default fill value, zero, and the time at which libhdf5 allocates
// for each class of layout: early, late and chunk by chunk.
func encodeFillValue(layoutClass int) []byte {
	allocation := [...]byte{layoutCompact: 1, layoutContiguous: 2, layoutChunked: 3}[layoutClass]
	return []byte{3, allocation | fillWrittenIfSet}
}

// fillValue returns the value of elements that were never written. An empty result means zero.
func (h header) fillValue(elementSize int) (element []byte, err error) {
	c, isNew := h.find(msgFillValue)
	if isNew {
		element = decodeFillValue(c)
	} else {
		old, ok := h.find(msgOldFillValue)
		if !ok {
			return nil, nil
		}
		c = old
		element = c.take(c.u32())
	}
	if len(element) != 0 && len(element) != elementSize {
		c.fail(malformed("fill value of %d bytes", len(element)))
	}
	return element, c.err
}

func decodeFillValue(c *cursor) []byte {
	var hasValue bool
	if c.version("fill value", 1, 3) == 3 {
		hasValue = c.u8()&fillHasValue != 0
	} else {
		c.take(2) // when to allocate and when to fill
		hasValue = c.u8() != 0
	}
	if !hasValue {
		return nil
	}
	return c.take(c.u32())
}

// fillWith covers dst with copies of an element, or with zeros if it is empty.
func fillWith(dst, element []byte) {
	if len(element) == 0 {
		clear(dst)
		return
	}
	for n := copy(dst, element); n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}
