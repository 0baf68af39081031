package inflate

import (
	"errors"
	"fmt"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// zstdDecoders holds decoders that only ever see DecodeAll, so they own no window and no goroutine,
// and need no Close.
var zstdDecoders sync.Pool

// Zstd decompresses Zstandard frames, which must fill dst exactly.
func Zstd(dst, src []byte) error {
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
