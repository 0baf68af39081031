package arrowio

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// fileMagic starts and ends an IPC file, which is a stream with a footer after it.
const fileMagic = "ARROW1"

var errCutShort = fmt.Errorf("the Arrow stream ends without its end-of-stream marker, so it was cut short%.0w", io.ErrUnexpectedEOF)

// IsIPC reports whether the first 8 bytes of a file are those of an Arrow IPC stream or file.
func IsIPC(head []byte) bool {
	return bytes.HasPrefix(head, []byte(continuation)) || bytes.HasPrefix(head, []byte(fileMagic+"\x00\x00"))
}

// messageReader is an ipc.MessageReader that, unlike Arrow's own, requires the end-of-stream marker,
// and checks each message before Arrow allocates what the message asks for.
type messageReader struct {
	in      *bufio.Reader
	isFile  bool
	headers headerCheck
	memory  *limitedAllocator
	// body is used again for each record batch.
	body []byte
}

func newMessageReader(r io.Reader, limit int64) (*messageReader, error) {
	m := &messageReader{in: bufio.NewReaderSize(r, 64<<10), headers: headerCheck{limit: limit}, memory: &limitedAllocator{limit: limit}}
	head, err := m.in.Peek(8)
	switch {
	case len(head) == 0 && errors.Is(err, io.EOF):
		return nil, fmt.Errorf("the Arrow stream is empty%.0w", io.ErrUnexpectedEOF)
	case err != nil:
		return nil, cutShort(err)
	case !IsIPC(head):
		return nil, errors.New("it is not an Arrow IPC stream or file")
	case bytes.HasPrefix(head, []byte(fileMagic)):
		m.isFile = true
		return m, m.skipMagic()
	}
	return m, nil
}

// skipMagic skips a file's magic bytes, and the zeros that align its first message.
func (m *messageReader) skipMagic() error {
	word := make([]byte, 8)
	for {
		if _, err := io.ReadFull(m.in, word); err != nil {
			return cutShort(err)
		}
		next, err := m.in.Peek(1)
		if err != nil || next[0] != 0 {
			return cutShort(err)
		}
	}
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}

// Message returns the next message, or io.EOF after the end-of-stream marker.
func (m *messageReader) Message() (*ipc.Message, error) {
	const largestHeader = 256 << 20
	var prefix [8]byte
	if _, err := io.ReadFull(m.in, prefix[:]); err != nil {
		return nil, cutShort(err)
	}
	size := binary.LittleEndian.Uint32(prefix[4:])
	switch {
	case string(prefix[:4]) != continuation || size > largestHeader:
		return nil, errDamaged
	case size == 0:
		return nil, m.end()
	}
	header, err := m.read(nil, int64(size))
	if err != nil {
		return nil, err
	}
	kind, bodySize, err := m.headers.check(header)
	if err != nil {
		return nil, err
	}
	var body []byte
	if kind == ipc.MessageRecordBatch {
		m.body, err = m.read(m.body[:0], bodySize)
		body = slices.Clip(m.body)
	} else {
		body, err = m.read(nil, bodySize) // Arrow keeps a dictionary
	}
	if err != nil {
		return nil, err
	}
	return ipc.NewMessage(memory.NewBufferBytes(header), memory.NewBufferBytes(body)), nil
}

// read fills a buffer with size bytes. The buffer grows as the bytes arrive, so a false size costs little memory.
func (m *messageReader) read(buffer []byte, size int64) ([]byte, error) {
	const firstStep = 1 << 20
	for int64(len(buffer)) < size {
		start := len(buffer)
		end := int(min(size, max(firstStep, 4*int64(start), int64(cap(buffer)))))
		buffer = slices.Grow(buffer, end-start)[:end]
		if _, err := io.ReadFull(m.in, buffer[start:]); err != nil {
			return nil, cutShort(err)
		}
	}
	return buffer, nil
}

// end reads what follows the end-of-stream marker, and returns io.EOF if that is a file's footer, or nothing.
func (m *messageReader) end() error {
	for {
		rest, err := m.in.Peek(m.in.Size())
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case !m.isFile && len(rest) > 0:
			return errors.New("more bytes follow the end of the Arrow stream; give each stream as an input of its own")
		case m.isFile && err != nil && !bytes.HasSuffix(rest, []byte(fileMagic)):
			return fmt.Errorf("the Arrow file ends inside its footer, so it was cut short%.0w", io.ErrUnexpectedEOF)
		case err != nil:
			return io.EOF
		}
		_, _ = m.in.Discard(len(rest) - len(fileMagic)) // cannot fail for bytes that were peeked
	}
}

func (*messageReader) Retain()  {}
func (*messageReader) Release() {}

// limitedAllocator bounds what Arrow allocates to decompress one record batch, and to extend its dictionaries.
// An allocator can fail only with a panic, which ipc.Reader turns into an error.
type limitedAllocator struct {
	limit, used int64
}

func (a *limitedAllocator) Allocate(size int) []byte {
	if size < 0 || int64(size) > a.limit-a.used {
		panic(tooLarge(a.limit))
	}
	a.used += int64(size)
	return memory.DefaultAllocator.Allocate(size)
}

func (a *limitedAllocator) Reallocate(size int, old []byte) []byte {
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

func (*limitedAllocator) Free([]byte) {}

func tooLarge(limit int64) error {
	return fmt.Errorf("a record batch is damaged, or needs more than %d bytes; write smaller batches", limit)
}
