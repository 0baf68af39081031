package hdf5io

import (
	"encoding/binary"
	"errors"

	"github.com/pierrec/lz4/v4"

	"example.org/root2h5/internal/pool"
)

// A chunk of filter 32004 has its own size in 8 bytes and that of a block in 4, both before compression. Then comes
// each block, after its stored size in 4 bytes. All are big-endian. A block whose two sizes are equal is not compressed.
const (
	lz4HeaderSize = 12
	lz4PrefixSize = 4
	lz4BlockSize  = 1 << 30 // the plugin's default
)

// compressLZ4 returns data as a chunk of the LZ4 filter, in pooled storage.
func compressLZ4(data []byte) []byte {
	out := pool.Bytes.Get(lz4HeaderSize)
	binary.BigEndian.PutUint64(out, uint64(len(data)))
	binary.BigEndian.PutUint32(out[8:], uint32(min(len(data), lz4BlockSize)))
	for len(data) > 0 {
		block := data[:min(len(data), lz4BlockSize)]
		start := len(out) + lz4PrefixSize
		out = pool.Bytes.Extend(out, lz4PrefixSize+len(block))
		// A block that does not fit in less than its own size is stored as it is.
		end := len(out) - 1
		n, err := lz4.CompressBlock(block, out[start:end:end], nil)
		if n == 0 || err != nil {
			n = copy(out[start:], block)
		}
		binary.BigEndian.PutUint32(out[start-lz4PrefixSize:], uint32(n))
		out = out[:start+n]
		data = data[len(block):]
	}
	return out
}

var errLZ4Sizes = errors.New("lz4: the sizes do not fit the chunk")

// decompressLZ4 fills dst.
func decompressLZ4(dst, src []byte) error {
	if len(src) < lz4HeaderSize || binary.BigEndian.Uint64(src) != uint64(len(dst)) {
		return errLZ4Sizes
	}
	blockSize := int64(binary.BigEndian.Uint32(src[8:]))
	src = src[lz4HeaderSize:]
	for len(dst) > 0 {
		if blockSize == 0 || len(src) < lz4PrefixSize || int64(binary.BigEndian.Uint32(src)) > int64(len(src)-lz4PrefixSize) {
			return errLZ4Sizes
		}
		stored := src[lz4PrefixSize:][:binary.BigEndian.Uint32(src)]
		block := dst[:min(int64(len(dst)), blockSize)]
		if err := decompressLZ4Block(block, stored); err != nil {
			return err
		}
		dst = dst[len(block):]
		src = src[lz4PrefixSize+len(stored):]
	}
	return nil
}

func decompressLZ4Block(block, stored []byte) error {
	if len(stored) == len(block) {
		copy(block, stored)
		return nil
	}
	n, err := lz4.UncompressBlock(stored, block)
	if err == nil && n != len(block) {
		return errLZ4Sizes
	}
	return err
}
