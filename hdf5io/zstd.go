package hdf5io

import (
	"sync"

	"github.com/klauspost/compress/zstd"

	"example.org/root2h5/internal/pool"
)

// A chunk of filter 32015 is one Zstandard frame, and the filter's parameter is the level.

// zstdEncoders has a pool for each of the encoder's four speeds.
var zstdEncoders = [...]sync.Pool{
	zstd.SpeedFastest:           {New: func() any { return newZstdEncoder(zstd.SpeedFastest) }},
	zstd.SpeedDefault:           {New: func() any { return newZstdEncoder(zstd.SpeedDefault) }},
	zstd.SpeedBetterCompression: {New: func() any { return newZstdEncoder(zstd.SpeedBetterCompression) }},
	// The tables of the slowest take 34 MiB, so all goroutines take turns at one.
	zstd.SpeedBestCompression: {New: sync.OnceValue(func() any { return newZstdEncoder(zstd.SpeedBestCompression) })},
}

func newZstdEncoder(speed zstd.EncoderLevel) *zstd.Encoder {
	// The plugin misreads a frame that does not give its size, which a single segment always does.
	// The options are valid, so there is no error.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithSingleSegment(true), zstd.WithEncoderCRC(false),
		zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
	return encoder
}

// compressZstd returns data as a frame, in pooled storage.
func compressZstd(data []byte, level int) []byte {
	encoders := &zstdEncoders[zstd.EncoderLevelFromZstd(level)]
	encoder := encoders.Get().(*zstd.Encoder)
	defer encoders.Put(encoder)
	return encoder.EncodeAll(data, pool.Bytes.Get(encoder.MaxEncodedSize(len(data)))[:0])
}
