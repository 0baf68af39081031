// Package rootzip decompresses ROOT's compressed records: keys, baskets and RNTuple pages.
//
// A record is a sequence of blocks. Each starts with 9 bytes: two letters that name the algorithm,
// a version, and the compressed and the uncompressed size in 3 little-endian bytes each.
// A record that ROOT stored uncompressed has no such header; callers tell by its length.
//
// The functions are safe for concurrent use.
package rootzip

import (
	"errors"
	"fmt"
	"math"

	"example.org/root2h5/internal/inflate"
	"example.org/root2h5/internal/lzma"
)

const headerSize = 9

// Size returns the uncompressed size that the blocks of src declare, without decompressing them.
func Size(src []byte) (int, error) {
	total := 0
	for len(src) > 0 {
		b, rest, err := nextBlock(src)
		if err != nil {
			return 0, err
		}
		if b.size > math.MaxInt-total {
			return 0, errors.New("compressed record is too large")
		}
		total, src = total+b.size, rest
	}
	return total, nil
}

// Decompress decompresses all blocks of src, which must fill dst exactly, and checks their checksums.
// The slices must not overlap. After an error, the content of dst is arbitrary.
func Decompress(dst, src []byte) error {
	size, err := Size(src)
	if err != nil {
		return err
	}
	if size != len(dst) {
		return fmt.Errorf("compressed record holds %d bytes, expected %d", size, len(dst))
	}
	for len(src) > 0 {
		var b block
		if b, src, err = nextBlock(src); err != nil {
			return err
		}
		if err := b.decode(dst[:b.size:b.size], b.payload); err != nil {
			return err
		}
		dst = dst[b.size:]
	}
	return nil
}

type block struct {
	decode  func(dst, src []byte) error
	payload []byte
	size    int
}

func nextBlock(src []byte) (b block, rest []byte, err error) {
	if len(src) < headerSize {
		return block{}, nil, fmt.Errorf("compressed block header is cut off after %d bytes", len(src))
	}
	header, rest := src[:headerSize], src[headerSize:]
	decode, err := decoderFor(header[:2])
	if err != nil {
		return block{}, nil, err
	}
	stored := uint24(header[3:])
	if stored > len(rest) {
		return block{}, nil, fmt.Errorf("compressed block of %d bytes is cut off after %d", stored, len(rest))
	}
	return block{decode, rest[:stored], uint24(header[6:])}, rest[stored:], nil
}

func decoderFor(tag []byte) (func(dst, src []byte) error, error) {
	switch string(tag) {
	case "ZL":
		return inflate.Zlib, nil
	case "XZ":
		return lzma.DecodeXZ, nil
	case "L4":
		return decodeLZ4, nil
	case "ZS":
		return inflate.Zstd, nil
	case "CS":
		return inflate.Raw, nil
	}
	// Two capitals or digits look like an algorithm from a later ROOT; anything else is damage.
	if isTagLetter(tag[0]) && isTagLetter(tag[1]) {
		return nil, fmt.Errorf("compression algorithm %q: %w", string(tag), errors.ErrUnsupported)
	}
	return nil, fmt.Errorf("invalid compressed block header %q", string(tag))
}

func isTagLetter(c byte) bool { return 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' }

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }
