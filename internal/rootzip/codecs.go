package rootzip

import (
	"encoding/binary"
	"errors"

	"github.com/cespare/xxhash/v2"
	"github.com/pierrec/lz4/v4"
)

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
