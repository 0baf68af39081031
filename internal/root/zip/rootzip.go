// Package zip decompresses ROOT's compressed records: keys, baskets and RNTuple pages.
//
// A record is a sequence of blocks. Each starts with 9 bytes: two letters that name the algorithm,
// a version, and the compressed and the uncompressed size in 3 little-endian bytes each.
// A record that ROOT stored uncompressed has no such header; callers tell by its length.
//
// [Decompress] is safe for concurrent use.
package zip

import (
	"fmt"
	"math"

	"example.org/root2h5/internal/codec/pace"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/root/rootfile"
)

const headerSize = 9

// MaxSize is the most that one record may hold, uncompressed. Those that ROOT writes stay under 2 GiB.
const MaxSize int64 = min(4<<30, math.MaxInt)

// Decompress returns the size bytes that the blocks of src hold, in a buffer from the pool, and checks their checksums.
// It allocates only once the headers of the blocks agree with that size, and claim no more than their bytes can hold.
func Decompress(src []byte, size int64) ([]byte, error) {
	if size > MaxSize {
		return nil, rootfile.Limitf("it holds %d bytes uncompressed, and the limit is %d", size, MaxSize)
	}
	var declared int64
	err := eachBlock(src, func(b block) error {
		declared += int64(b.size)
		return b.checkRatio()
	})
	if err != nil {
		return nil, err
	}
	if declared != size {
		return nil, fmt.Errorf("its compressed blocks hold %d bytes, and should hold %d", declared, size)
	}
	defer pace.Start(pace.Decompress, int(size))()
	data := pool.Bytes.Get(int(size))
	rest := data
	err = eachBlock(src, func(b block) error {
		dst := rest[:b.size:b.size]
		rest = rest[b.size:]
		return b.decode(dst, b.payload)
	})
	if err != nil {
		pool.Bytes.Put(data)
		return nil, err
	}
	return data, nil
}

func eachBlock(src []byte, visit func(block) error) (err error) {
	for err == nil && len(src) > 0 {
		var b block
		b, src, err = nextBlock(src)
		if err == nil {
			err = visit(b)
		}
	}
	return err
}

type block struct {
	algorithm
	payload []byte
	size    int
}

func (b block) checkRatio() error {
	if b.size/b.bestRatio > len(b.payload) {
		return fmt.Errorf("a compressed block of %d bytes cannot hold %d", len(b.payload), b.size)
	}
	return nil
}

func nextBlock(src []byte) (b block, rest []byte, err error) {
	if len(src) < headerSize {
		return block{}, nil, fmt.Errorf("compressed block header is cut off after %d bytes", len(src))
	}
	header := src[:headerSize]
	rest = src[headerSize:]
	algorithm, err := algorithmFor(header[:2])
	if err != nil {
		return block{}, nil, err
	}
	stored := uint24(header[3:])
	if stored > len(rest) {
		return block{}, nil, fmt.Errorf("compressed block of %d bytes is cut off after %d", stored, len(rest))
	}
	return block{algorithm, rest[:stored], uint24(header[6:])}, rest[stored:], nil
}

func uint24(b []byte) int { return int(b[0]) | int(b[1])<<8 | int(b[2])<<16 }
