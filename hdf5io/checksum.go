package hdf5io

import (
	"encoding/binary"
	"math/bits"
)

const checksumSize = 4

// appendChecksum ends the metadata structure that starts at b[start].
func appendChecksum(b []byte, start int) []byte {
	return le.AppendUint32(b, lookup3(b[start:]))
}

// stripChecksum verifies and removes the checksum that ends b.
func stripChecksum(b []byte, sum func([]byte) uint32) ([]byte, error) {
	n := len(b) - checksumSize
	if n < 0 || sum(b[:n]) != le.Uint32(b[n:]) {
		return nil, errChecksum
	}
	return b[:n], nil
}

// lookup3 is Bob Jenkins's hash function, which guards metadata. The data is never empty.
func lookup3(data []byte) uint32 {
	a := 0xdeadbeef + uint32(len(data))
	b := a
	c := a
	for ; len(data) > 12; data = data[12:] {
		a += le.Uint32(data)
		b += le.Uint32(data[4:])
		c += le.Uint32(data[8:])
		for _, turn := range [...]int{4, 6, 8, 16, 19, 4} {
			// Each round mixes one word, and then the three words change roles.
			mixed := (a - c) ^ bits.RotateLeft32(c, turn)
			a = b
			b += c
			c = mixed
		}
	}
	var last [12]byte
	copy(last[:], data)
	a += le.Uint32(last[:])
	b += le.Uint32(last[4:])
	c += le.Uint32(last[8:])
	for _, turn := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		mixed := (c ^ b) - bits.RotateLeft32(b, turn)
		c = a
		a = b
		b = mixed
	}
	return b
}

// fletcher32 is the checksum of the Fletcher32 filter: two running sums of big-endian
// 16-bit words, in ones' complement arithmetic.
func fletcher32(data []byte) uint32 {
	const block = 1 << 20 // so few bytes cannot overflow the sums
	var low, high uint64
	for len(data) > 0 {
		words := data[:min(len(data), block)]
		data = data[len(words):]
		for ; len(words) >= 2; words = words[2:] {
			low += uint64(binary.BigEndian.Uint16(words))
			high += low
		}
		if len(words) == 1 {
			low += uint64(words[0]) << 8
			high += low
		}
		low = foldTo16(low)
		high = foldTo16(high)
	}
	return uint32(high<<16 | low)
}

func foldTo16(sum uint64) uint64 {
	for sum > 0xffff {
		sum = sum&0xffff + sum>>16
	}
	return sum
}
