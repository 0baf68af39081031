package mpi

import (
	"encoding/binary"
	"errors"
)

var errMalformed = errors.New("malformed message")

// packParts joins parts, each after its length.
func packParts(parts [][]byte) []byte {
	size := 0
	for _, part := range parts {
		size += binary.MaxVarintLen64 + len(part)
	}
	packed := make([]byte, 0, size)
	for _, part := range parts {
		packed = append(binary.AppendUvarint(packed, uint64(len(part))), part...)
	}
	return packed
}

// unpackParts returns n slices of packed.
func unpackParts(packed []byte, n int) ([][]byte, error) {
	parts := make([][]byte, n)
	for i := range parts {
		length, start := binary.Uvarint(packed)
		if start <= 0 || length > uint64(len(packed)-start) {
			return nil, errMalformed
		}
		end := start + int(length)
		parts[i] = packed[start:end:end]
		packed = packed[end:]
	}
	if len(packed) > 0 {
		return nil, errMalformed
	}
	return parts, nil
}

func appendCounts(packed []byte, counts []int64) []byte {
	for _, count := range counts {
		packed = binary.AppendVarint(packed, count)
	}
	return packed
}

func unpackCounts(packed []byte) (counts []int64, err error) {
	for len(packed) > 0 {
		count, n := binary.Varint(packed)
		if n <= 0 {
			return nil, errMalformed
		}
		counts = append(counts, count)
		packed = packed[n:]
	}
	return counts, nil
}
