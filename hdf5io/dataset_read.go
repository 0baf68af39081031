package hdf5io

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Dataset is a dataset open for reading. A row is one step along its first axis; a scalar has one row.
type Dataset struct {
	object
	datatype   Datatype
	shape      []int64
	rowSize    int64
	fill       []byte
	layout     layout
	pipeline   pipeline
	chunks     []chunk // sorted by row
	storedSize int64
}

func newDataset(o object, h header) (*Dataset, error) {
	if _, ok := h.find(msgExternalFiles); ok {
		return nil, unsupported("data in external files")
	}
	d := &Dataset{object: o}
	datatype, _ := h.find(msgDatatype)
	dataspace, _ := h.find(msgDataspace)
	var err error
	if d.datatype, d.shape, d.rowSize, err = decodeElements(datatype, dataspace); err != nil {
		return nil, err
	}
	if len(d.shape) > 0 {
		d.rowSize, _ = byteSize(d.datatype, d.shape[1:])
	}
	if err := d.decodeStorage(h); err != nil {
		return nil, err
	}
	if d.layout.class == layoutChunked {
		return d, d.readIndex()
	}
	return d, d.checkUnchunked()
}

func (d *Dataset) decodeStorage(h header) error {
	c, _ := h.find(msgLayout)
	d.layout = decodeLayout(c)
	err := c.err
	if c, ok := h.find(msgPipeline); ok {
		d.pipeline = decodePipeline(c)
		err = cmp.Or(err, c.err)
	}
	if c, ok := h.find(msgFillValue); ok {
		if d.fill = decodeFillValue(c); len(d.fill) != 0 && len(d.fill) != d.datatype.size {
			c.fail(malformed("fill value of %d bytes", len(d.fill)))
		}
		err = cmp.Or(err, c.err)
	}
	return err
}

func (d *Dataset) checkUnchunked() error {
	switch {
	case d.layout.class == layoutCompact:
		d.storedSize = int64(len(d.layout.data))
	case d.layout.place.address == undefined:
		return nil
	default:
		d.storedSize = d.layout.place.size
	}
	if size := d.Rows() * d.rowSize; d.storedSize < size {
		return malformed("%d bytes stored for %d", d.storedSize, size)
	}
	return d.file.check(d.layout.place)
}

// Type returns the type of the elements.
func (d *Dataset) Type() Datatype { return d.datatype }

// Shape returns the length of each axis. It is empty for a scalar.
func (d *Dataset) Shape() []int64 { return slices.Clone(d.shape) }

// Rows returns the length of the first axis.
func (d *Dataset) Rows() int64 {
	if len(d.shape) == 0 {
		return 1
	}
	return d.shape[0]
}

// RowSize returns the bytes in a row.
func (d *Dataset) RowSize() int64 { return d.rowSize }

// ChunkShape returns the shape of a chunk, or nil if the dataset is not chunked.
func (d *Dataset) ChunkShape() []int64 {
	if d.layout.class != layoutChunked {
		return nil
	}
	return slices.Clone(d.layout.chunk[:len(d.shape)])
}

// Filters returns the filters of a chunked dataset.
func (d *Dataset) Filters() Filters { return d.pipeline.filters() }

// StoredSize returns the bytes that the elements take in the file.
// Of variable-length elements it counts only the references.
func (d *Dataset) StoredSize() int64 { return d.storedSize }

// ReadAt fills dst, which holds whole rows, with the little-endian rows from start on. Rows that were never
// written read as the fill value. Each call decodes every chunk that it touches, so read whole chunks for speed.
func (d *Dataset) ReadAt(start int64, dst []byte) error {
	if d.datatype.IsVarLen() {
		return within(d.path, errors.New("variable-length elements need ReadVarLen"))
	}
	err := cmp.Or(checkWholeRows(len(dst), d.rowSize), d.checkRange(start, int64(len(dst))/max(d.rowSize, 1)))
	if err == nil {
		err = d.read(start, dst)
	}
	return within(d.path, err)
}

// Value reads the whole dataset, in the form that Attr gives.
func (d *Dataset) Value() (any, error) {
	size := d.Rows() * d.rowSize
	if err := d.checkStored(size); err != nil {
		return nil, within(d.path, err)
	}
	a := Array{Type: d.datatype, Shape: d.Shape(), Data: make([]byte, size)}
	if err := d.read(0, a.Data); err != nil {
		return nil, within(d.path, err)
	}
	value, err := d.file.fromArray(a)
	return value, within(d.path, err)
}

func (d *Dataset) checkRange(start, rows int64) error {
	if start < 0 || rows < 0 || start > d.Rows()-rows {
		return fmt.Errorf("%d rows from row %d are outside the %d that there are", rows, start, d.Rows())
	}
	return nil
}

// checkStored refuses to allocate for a shape that the file merely claims.
func (d *Dataset) checkStored(size int64) error {
	const maxUnwritten = 16 << 20
	if (size-maxUnwritten)/maxDeflateRatio > d.storedSize {
		return unsupported("reading over %d MiB of unwritten rows at once", maxUnwritten>>20)
	}
	return nil
}

// read fills dst with rows that are known to be in range.
func (d *Dataset) read(start int64, dst []byte) error {
	switch {
	case len(dst) == 0:
	case d.layout.class == layoutChunked:
		return d.readChunks(start, dst)
	case d.layout.class == layoutCompact:
		copy(dst, d.layout.data[start*d.rowSize:])
	case d.layout.place.address == undefined:
		fillWith(dst, d.fill)
	default:
		return d.file.readInto(dst, d.layout.place.address+start*d.rowSize)
	}
	return nil
}
