// Package lzma decompresses whole .xz streams into buffers of known size.
//
// The output buffer is the dictionary, so a decoder holds 30 KiB of probabilities and nothing else,
// whatever dictionary size the stream asks for. Section numbers refer to "The .xz File Format".
package lzma

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/crc64"
	"sync"
)

var (
	errTruncated    = errors.New("truncated stream")
	errStreamHeader = errors.New("invalid stream header")
	errBlockHeader  = errors.New("invalid block header")
	errIndex        = errors.New("invalid index or stream footer")
	errTrailing     = errors.New("bytes after the end of the stream")
	errChecksum     = errors.New("invalid checksum")
	errCorrupt      = errors.New("corrupt data")
	errChunkStart   = errors.New("invalid start of a chunk")
	errTooShort     = errors.New("output is shorter than declared")
	errTooLong      = errors.New("output is longer than declared")
)

const (
	headerMagic = "\xfd7zXZ\x00"
	footerMagic = "YZ"

	checkNone  = 0
	checkCRC32 = 1
	checkCRC64 = 4

	filterLZMA2 = 0x21
)

// DecodeXZ decompresses src, a single .xz stream that must fill dst exactly, and verifies its checksums.
// Filters other than LZMA2 and checks other than CRC32 and CRC64 are [errors.ErrUnsupported].
// The slices must not overlap. After an error, the content of dst is arbitrary.
// It is safe for concurrent use.
func DecodeXZ(dst, src []byte) error {
	s := streams.Get().(*stream)
	err := s.decode(dst, src)
	s.lzma.out = nil
	s.lzma.in = nil
	streams.Put(s)
	if err != nil {
		return fmt.Errorf("xz: %w", err)
	}
	return nil
}

var streams = sync.Pool{New: func() any { return new(stream) }}

type stream struct {
	lzma  decoder
	check byte

	// The blocks seen so far, as the index must list them.
	blocks  uint64
	records []byte

	// expected is scratch space for bytes that follow from earlier ones, and so are compared, not parsed.
	expected []byte
}

func (s *stream) decode(dst, src []byte) error {
	src, err := s.readHeader(src)
	if err != nil {
		return err
	}
	s.blocks = 0
	s.records = s.records[:0]
	for len(src) > 0 && src[0] != 0 {
		dst, src, err = s.readBlock(dst, src)
		if err != nil {
			return err
		}
	}
	src, err = skip(src, s.indexAndFooter(), errIndex)
	if err != nil {
		return err
	}
	if len(src) > 0 {
		return errTrailing
	}
	if len(dst) > 0 {
		return errTooShort
	}
	return nil
}

// readHeader reads the stream header (2.1.1).
func (s *stream) readHeader(src []byte) (rest []byte, err error) {
	const size = 12
	if len(src) < size {
		return nil, errTruncated
	}
	flags, ok := cutCRC32(src[len(headerMagic):size])
	if !ok || string(src[:len(headerMagic)]) != headerMagic {
		return nil, errStreamHeader
	}
	s.check = flags[1]
	if flags[0] != 0 || s.check != checkNone && s.check != checkCRC32 && s.check != checkCRC64 {
		return nil, fmt.Errorf("stream flags %#x: %w", flags, errors.ErrUnsupported)
	}
	return src[size:], nil
}

// readBlock decodes one block (3) and returns what is left of both buffers.
func (s *stream) readBlock(dst, src []byte) (dstRest, srcRest []byte, err error) {
	header, err := readBlockHeader(src)
	if err != nil {
		return nil, nil, err
	}
	src = src[header.size:]
	written, read, err := s.lzma.decodeChunks(dst, src)
	if err != nil {
		return nil, nil, err
	}
	if !header.compressed.allows(read) || !header.uncompressed.allows(written) {
		return nil, nil, errBlockHeader
	}
	var zeros [3]byte
	src, err = skip(src[read:], zeros[:padding(read)], errCorrupt)
	if err != nil {
		return nil, nil, err
	}
	check := s.checkOf(dst[:written])
	src, err = skip(src, check, errChecksum)
	if err != nil {
		return nil, nil, err
	}
	s.blocks++
	s.records = binary.AppendUvarint(s.records, uint64(header.size+read+len(check)))
	s.records = binary.AppendUvarint(s.records, uint64(written))
	return dst[written:], src, nil
}

// checkOf returns the check field (3.4) of a block that holds data.
func (s *stream) checkOf(data []byte) []byte {
	s.expected = s.expected[:0]
	switch s.check {
	case checkCRC32:
		s.expected = appendCRC32(s.expected, data)
	case checkCRC64:
		s.expected = binary.LittleEndian.AppendUint64(s.expected, crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)))
	}
	return s.expected
}

// indexAndFooter returns the only valid index (4) and stream footer (2.1.2) for the blocks seen.
func (s *stream) indexAndFooter() []byte {
	b := binary.AppendUvarint(append(s.expected[:0], 0), s.blocks)
	b = append(b, s.records...)
	for range padding(len(b)) {
		b = append(b, 0)
	}
	b = appendCRC32(b, b)

	footer := len(b)
	b = append(b, 0, 0, 0, 0)
	b = binary.LittleEndian.AppendUint32(b, uint32(footer/4-1))
	b = append(b, 0, s.check)
	binary.LittleEndian.PutUint32(b[footer:], crc32.ChecksumIEEE(b[footer+4:]))
	b = append(b, footerMagic...)
	s.expected = b
	return b
}

// skip returns what follows want at the start of src.
func skip(src, want []byte, mismatch error) ([]byte, error) {
	if len(src) < len(want) {
		return nil, errTruncated
	}
	if !bytes.HasPrefix(src, want) {
		return nil, mismatch
	}
	return src[len(want):], nil
}

// padding returns the number of bytes from size to the next multiple of 4.
func padding(size int) int { return -size & 3 }

func appendCRC32(b, data []byte) []byte {
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(data))
}

// cutCRC32 returns b without its last 4 bytes, and whether those are the checksum of the others.
func cutCRC32(b []byte) (body []byte, ok bool) {
	body = b[:len(b)-4]
	return body, crc32.ChecksumIEEE(body) == binary.LittleEndian.Uint32(b[len(body):])
}
