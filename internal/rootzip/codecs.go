package rootzip

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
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

// zstdDecoders holds decoders that only ever see DecodeAll, so they own no window and no goroutine,
// and need no Close.
var zstdDecoders sync.Pool

func decodeZstd(dst, src []byte) error {
	d, ok := zstdDecoders.Get().(*zstd.Decoder)
	if !ok {
		var err error
		d, err = zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return fmt.Errorf("zstd: %w", err)
		}
	}
	defer zstdDecoders.Put(d)

	out, err := d.DecodeAll(src, dst[:0:len(dst)])
	switch {
	case errors.Is(err, zstd.ErrCRCMismatch):
		return errors.New("zstd: invalid checksum")
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), len(out) > len(dst):
		return errors.New("zstd: output is longer than declared")
	case err != nil:
		return fmt.Errorf("zstd: %w", err)
	case len(out) < len(dst):
		return errors.New("zstd: output is shorter than declared")
	}
	// The decoder may have outgrown dst on the way and moved to storage of its own.
	if len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return nil
}
