package hdf5io

import (
	"errors"
	"io"
	"sync/atomic"
)

// output hands out space in the file and writes to it, with no lock. It keeps its first error.
type output struct {
	w       io.WriterAt
	end     atomic.Int64
	failure atomic.Pointer[error]
}

func (o *output) claim(size int64) (address int64) { return o.end.Add(size) - size }

func (o *output) err() error {
	if err := o.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// fail records err unless there is an earlier error, and returns the one that stands.
func (o *output) fail(err error) error {
	o.failure.CompareAndSwap(nil, &err)
	return o.err()
}

func (o *output) writeAt(b []byte, address int64) error {
	if err := o.err(); err != nil || len(b) == 0 {
		return err
	}
	n, err := o.w.WriteAt(b, address)
	if err == nil && n < len(b) {
		err = io.ErrShortWrite
	}
	if err != nil {
		return o.fail(err)
	}
	return nil
}

// write puts b in fresh space.
func (o *output) write(b []byte) (address int64, err error) {
	address = o.claim(int64(len(b)))
	return address, o.writeAt(b, address)
}

// metadataWriter lays structures end to end and writes them in large pieces.
// Nothing else may claim space meanwhile. Errors are left in the output.
type metadataWriter struct {
	out     *output
	start   int64 // where pending belongs
	pending []byte
}

const metadataPiece = 1 << 18

// address returns where the next structure will lie.
func (m *metadataWriter) address() int64 { return m.start + int64(len(m.pending)) }

// advance takes the result of appending to pending.
func (m *metadataWriter) advance(pending []byte) {
	m.pending = pending
	if len(pending) >= metadataPiece {
		m.flush()
	}
}

func (m *metadataWriter) addHeader(body messages) (address int64) {
	address = m.address()
	m.advance(appendHeader(m.pending, body))
	return address
}

func (m *metadataWriter) flush() {
	size := int64(len(m.pending))
	if m.out.claim(size) != m.start {
		_ = m.out.fail(errors.New("data was written at the same time as metadata"))
	}
	_ = m.out.writeAt(m.pending, m.start)
	m.start += size
	m.pending = m.pending[:0]
}
