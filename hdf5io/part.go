package hdf5io

import (
	"fmt"
	"io"
)

// Part is a run of a file's bytes that is made apart from the file, by another process perhaps. Its addresses count
// from 0. Once it is closed, its bytes are copied to space from [Writer.Claim], whose address is added to theirs.
// It is safe for concurrent use, up to Close.
type Part struct{ w *Writer }

// NewPart starts a part at offset 0 of w, which must allow concurrent writes to disjoint ranges.
func NewPart(w io.WriterAt) *Part { return &Part{newWriter(w, 0)} }

// NewDataset returns a writer for the rows of a dataset from the start of a chunk on.
// The dataset in the file, which has the same spec, then adopts its [DatasetWriter.Chunks].
func (p *Part) NewDataset(spec DatasetSpec, firstChunk int64) (*DatasetWriter, error) {
	d := &DatasetWriter{node: node{file: p.w, path: "part of a dataset"}}
	if err := d.configure(spec); err != nil {
		return nil, err
	}
	return d, d.skip(firstChunk * spec.ChunkRows)
}

// RefSize is the size of a reference, which is what a chunk holds of a variable-length element.
const RefSize = heapRefSize

// StoreVarBytes stores elements that are given as to [DatasetWriter.WriteVarLenAt], and fills refs with a reference
// to each. After [MoveRefs], these are rows for [DatasetWriter.WriteRawAt].
func (p *Part) StoreVarBytes(refs, data []byte, ends []int64) error {
	elements := varLenRows{data: data, ends: ends}
	if len(refs) != len(ends)*RefSize {
		return fmt.Errorf("%d bytes for %d references", len(refs), len(ends))
	}
	if err := elements.check(); err != nil {
		return err
	}
	return p.w.heap.store(refs, elements)
}

// MoveRefs changes references into a part, for the part's address in the file.
func MoveRefs(refs []byte, address int64) {
	for ; len(refs) >= RefSize; refs = refs[RefSize:] {
		if ref := decodeHeapRef(refs); ref != (heapRef{}) {
			ref.collection += address
			ref.put(refs)
		}
	}
}

// Close returns the size of the part, once its datasets are finished.
func (p *Part) Close() (size int64, err error) {
	if err := p.w.heap.flush(); err != nil {
		return 0, err
	}
	return p.w.out.end.Load(), p.w.out.err()
}

// Claim sets aside size bytes at the end of the file, for the caller to fill with parts, and returns their address.
func (w *Writer) Claim(size int64) (address int64) { return w.out.claim(size) }
