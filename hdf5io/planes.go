package hdf5io

import (
	"bytes"
	"slices"

	"github.com/klauspost/compress/flate"
)

// The byte planes of shuffled numbers differ: some are noise, some are skewed, some hardly change.
// Coding each in the way that suits it is both faster and smaller than one pass over them all.

const (
	// smallestPlane is the size under which a plane does not repay a Huffman table of its own.
	smallestPlane = 128
	// smallestChunk is the size up to which a chunk is no larger than the description of its dataset, and is stored.
	smallestChunk = 256
	// shortestRun is the length from which a run of one value at the end of a plane is coded on its own.
	shortestRun = 1024
)

func (d *deflater) codePlanes(data []byte, planeSize int) {
	// The last planes are often all zero, and go as one.
	varied := len(data) - finalRun(data)/planeSize*planeSize
	if len(data) <= smallestChunk && varied > 0 {
		d.store(data)
		return
	}
	if planeSize < smallestPlane && varied > 0 {
		d.code(data, shortMatchLevel)
		return
	}
	previous := []byte(nil)
	codedSize := 0
	for plane := range slices.Chunk(data[:varied], planeSize) {
		start := len(d.out)
		// The upper planes of small signed integers are alike.
		switch {
		case !bytes.Equal(plane, previous):
			d.codePlane(plane)
		case longestMatch <= planeSize && planeSize <= longestReach && repeatSize(planeSize) < codedSize:
			d.repeat(plane)
		default:
			d.grow(codedSize)
			copy(d.out[start:], d.out[start-codedSize:start])
		}
		previous = plane
		codedSize = len(d.out) - start
	}
	if varied < len(data) {
		d.codeConstant(data[varied:])
	}
}

func (d *deflater) codePlane(plane []byte) {
	if d.codeRuns(plane) {
		return
	}
	varied := plane[:len(plane)-finalRun(plane)]
	if len(varied) > 0 && len(plane)-len(varied) < shortestRun {
		varied = plane
	}
	if len(varied) > 0 {
		if level := d.sampler.chooseLevel(varied); level == flate.NoCompression {
			d.store(varied)
		} else {
			d.code(varied, level)
		}
	}
	if run := plane[len(varied):]; len(run) > 0 {
		d.codeConstant(run)
	}
}

// finalRun returns the length of the run of one value that ends b.
func finalRun(b []byte) int {
	start := len(b) - 1
	for _, step := range [...]int{1024, 32, 1} {
		for start >= step && bytes.Equal(b[start-step:start], b[start-step+1:start+1]) {
			start -= step
		}
	}
	return len(b) - start
}

// constantRun remembers the coded form of a run. The high bytes of offsets, and padding, repeat the same few.
type constantRun struct {
	key   int
	coded []byte
}

func (d *deflater) codeConstant(run []byte) {
	key := len(run)<<8 | int(run[0])
	known := &d.runs[key%len(d.runs)]
	if known.key == key {
		copy(d.grow(len(known.coded)), known.coded)
		return
	}
	start := len(d.out)
	if !d.codeRuns(run) {
		d.code(run, flate.BestSpeed)
	}
	known.key = key
	known.coded = append(known.coded[:0], d.out[start:]...)
}
