package hdf5io

import (
	"bytes"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"example.org/root2h5/internal/pool"
)

// A chunk of filter 32015 is one Zstandard frame, and the filter's parameter is the level.
// The plugin misreads a frame that does not give its size.

type zstdEncoder struct {
	mu    sync.Mutex // guards coder, in the one encoder that goroutines share
	coder *zstd.Encoder
}

// zstdEncoders has a pool for each of the four speeds that are used. The library's fifth speed is up to 40 times slower.
var zstdEncoders = [...]sync.Pool{
	zstd.SpeedFastest:           {New: func() any { return newZstdEncoder(zstd.SpeedFastest) }},
	zstd.SpeedDefault:           {New: func() any { return newZstdEncoder(zstd.SpeedDefault) }},
	zstd.SpeedBetterCompression: {New: func() any { return newZstdEncoder(zstd.SpeedBetterCompression) }},
	// The tables of the slowest take 34 MiB, so all goroutines take turns at one.
	zstd.SpeedBestCompression: {New: sync.OnceValue(func() any { return newZstdEncoder(zstd.SpeedBestCompression) })},
}

func newZstdEncoder(speed zstd.EncoderLevel) *zstdEncoder {
	// The options are valid, so there is no error. Only a single segment can give a size under 256.
	coder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(speed), zstd.WithSingleSegment(true), zstd.WithEncoderCRC(false),
		zstd.WithAllLitEntropyCompression(true),
		zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithLowerEncoderMem(true))
	return &zstdEncoder{coder: coder}
}

// compressZstd returns data as a frame, in pooled storage.
// If the data is shuffled, planes is the number of its byte planes, and else 0.
func compressZstd(data []byte, level, planes int) []byte {
	const smallestPlane = 512
	encoders := &zstdEncoders[min(zstd.EncoderLevelFromZstd(level), zstd.SpeedBestCompression)]
	e := encoders.Get().(*zstdEncoder)
	defer encoders.Put(e)
	e.mu.Lock()
	defer e.mu.Unlock()
	room := pool.Bytes.Get(e.coder.MaxEncodedSize(len(data)))[:0]
	if planes < 2 || len(data)/planes < smallestPlane {
		return e.coder.EncodeAll(data, room)
	}
	// Planes have little in common, so each gets blocks, and with them entropy tables, of its own.
	// A buffer takes every write and the size is right, so nothing can fail.
	out := bytes.NewBuffer(room)
	e.coder.ResetContentSize(out, int64(len(data)))
	for plane := range slices.Chunk(data, len(data)/planes) {
		_, _ = e.coder.Write(plane)
		_ = e.coder.Flush()
	}
	_ = e.coder.Close()
	return out.Bytes()
}
