package lzma

import "encoding/binary"

// The control byte that starts an LZMA2 chunk. From controlLZMA on, the low 5 bits belong to the
// uncompressed size, and each kind resets all that the one before it does.
const (
	controlEnd           = 0x00
	controlStoredFirst   = 0x01 // also empties the dictionary
	controlStored        = 0x02
	controlLZMA          = 0x80
	controlNewState      = 0xa0
	controlNewProperties = 0xc0
	controlNewDictionary = 0xe0
)

// decodeChunks decodes an LZMA2 stream, and returns how many bytes it wrote to dst and read from src.
func (d *decoder) decodeChunks(dst, src []byte) (written, read int, err error) {
	d.out = dst
	d.pos = 0
	hasDictionary := false
	for read < len(src) {
		control := src[read]
		switch {
		case control == controlEnd:
			return len(dst) - len(d.out) + d.pos, read + 1, nil
		case control == controlStoredFirst || control >= controlNewDictionary:
			d.out = d.out[d.pos:]
			d.pos = 0
			hasDictionary = true
			d.hasProperties = false
		case !hasDictionary, control > controlStored && control < controlLZMA:
			return 0, 0, errCorrupt
		}
		var n int
		if control < controlLZMA {
			n, err = d.storedChunk(src[read:])
		} else {
			n, err = d.lzmaChunk(src[read:])
		}
		if err != nil {
			return 0, 0, err
		}
		read += n
	}
	return 0, 0, errTruncated
}

// storedChunk copies the chunk that src starts with and returns its size there.
func (d *decoder) storedChunk(src []byte) (int, error) {
	const headerSize = 3
	if len(src) < headerSize {
		return 0, errTruncated
	}
	size := chunkSize(src[1:])
	if size > len(src)-headerSize {
		return 0, errTruncated
	}
	if size > len(d.out)-d.pos {
		return 0, errTooLong
	}
	d.pos += copy(d.out[d.pos:], src[headerSize:][:size])
	return headerSize + size, nil
}

// lzmaChunk decodes the chunk that src starts with and returns its size there.
func (d *decoder) lzmaChunk(src []byte) (int, error) {
	control := src[0]
	headerSize := 5
	if control >= controlNewProperties {
		headerSize++
	}
	if len(src) < headerSize {
		return 0, errTruncated
	}
	size := int(control&0x1f)<<16 + chunkSize(src[1:])
	stored := chunkSize(src[3:])
	if stored > len(src)-headerSize {
		return 0, errTruncated
	}
	if size > len(d.out)-d.pos {
		return 0, errTooLong
	}
	if control >= controlNewProperties {
		d.hasProperties = d.setProperties(src[5])
	}
	if !d.hasProperties {
		return 0, errCorrupt
	}
	if control >= controlNewState {
		d.resetState()
	}
	// The range decoder may run past the chunk, which spares it a test; finished then fails.
	if !d.start(src[headerSize:]) {
		return 0, errChunkStart
	}
	if !d.decodeUntil(d.pos+size) || !d.finished(stored) {
		return 0, errCorrupt
	}
	return headerSize + stored, nil
}

func chunkSize(b []byte) int { return int(binary.BigEndian.Uint16(b)) + 1 }
