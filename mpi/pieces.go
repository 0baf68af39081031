//go:build mpi

package mpi

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// maxPiece keeps MPI's 32-bit counts, and the copies that it works on, small.
const maxPiece = 2 << 20

// maxMessage is more than any memory holds, and less than what makes an allocation panic.
const maxMessage int64 = 1 << 44

// splitMessage divides a message into at least one piece, each with a prefix: the header, a NUL, and the offset of the piece.
func splitMessage(h header, data []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(prefix, piece []byte) bool) {
		for at := 0; at == 0 || at < len(data); at += maxPiece {
			prefix := binary.AppendUvarint([]byte(h.String()+"\x00"), uint64(at))
			if !yield(prefix, data[at:min(at+maxPiece, len(data))]) {
				return
			}
		}
	}
}

// An assembler joins pieces, which may come in any order.
type assembler map[header]*partial

type partial struct {
	data    []byte
	missing int
}

// add copies a piece that follows its prefix, and returns the message if it is now whole.
func (a assembler) add(packed []byte) (*message, error) {
	h, at, piece, err := parsePiece(packed)
	if err != nil {
		return nil, err
	}
	p := a[h]
	if p == nil {
		p = &partial{make([]byte, h.length), h.length}
		a[h] = p
	}
	p.missing -= copy(p.data[at:], piece)
	if p.missing > 0 {
		return nil, nil
	}
	delete(a, h)
	return new(inMemory(h, p.data)), nil
}

func parsePiece(packed []byte) (h header, at int, piece []byte, err error) {
	text, rest, _ := bytes.Cut(packed, []byte{0})
	h, ok := parseHeader(string(text))
	offset, n := binary.Uvarint(rest)
	if !ok || n <= 0 || int64(h.length) > maxMessage || offset > uint64(h.length) || len(rest)-n > h.length-int(offset) {
		return header{}, 0, nil, errMalformed
	}
	return h, int(offset), rest[n:], nil
}
