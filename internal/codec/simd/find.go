package simd

import "encoding/binary"

// MostFound is how many numbers [Find] looks at.
const MostFound = 64

// Find returns a bit for each of the first little-endian numbers of 32 bits in data, which is set if the number is the wanted one.
func Find(data []byte, wanted uint32) (found uint64) {
	data = data[:min(len(data), 4*MostFound)]
	done, found := findVectors(data, wanted)
	for i := done; i < len(data)/4; i++ {
		if binary.LittleEndian.Uint32(data[4*i:]) == wanted {
			found |= 1 << i
		}
	}
	return found
}
