package hdf5io

import "example.org/root2h5/internal/pool"

// pattern moves a part of one array into another: a run of bytes, repeated in nested loops.
type pattern struct {
	run   int64
	steps []step // the innermost loop first
}

// step is a loop, with the bytes by which each turn advances in the source and the destination.
type step struct{ count, src, dst int64 }

func (p pattern) isOneRun() bool { return len(p.steps) == 0 }

// peel returns the outermost loop and what it repeats.
func (p pattern) peel() (step, pattern) {
	last := len(p.steps) - 1
	return p.steps[last], pattern{p.run, p.steps[:last]}
}

// reach returns the bytes of the source from the first that is moved to the last.
func (p pattern) reach() int64 {
	n := p.run
	for _, s := range p.steps {
		n += (s.count - 1) * s.src
	}
	return n
}

func (p pattern) copy(dst, src []byte) {
	if p.isOneRun() {
		copy(dst[:p.run], src)
		return
	}
	outer, inner := p.peel()
	inner.copyEach(outer, dst, src)
}

func (p pattern) copyEach(s step, dst, src []byte) {
	if p.isOneRun() {
		for i := range s.count {
			copy(dst[i*s.dst:][:p.run], src[i*s.src:])
		}
		return
	}
	for i := range s.count {
		p.copy(dst[i*s.dst:], src[i*s.src:])
	}
}

// fill is copy from a source that has the same element everywhere.
func (p pattern) fill(dst, element []byte) {
	if p.isOneRun() {
		fillWith(dst[:p.run], element)
		return
	}
	outer, inner := p.peel()
	for i := range outer.count {
		inner.fill(dst[i*outer.dst:], element)
	}
}

// gather is copy from the file. Runs that are near each other share a read.
func (p pattern) gather(dst []byte, f *File, address int64) error {
	const (
		longestRead = 256 << 10
		widestGap   = 4 << 10 // skipping less saves no time
	)
	if p.isOneRun() {
		return f.readInto(dst[:p.run], address)
	}
	outer, inner := p.peel()
	reach := inner.reach()
	together := int64(1)
	if outer.src-reach <= widestGap {
		together = max(1, longestRead/outer.src)
	}
	for i := int64(0); i < outer.count; i += together {
		var err error
		if together == 1 {
			err = inner.gather(dst[i*outer.dst:], f, address+i*outer.src)
		} else {
			some := step{min(together, outer.count-i), outer.src, outer.dst}
			err = inner.gatherEach(some, dst[i*outer.dst:], f, address+i*outer.src)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gatherEach is copyEach from the file, in one read.
func (p pattern) gatherEach(s step, dst []byte, f *File, address int64) error {
	src, err := f.readPooled(extent{address, (s.count-1)*s.src + p.reach()})
	defer pool.Bytes.Put(src)
	if err == nil {
		p.copyEach(s, dst, src)
	}
	return err
}
