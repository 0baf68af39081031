package zfp

import "math/bits"

// planes holds a block's coefficients, a row for each, or after transpose its bit planes.
// A plane has one bit of every coefficient, and comes in lanes of at most 64 bits.
type planes struct {
	rows [maxBlockLen]uint64
	size int // the number of coefficients
	lane int // min(size, 64)
}

// checkers[i] has the bits whose position lacks bit i.
var checkers = [...]uint64{
	0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f,
	0x00ff00ff00ff00ff, 0x0000ffff0000ffff, 0x00000000ffffffff,
}

// transpose mirrors every square of lane by lane bits, so it is its own inverse.
func (p *planes) transpose() {
	for level, mask := range checkers[:bits.TrailingZeros(uint(p.lane))] {
		half := 1 << level
		for pair := range p.size / 2 {
			i := pair + pair&^(half-1)
			upper := &p.rows[uint8(i)]
			lower := &p.rows[uint8(i+half)]
			swapped := (*upper>>(half&63) ^ *lower) & mask
			*upper ^= swapped << (half & 63)
			*lower ^= swapped
		}
	}
}

// at returns the row and the bit in it where a plane has coefficient i.
func (p *planes) at(plane, i int) (row *uint64, bit int) {
	within := p.lane - 1
	return &p.rows[uint8(i&^within+plane&within)], (plane&^within + i&within) & 63
}

// get returns n bits of a plane, from coefficient i on. They must lie in one lane.
func (p *planes) get(plane, i, n int) uint64 {
	row, bit := p.at(plane, i)
	return *row >> bit & lowBits(n)
}

// set is the inverse of get, for bits that are still zero.
func (p *planes) set(plane, i int, v uint64) {
	row, bit := p.at(plane, i)
	*row |= v << bit
}

// nextOne returns the first coefficient from i on that has a one in the plane, or else size.
func (p *planes) nextOne(plane, i int) int {
	for i < p.size {
		n := p.lane - i&(p.lane-1)
		if v := p.get(plane, i, n); v != 0 {
			return i + bits.TrailingZeros64(v)
		}
		i += n
	}
	return p.size
}

// encode writes count planes, starting with the one below top, and stops at the position end.
//
// The coefficients up to the last that has shown a one are active, and their bits are copied.
// After them, each further one is announced by a 1 and reached by a run of zeros and a 1,
// which the block's last coefficient goes without. A 0 says that the plane has no more.
func (p *planes) encode(w *bitWriter, top, count, end int) {
	active := 0
	for plane := top - 1; plane >= top-count && w.position() < end; plane-- {
		if active == p.size && p.size < 64 {
			p.copyOut(w, plane, top-count)
			break
		}
		for i := 0; i < active; i += 64 {
			n := min(active-i, 64)
			w.write(p.get(plane, i, n), n)
		}
		for active < p.size {
			next := p.nextOne(plane, active)
			if next == p.size {
				w.write(0, 1)
				break
			}
			w.write(1, 1)
			w.pad(next - active)
			active = next + 1
			if active < p.size {
				w.write(1, 1)
			}
		}
	}
	w.truncate(end)
}

// decode is the inverse of encode. A run that end cuts short has its one where it stops.
func (p *planes) decode(r *bitReader, top, count, end int) {
	clear(p.rows[:p.size])
	active := 0
	for plane := top - 1; plane >= top-count && r.position < end; plane-- {
		if active == p.size && p.size < 64 {
			p.copyIn(r, plane, top-count, end)
			break
		}
		for i := 0; i < active; i += 64 {
			p.set(plane, i, r.read(min(active-i, 64, end-r.position)))
		}
		for active < p.size && r.position < end && r.read(1) == 1 {
			active += readRun(r, min(p.size-1-active, end-r.position))
			p.set(plane, active, 1)
			active++
		}
	}
}

// copyOut writes the planes from first down to last of a small block whose coefficients
// are all active. It saves time by putting several planes in each write.
func (p *planes) copyOut(w *bitWriter, first, last int) {
	mask := lowBits(p.size)
	for plane := first; plane >= last; {
		v := uint64(0)
		n := 0
		for ; n < 64 && plane >= last; plane-- {
			row, bit := p.at(plane, 0)
			v |= *row >> bit & mask << (n & 63)
			n += p.size
		}
		w.write(v, n)
	}
}

// copyIn is the inverse of copyOut.
func (p *planes) copyIn(r *bitReader, first, last, end int) {
	mask := lowBits(p.size)
	for plane := first; plane >= last; {
		n := min(64, (plane-last+1)*p.size)
		v := r.read(min(n, end-r.position))
		for ; n > 0; n -= p.size {
			p.set(plane, 0, v&mask)
			v >>= p.size & 63
			plane--
		}
	}
}

// readRun reads up to and including a one, but at most limit bits, and returns the number of zeros.
func readRun(r *bitReader, limit int) int {
	for zeros := 0; zeros < limit; zeros += 64 {
		if n := zeros + bits.TrailingZeros64(r.peek()); n < min(limit, zeros+64) {
			r.position += n - zeros + 1
			return n
		}
		r.position += min(limit-zeros, 64)
	}
	return limit
}
