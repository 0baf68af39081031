package arrowio

import (
	"bufio"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"example.org/root2h5/events"
)

// Write writes all entries of a source, in order, as an uncompressed Arrow IPC stream. The source must be settled.
//
// The end-of-stream marker is written only after success. A stream that fails, or whose process is killed, stops inside
// a message, so even a reader that does not ask for the marker reports an error and not a shorter table.
func Write(ctx context.Context, w io.Writer, source events.Source, options Options) error {
	t, err := newTable(ctx, source, options)
	if err != nil {
		return err
	}
	// The buffer gathers the small arrays of a wide table. Larger arrays go straight from their columns.
	const bufferBytes = 256 << 10
	out := &messageWriter{buffer: bufio.NewWriterSize(w, bufferBytes)}
	description := ipc.GetSchemaPayload(t.schema, memory.DefaultAllocator)
	defer description.Release()
	if _, err := description.WritePayload(out); err != nil {
		return err
	}
	if err := out.endMessage(); err != nil {
		return err
	}
	var e encoder
	defer e.release()
	for rows, err := range t.all(ctx) {
		if err != nil {
			return err
		}
		if err := e.writeBatch(out, t, rows); err != nil {
			return err
		}
		e.release()
	}
	return out.end()
}

func (e *encoder) writeBatch(out *messageWriter, t *table, r rows) error {
	message := batchMessage{places: map[*byte][2]int64{}}
	for i, c := range r.columns {
		data, err := e.encode(t.columns[i], c, r.count)
		if err != nil {
			return t.about(i, err)
		}
		message.add(data)
	}
	if err := message.write(out, r.count); err != nil {
		return err
	}
	return out.endMessage()
}

// continuation starts every message of a stream, and also its end-of-stream marker.
const continuation = "\xff\xff\xff\xff"

// messageWriter writes the start of each message early, so that the stream never rests between two messages.
// Arrow's readers take a stream that stops there for a complete one.
type messageWriter struct {
	buffer *bufio.Writer
	// ahead is the number of bytes of the next message that have been written already.
	ahead int
}

func (w *messageWriter) endMessage() error {
	w.ahead = len(continuation)
	return w.flushWith(continuation)
}

// end completes the end-of-stream marker, which is a message of size 0.
func (w *messageWriter) end() error { return w.flushWith("\x00\x00\x00\x00") }

func (w *messageWriter) flushWith(last string) error {
	if _, err := w.buffer.WriteString(last); err != nil {
		return err
	}
	return w.buffer.Flush()
}

func (w *messageWriter) Write(p []byte) (int, error) {
	skipped := min(w.ahead, len(p))
	w.ahead -= skipped
	n, err := w.buffer.Write(p[skipped:])
	return skipped + n, err
}
