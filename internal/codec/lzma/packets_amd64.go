//go:build !purego

package lzma

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

// The assembly tests its limits once for each packet, and copies matches 16 bytes at a time.
const (
	// A packet has at most 48 bits, and a bit shifts in at most one byte.
	inputMargin  = 48
	outputMargin = maxMatch + 32

	// Assembly cannot be preempted, so it returns after this much input: well under a millisecond.
	inputPerCall = 8 << 10
)

var useAssembly = cpu.X86.HasSSSE3

// decodeUntil is decodePortable, with the assembly doing all but the edges of the buffers.
func (d *decoder) decodeUntil(end int) bool {
	if !useAssembly {
		return d.decodePortable(end)
	}
	// The first packet is the only one that has no previous byte. It must be a literal.
	if d.pos == 0 && !d.decodePortable(1) {
		return false
	}
	posLimit := min(end, len(d.out)-outputMargin)
	readLimit := len(d.in) - inputMargin
	for d.pos < posLimit && d.read < readLimit {
		if !decodePackets(d, &lookup, posLimit, min(readLimit, d.read+inputPerCall)) {
			return false
		}
	}
	return d.decodePortable(end)
}

// decodePackets decodes packets while d.pos < posLimit and d.read < readLimit.
// It returns false for a distance that reaches before d.out. It needs d.pos > 0.
//
//go:noescape
func decodePackets(d *decoder, t *tables, posLimit, readLimit int) bool

type tables struct {
	// period[n] is the byte shuffle that repeats the first n+1 bytes of 16,
	// and stride[n] the length of the whole repetitions in it.
	period [16][16]byte
	stride [16]byte
	// reversed[n] is the path from the root of a tree to node n, with the first step in the lowest bit.
	reversed [64]byte
}

var lookup = func() (t tables) {
	for n := range t.period {
		for i := range t.period[n] {
			t.period[n][i] = byte(i % (n + 1))
		}
		t.stride[n] = byte(16 - 16%(n+1))
	}
	for node := uint32(1); node < uint32(len(t.reversed)); node++ {
		depth := uint32(bits.Len32(node) - 1)
		t.reversed[node] = byte(reverse(node-1<<depth, depth))
	}
	return t
}()
