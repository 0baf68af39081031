package arrowio

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"
)

// batchMessage is one record batch, as "RecordBatch message" in Arrow's columnar format lays it out.
//
// Arrow's own writer would repeat the offsets that the lists of a collection share, which are half the bytes of a NanoAOD.
// Here the body has such a buffer once, and the header points to it for each list.
type batchMessage struct {
	// nodes has the length and the null count of each array, and buffers the place and the size of each of its buffers.
	nodes, buffers [][2]int64
	body           [][]byte
	bodySize       int64
	// places has the entry in buffers of each part of the body, by its first byte.
	places map[*byte][2]int64
}

const bufferAlignment = 8

func paddingOf(size int) int { return -size & (bufferAlignment - 1) }

// add appends an array that is not a slice of another, and then its children.
func (m *batchMessage) add(data arrow.ArrayData) {
	m.nodes = append(m.nodes, [2]int64{int64(data.Len()), int64(data.NullN())})
	if data.DataType().ID() == arrow.NULL {
		return // it has no buffers
	}
	for _, buffer := range data.Buffers() {
		m.buffers = append(m.buffers, m.place(buffer))
	}
	for _, child := range data.Children() {
		m.add(child)
	}
}

func (m *batchMessage) place(buffer *memory.Buffer) [2]int64 {
	if buffer == nil || buffer.Len() == 0 {
		return [2]int64{m.bodySize, 0}
	}
	content := buffer.Bytes()
	if known, ok := m.places[&content[0]]; ok && known[1] == int64(len(content)) {
		return known
	}
	place := [2]int64{m.bodySize, int64(len(content))}
	m.places[&content[0]] = place
	m.body = append(m.body, content)
	m.bodySize += int64(len(content) + paddingOf(len(content)))
	return place
}

func (m *batchMessage) header(rows int) []byte {
	const pairSize, batchFields, messageFields = 16, 3, 4
	b := flatbuffers.NewBuilder(pairSize*(len(m.nodes)+len(m.buffers)) + 128)
	vector := func(pairs [][2]int64) flatbuffers.UOffsetT {
		b.StartVector(pairSize, len(pairs), flatbuffers.SizeInt64)
		for _, pair := range slices.Backward(pairs) {
			b.PrependInt64(pair[1])
			b.PrependInt64(pair[0])
		}
		return b.EndVector(len(pairs))
	}
	nodes := vector(m.nodes)
	buffers := vector(m.buffers)

	b.StartObject(batchFields)
	b.PrependInt64Slot(batchRows, int64(rows), 0)
	b.PrependUOffsetTSlot(batchNodes, nodes, 0)
	b.PrependUOffsetTSlot(batchBuffers, buffers, 0)
	batch := b.EndObject()

	b.StartObject(messageFields)
	b.PrependInt64Slot(messageBodySize, m.bodySize, 0)
	b.PrependUOffsetTSlot(messageHeader, batch, 0)
	b.PrependInt16Slot(messageVersion, int16(ipc.MetadataV5), 0)
	b.PrependByteSlot(messageKind, byte(ipc.MessageRecordBatch), 0)
	b.Finish(b.EndObject())
	return b.FinishedBytes()
}

func (m *batchMessage) write(w io.Writer, rows int) error {
	header := m.header(rows)
	prefix := binary.LittleEndian.AppendUint32([]byte(continuation), uint32(len(header)+paddingOf(len(header))))
	zeros := make([]byte, bufferAlignment)
	for _, part := range append([][]byte{prefix, header}, m.body...) {
		if _, err := w.Write(part); err != nil {
			return err
		}
		if _, err := w.Write(zeros[:paddingOf(len(part))]); err != nil {
			return err
		}
	}
	return nil
}
