package zfp

// lowBits is a mask of n bits, for n from 0 to 64.
func lowBits(n int) uint64 { return 1<<uint(n) - 1 }

// bitWriter appends bits to a slice, filling each byte from its lowest bit.
type bitWriter struct {
	out     []byte
	pending uint64 // the bits that follow out
	count   int    // how many are pending, below 64
}

func (w *bitWriter) position() int { return 8*len(w.out) + w.count }

// write appends n bits, at most 64. The higher bits of v must be zero.
func (w *bitWriter) write(v uint64, n int) {
	w.pending |= v << (w.count & 63)
	w.count += n
	if w.count >= 64 {
		w.out = le.AppendUint64(w.out, w.pending)
		w.count -= 64
		w.pending = v >> uint(n-w.count)
	}
}

// pad appends n zeros, or nothing if n is negative.
func (w *bitWriter) pad(n int) {
	for ; n > 0; n -= 64 {
		w.write(0, min(n, 64))
	}
}

// truncate drops the bits from position end on, if there are any.
func (w *bitWriter) truncate(end int) {
	if end >= w.position() {
		return
	}
	if last := end / 8; last < len(w.out) {
		w.pending = uint64(w.out[last])
		w.out = w.out[:last]
	}
	w.count = end - 8*len(w.out)
	w.pending &= lowBits(w.count)
}

// finish returns all that was written, padded to a whole byte.
func (w *bitWriter) finish() []byte {
	var tail [8]byte
	le.PutUint64(tail[:], w.pending)
	return append(w.out, tail[:(w.count+7)/8]...)
}

// bitReader reads what bitWriter wrote. Past the end it reads zeros, and overran reports that.
type bitReader struct {
	in       []byte
	position int
}

func (r *bitReader) left() int     { return 8*len(r.in) - r.position }
func (r *bitReader) overran() bool { return r.left() < 0 }

// peek returns the next 64 bits.
func (r *bitReader) peek() uint64 {
	at := r.position >> 3
	shift := r.position & 7
	var window []byte
	if at+9 <= len(r.in) {
		window = r.in[at : at+9]
	} else {
		var padded [9]byte
		copy(padded[:], r.in[min(at, len(r.in)):])
		window = padded[:]
	}
	return le.Uint64(window)>>shift | uint64(window[8])<<1<<(63-shift)
}

// read returns the next n bits, at most 64.
func (r *bitReader) read(n int) uint64 {
	v := r.peek() & lowBits(n)
	r.position += n
	return v
}
