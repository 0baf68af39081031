package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
)

const (
	maxFileSize = 1 << 42 // bounds the memory that a schedule can take
	unknownSize = -1
	sampleSize  = 1024
)

// identity tells a file from any other by its size and by samples of its first and last bytes. A ROOT file starts with
// its UUID, the time of its last update and the position of its keys.
//
// A modification time or an ETag is no part of the identity, because each replica and each cache has its own.
type identity struct {
	mu      sync.Mutex // guards all of the fields
	size    int64
	stamp   string // the ETag or modification time in the first answer
	seen    bool   // there has been an answer
	samples []sample
}

// sample is some bytes of the file. To write to a sample is to compare with it.
type sample struct {
	at    int64
	bytes []byte
}

func (s sample) WriteAt(p []byte, at int64) (int, error) {
	if !bytes.HasPrefix(s.bytes[at-s.at:], p) {
		return 0, errChanged
	}
	return len(p), nil
}

// confirm takes the size and stamp of the first answer, and checks the size in every later answer.
func (id *identity) confirm(size int64, stamp string) error {
	if size > maxFileSize {
		return permanent("%w: a remote file of %d bytes", errors.ErrUnsupported, size)
	}
	id.mu.Lock()
	defer id.mu.Unlock()
	if !id.seen {
		id.seen = true
		id.stamp = stamp
	}
	if id.size == unknownSize {
		id.size = size
	}
	if size != id.size && size != unknownSize {
		return errChanged
	}
	return nil
}

func (id *identity) hasBeenSeen() bool {
	id.mu.Lock()
	defer id.mu.Unlock()
	return id.seen
}

// addSample keeps the bytes that start at an offset.
func (id *identity) addSample(file io.ReaderAt, at int64) error {
	id.mu.Lock()
	defer id.mu.Unlock()
	s := sample{at, make([]byte, min(sampleSize, id.size-at))}
	if len(s.bytes) == 0 {
		return nil
	}
	_, err := file.ReadAt(s.bytes, at)
	id.samples = append(id.samples, s)
	return err
}

// checks returns a transfer for each sample, which fails with errChanged if other bytes arrive.
func (id *identity) checks(ctx context.Context) (checks []*transfer) {
	id.mu.Lock()
	defer id.mu.Unlock()
	for _, s := range id.samples {
		checks = append(checks, &transfer{interval{s.at, s.at + int64(len(s.bytes))}, s, watchdogOf(ctx)})
	}
	return checks
}
