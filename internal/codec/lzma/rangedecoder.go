package lzma

import "encoding/binary"

// minWidth is the width of the range below which the decoder shifts in another byte.
const minWidth = 1 << 24

// rangeDecoder turns bytes into bits. Past the end of in it reads zeros, and read keeps counting.
//
// The methods that decode several bits keep width and code in local variables, and select by masks:
// those bits are close to random, so branches on them would be mispredicted.
type rangeDecoder struct {
	in          []byte
	read        int
	width, code uint32
}

// start reads the first bytes of in, and reports whether they are valid.
func (r *rangeDecoder) start(in []byte) bool {
	const size = 5
	if len(in) < size || in[0] != 0 {
		return false
	}
	*r = rangeDecoder{in: in, read: size, width: 1<<32 - 1, code: binary.BigEndian.Uint32(in[1:])}
	return r.code < r.width
}

// finished reports whether the encoder stopped here, after size bytes.
func (r *rangeDecoder) finished(size int) bool { return r.read == size && r.code == 0 }

func (r *rangeDecoder) refill(width, code uint32) (uint32, uint32) {
	if width < minWidth {
		width <<= 8
		code <<= 8
		if uint(r.read) < uint(len(r.in)) {
			code |= uint32(r.in[r.read])
		}
		r.read++
	}
	return width, code
}

// split narrows the range to the part that holds code. zero is all ones if that part means a 0 bit.
func split(width, code, p uint32) (newWidth, newCode, zero uint32) {
	bound := width >> probBits * p
	zero = uint32((int64(code) - int64(bound)) >> 63)
	return width - bound + (2*bound-width)&zero, code - bound&^zero, zero
}

// zeroBias makes a rounded-down step away from it equal a rounded-down step towards certainty.
const zeroBias = 1<<probBits - (1<<adaptBits - 1)

// adapt moves p towards the bit that was seen.
func adapt(p, zero uint32) prob { return prob(p - uint32(int32(p-zero&zeroBias)>>adaptBits)) }

// flag decodes one bit that the caller branches on.
func (r *rangeDecoder) flag(p *prob) bool {
	bound := r.width >> probBits * uint32(*p)
	if r.code < bound {
		*p += (1<<probBits - *p) >> adaptBits
		r.width, r.code = r.refill(bound, r.code)
		return false
	}
	*p -= *p >> adaptBits
	r.width, r.code = r.refill(r.width-bound, r.code-bound)
	return true
}

// tree decodes a number below len(probs), a power of two, highest bit first.
func (r *rangeDecoder) tree(probs []prob) uint32 { return r.treeFrom(probs, 1) }

// treeFrom is tree, where the bits that lead to node are known.
func (r *rangeDecoder) treeFrom(probs []prob, node uint) uint32 {
	width := r.width
	code := r.code
	p := uint32(probs[node])
	var zero uint32
	for 2*node+1 < uint(len(probs)) {
		// Loading both children early takes the load off the chain from one bit to the next.
		left := uint32(probs[2*node])
		right := uint32(probs[2*node+1])
		width, code, zero = split(width, code, p)
		probs[node] = adapt(p, zero)
		node = 2*node + uint(zero+1)
		p = right ^ (left^right)&zero
		width, code = r.refill(width, code)
	}
	width, code, zero = split(width, code, p)
	probs[node] = adapt(p, zero)
	r.width, r.code = r.refill(width, code)
	return uint32(2*node) + zero + 1 - uint32(len(probs))
}

// predictedByte decodes a literal whose bits have probabilities of their own while they equal those
// of predicted. Each is indexed by the node that the prediction leads to next.
func (r *rangeDecoder) predictedByte(probs *[literalProbs]prob, predicted byte) byte {
	width := r.width
	code := r.code
	node := uint(1)
	for bitsAfter := 7; bitsAfter >= 0; bitsAfter-- {
		expected := (byteProbs | uint(predicted)) >> bitsAfter
		p := &probs[byteProbs+expected]
		var zero uint32
		width, code, zero = split(width, code, uint32(*p))
		*p = adapt(uint32(*p), zero)
		width, code = r.refill(width, code)
		node = 2*node + uint(zero+1)
		if node != expected {
			break
		}
	}
	r.width = width
	r.code = code
	if node >= byteProbs {
		return byte(node)
	}
	return byte(r.treeFrom(probs[:byteProbs], node))
}

// direct decodes n bits that have no model, highest first.
func (r *rangeDecoder) direct(n uint32) (value uint32) {
	width := r.width
	code := r.code
	for range n {
		width >>= 1
		zero := uint32((int64(code) - int64(width)) >> 63)
		value = 2*value + zero + 1
		width, code = r.refill(width, code-width&^zero)
	}
	r.width = width
	r.code = code
	return value
}
