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
	datatype   storedType
	shape      []int64
	rowSize    int64
	fill       []byte
	layout     layout
	pipeline   pipeline
	chunks     []chunk // sorted by index
	chunkSize  int64   // before filters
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
	d.datatype, d.shape, d.rowSize, err = decodeElements(datatype, dataspace)
	if err != nil {
		return nil, err
	}
	if len(d.shape) > 0 {
		d.rowSize, _ = byteSize(d.datatype.Datatype, d.shape[1:])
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
	if err == nil {
		d.fill, err = h.fillValue(d.datatype.size)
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
func (d *Dataset) Type() Datatype { return d.datatype.Datatype }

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
	var room [maxRank]axis
	s, err := selectRows(room[:0], d.shape, start, int64(len(dst))/max(d.rowSize, 1))
	err = cmp.Or(checkWholeRows(len(dst), d.rowSize), err)
	if err == nil {
		err = d.readFixed(s, dst)
	}
	return within(d.path, err)
}

// ReadSlab is ReadAt for a hyperslab. Dst has just the size of the selected elements,
// and gets them with the last axis varying fastest.
func (d *Dataset) ReadSlab(slab Slab, dst []byte) error {
	var room [maxRank]axis
	s, err := selectSlab(room[:0], d.shape, slab)
	if err == nil {
		err = d.readFixed(s, dst)
	}
	return within(d.path, err)
}

func (d *Dataset) readFixed(s selection, dst []byte) error {
	if d.datatype.IsVarLen() {
		return errors.New("variable-length elements need ReadVarLen or ReadVarLenSlab")
	}
	if size := d.sizeOf(s); size != int64(len(dst)) {
		return fmt.Errorf("a buffer of %d bytes for a slab of %d", len(dst), size)
	}
	if err := d.file.reads.enter(); err != nil {
		return err
	}
	defer d.file.reads.leave()
	return d.read(s, dst)
}

// Value reads the whole dataset, in the form that Attr gives.
func (d *Dataset) Value() (any, error) {
	value, err := d.value()
	return value, within(d.path, err)
}

func (d *Dataset) value() (any, error) {
	if err := d.file.reads.enter(); err != nil {
		return nil, err
	}
	defer d.file.reads.leave()
	s, err := selectRows(nil, d.shape, 0, d.Rows())
	err = cmp.Or(err, d.checkStored(s))
	if err != nil {
		return nil, err
	}
	a := Array{Type: d.Type(), Shape: d.Shape(), Data: make([]byte, d.sizeOf(s))}
	if err := d.read(s, a.Data); err != nil {
		return nil, err
	}
	return d.file.fromArray(a)
}

func (d *Dataset) sizeOf(s selection) int64 { return s.elements() * int64(d.datatype.size) }

// maxUnwritten is the most that is allocated for elements that the file merely claims.
const maxUnwritten = 16 << 20

// CouldHold reports whether so many bytes of elements are few, or could come from those stored.
// If not, they were never written or the file is damaged, and it is unwise to allocate them.
func (d *Dataset) CouldHold(size int64) bool {
	return (size-maxUnwritten)/d.pipeline.maxRatio() <= d.storedSize
}

func (d *Dataset) checkStored(s selection) error {
	if !d.CouldHold(d.sizeOf(s)) {
		return unsupported("reading over %d MiB of unwritten rows at once", maxUnwritten>>20)
	}
	return nil
}
