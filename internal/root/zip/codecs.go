package zip

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"
	"github.com/pierrec/lz4/v4"

	"example.org/root2h5/internal/codec/inflate"
	"example.org/root2h5/internal/codec/lzma"
)

type algorithm struct {
	decode func(dst, src []byte) error
	// bestRatio is at least the most that its format lets one byte expand to.
	bestRatio int
}

func algorithmFor(tag []byte) (algorithm, error) {
	const deflateRatio = 1032
	switch string(tag) {
	case "ZL":
		return algorithm{inflate.Zlib, deflateRatio}, nil
	case "CS":
		return algorithm{inflate.Raw, deflateRatio}, nil
	case "XZ":
		return algorithm{lzma.DecodeXZ, 1 << 13}, nil
	case "L4":
		return algorithm{decodeLZ4, 1 << 8}, nil
	case "ZS":
		return algorithm{inflate.Zstd, 1 << 15}, nil
	}
	// Two capitals or digits look like an algorithm from a later ROOT; anything else is damage.
	if isTagLetter(tag[0]) && isTagLetter(tag[1]) {
		return algorithm{}, fmt.Errorf("compression algorithm %q: %w", string(tag), errors.ErrUnsupported)
	}
	return algorithm{}, fmt.Errorf("invalid compressed block header %q", string(tag))
}

func isTagLetter(c byte) bool { return 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' }

// decodeLZ4 decodes a bare LZ4 block that follows the big-endian XXH64 of its compressed bytes.
func decodeLZ4(dst, src []byte) error {
	const checksumSize = 8
	if len(src) < checksumSize {
		return errors.New("lz4: truncated block")
	}
	if binary.BigEndian.Uint64(src) != xxhash.Sum64(src[checksumSize:]) {
		return errors.New("lz4: invalid checksum")
	}
	n, err := lz4.UncompressBlock(src[checksumSize:], dst)
	if err != nil {
		return err // It starts with "lz4: " already.
	}
	if n != len(dst) {
		return errors.New("lz4: output is shorter than declared")
	}
	return nil
}
