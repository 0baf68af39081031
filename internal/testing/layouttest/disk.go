// Package layouttest supports tests of code that writes HDF5 files in several steps, or from several ranks.
package layouttest

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"sync"
)

// ErrInjected is the error of a write or sync that a [Disk] was told to fail.
var ErrInjected = errors.New("injected failure")

// Disk is a file in memory that records what is done to it. It is safe for concurrent use.
type Disk struct {
	// FailAt, if not 0, is the write or sync that fails, counting from 1.
	FailAt int

	mu         sync.Mutex // guards the fields below
	first, now []byte
	log        []operation
	calls      int
}

// operation is a write, or a sync if it has no data.
type operation struct {
	offset int64
	data   []byte
}

func (o operation) apply(file []byte) []byte {
	file = append(file, make([]byte, max(0, int(o.offset)+len(o.data)-len(file)))...)
	copy(file[o.offset:], o.data)
	return file
}

// torn returns as much of a write as a crash may let through. A sector is written whole or not at all.
func (o operation) torn() operation {
	const sector = 512
	return operation{o.offset, o.data[:max(0, (o.offset+int64(len(o.data)/2))/sector*sector-o.offset)]}
}

// NewDisk returns a disk that holds a copy of data.
func NewDisk(data []byte) *Disk { return &Disk{first: data, now: bytes.Clone(data)} }

// Bytes returns the content, which the next write changes.
func (d *Disk) Bytes() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.now
}

// Size returns the length of the content.
func (d *Disk) Size() int64 { return int64(len(d.Bytes())) }

// ReadAt implements io.ReaderAt.
func (d *Disk) ReadAt(p []byte, offset int64) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return bytes.NewReader(d.now).ReadAt(p, offset)
}

// WriteAt implements io.WriterAt. A write that fails may leave some of its bytes.
func (d *Disk) WriteAt(p []byte, offset int64) (int, error) {
	return d.do(operation{offset, bytes.Clone(p)})
}

// Sync makes the writes so far outlast any of the [Disk.Crashes].
func (d *Disk) Sync() error {
	_, err := d.do(operation{})
	return err
}

func (d *Disk) do(o operation) (n int, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.calls++
	if d.calls == d.FailAt {
		o = o.torn()
		err = ErrInjected
	} else {
		d.log = append(d.log, o)
	}
	d.now = o.apply(d.now)
	return len(o.data), err
}

// Crashes yields what the file could have held after a crash at each point: the writes before that point;
// those and some of the next; and those that were synced with only the next.
func (d *Disk) Crashes() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		synced := d.first
		written := d.first
		for _, o := range d.log {
			if o.data == nil {
				synced = written
				continue
			}
			if !yield(written) || !yield(o.torn().apply(slices.Clone(written))) || !yield(o.apply(slices.Clone(synced))) {
				return
			}
			written = o.apply(slices.Clone(written))
		}
		yield(synced)
	}
}
