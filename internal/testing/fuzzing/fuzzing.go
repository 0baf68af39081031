// Package fuzzing holds what fuzz targets share.
package fuzzing

import (
	"encoding/binary"
	"runtime/metrics"
	"testing"
)

// LimitAllocation fails the test if, from now until it ends, the process allocates more than limit bytes in all.
func LimitAllocation(t testing.TB, limit uint64) {
	start := allocated()
	t.Cleanup(func() {
		if used := allocated() - start; used > limit {
			t.Errorf("%d bytes were allocated, and the limit is %d", used, limit)
		}
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Edit changes data in place. Unlike the fuzzer's own mutations, edits move nothing, so the positions and sizes in a
// format stay right and its parser goes on. Each is four bytes: a position, a way to change it, and an operand.
func Edit(data, edits []byte) {
	const mostEdits, editSize = 16, 4
	edits = edits[:min(len(edits), mostEdits*editSize)]
	for ; len(edits) >= editSize && len(data) > 0; edits = edits[editSize:] {
		way := edits[2]
		operand := edits[3]
		at := (int(binary.LittleEndian.Uint16(edits)) | int(way>>2)<<16) % len(data)
		switch way & 3 {
		case 0:
			data[at] = operand
		case 1:
			data[at] ^= 1 << (operand & 7)
		case 2: // an extreme integer, in either byte order
			copy(data[at:], extremes[int(operand)%len(extremes)])
		case 3: // a neighbour's value
			copy(data[at:min(at+4, len(data))], data[max(0, at-int(operand)):])
		}
	}
}

var extremes = []string{
	"\x00\x00\x00\x00", "\xff\xff\xff\xff", "\x7f\xff\xff\xff", "\xff\xff\xff\x7f", "\x80\x00\x00\x00", "\x00\x00\x00\x80",
	"\x00\x10\x00\x00", "\x7f\xff\xff\xff\xff\xff\xff\xff", "\xff\xff\xff\xff\xff\xff\xff\x7f",
}
