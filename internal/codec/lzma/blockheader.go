package lzma

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// blockHeader is section 3.1 of the .xz format.
type blockHeader struct {
	size                     int
	compressed, uncompressed optionalSize
}

type optionalSize struct {
	present bool
	value   uint64
}

func (s optionalSize) allows(n int) bool { return !s.present || s.value == uint64(n) }

// readBlockHeader parses the header that src starts with. The first byte exists and is not 0.
func readBlockHeader(src []byte) (blockHeader, error) {
	const (
		extraFilters    = 0x03
		reserved        = 0x3c
		hasCompressed   = 0x40
		hasUncompressed = 0x80
	)
	h := blockHeader{size: (int(src[0]) + 1) * 4}
	if len(src) < h.size {
		return h, errTruncated
	}
	body, ok := cutCRC32(src[:h.size])
	if !ok {
		return h, errBlockHeader
	}
	flags := body[1]
	f := fields{rest: body[2:]}
	if flags&reserved != 0 {
		return h, fmt.Errorf("block flags %#x: %w", flags, errors.ErrUnsupported)
	}
	if flags&hasCompressed != 0 {
		h.compressed = optionalSize{true, f.varint()}
	}
	if flags&hasUncompressed != 0 {
		h.uncompressed = optionalSize{true, f.varint()}
	}
	// LZMA2 can only be last, so a chain of filters starts with another one.
	if filter := f.varint(); !f.invalid && filter != filterLZMA2 {
		return h, fmt.Errorf("filter %#x: %w", filter, errors.ErrUnsupported)
	}
	if f.invalid || flags&extraFilters != 0 || !validLZMA2Properties(f.rest) {
		return h, errBlockHeader
	}
	return h, nil
}

// validLZMA2Properties checks the end of a block header: a length of 1, a dictionary size, and zeros.
func validLZMA2Properties(b []byte) bool {
	const largestDictionary = 40
	if len(b) < 2 || b[0] != 1 || b[1] > largestDictionary {
		return false
	}
	for _, pad := range b[2:] {
		if pad != 0 {
			return false
		}
	}
	return true
}

// fields is a cursor that remembers whether any read failed.
type fields struct {
	rest    []byte
	invalid bool
}

// varint reads a multibyte integer (1.2), which has at most 9 bytes and no needless last one.
func (f *fields) varint() uint64 {
	value, n := binary.Uvarint(f.rest)
	if n <= 0 || n > 9 || n > 1 && f.rest[n-1] == 0 {
		f.invalid = true
		return 0
	}
	f.rest = f.rest[n:]
	return value
}
