package input

import (
	"bytes"
	"cmp"
	"io"

	"example.org/root2h5/rootio"
)

// firstReadAfter returns where opening a ROOT file first reads past its head, or 0. ROOT often puts the records that
// describe a file in gaps in the middle of it, where a read of the tail does not reach them.
func firstReadAfter(head []byte, size int64) int64 {
	r := &headReader{head: bytes.NewReader(head)}
	_, _ = rootio.Open(r, size, "", rootio.Options{})
	return r.missed
}

// headReader has only the start of a file, and notes the position of a read that goes past it.
type headReader struct {
	head   io.ReaderAt
	missed int64
}

func (r *headReader) ReadAt(p []byte, at int64) (int, error) {
	n, err := r.head.ReadAt(p, at)
	if n < len(p) {
		r.missed = cmp.Or(r.missed, at)
	}
	return n, err
}
