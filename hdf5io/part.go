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

// StoreVarLen stores elements that are given as to [DatasetWriter.WriteVarLenAt], and fills stored with what a chunk
// holds of them. After [Datatype.MoveRefs], that is rows for [DatasetWriter.WriteRawAt].
func (p *Part) StoreVarLen(t Datatype, stored, data []byte, ends []int64) error {
	elements := varLenRows{data: data, ends: ends, areStrings: t == VarString}
	if !t.IsVarLen() || len(stored) != len(ends)*t.size {
		return fmt.Errorf("%d bytes for %d variable-length elements of %v", len(stored), len(ends), t)
	}
	if err := elements.checkAs(t); err != nil {
		return err
	}
	return p.w.heap.storeElements(t, stored, elements)
}

// MoveRefs changes the references into a part that stored elements have, for the part's address in the file.
func (t Datatype) MoveRefs(stored []byte, address int64) {
	for ; len(stored) >= t.size; stored = stored[t.size:] {
		for offset := range t.slots.all() {
			if ref := decodeHeapRef(stored[offset:]); ref != (heapRef{}) {
				ref.collection += address
				ref.put(stored[offset:])
			}
		}
	}
}

// Close returns the size of the part, once its datasets are finished.
func (p *Part) Close() (size int64, err error) {
	if err := p.w.flush(); err != nil {
		return 0, err
	}
	return p.w.out.end.Load(), p.w.out.err()
}

// Claim sets aside size bytes at the end of the file, for the caller to fill with parts, and returns their address.
func (w *Writer) Claim(size int64) (address int64) { return w.out.claim(size) }
