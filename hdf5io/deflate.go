package hdf5io

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/klauspost/compress/flate"

	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/internal/pool"
)

// deflate returns data as a zlib stream, in pooled storage.
// If the data is shuffled, planes is the number of its byte planes, and else 0.
func deflate(data []byte, level, planes int) []byte {
	d := deflaters.Get().(*deflater)
	defer deflaters.Put(d)
	d.out = pool.Bytes.Get(len(data) / 2)[:0]
	copy(d.grow(2), "\x78\x01") // deflate with a window of 32 KiB
	start := len(d.out)
	if planes > 0 {
		d.codePlanes(data, len(data)/planes)
	}
	// On physics columns, coding by planes often beats a higher level, so the smaller of the two is kept.
	if planes == 0 || level > flate.BestSpeed {
		byPlanes := len(d.out)
		d.code(data, level)
		whole := d.out[byPlanes:]
		if planes == 0 || len(whole) < byPlanes-start {
			d.out = append(d.out[:start], whole...)
		} else {
			d.out = d.out[:byPlanes]
		}
	}
	// An empty final block ends the stream.
	copy(d.grow(2), "\x03\x00")
	binary.BigEndian.PutUint32(d.grow(4), simd.Adler32(data))
	out := d.out
	d.out = nil
	return out
}

// deflater appends runs of deflate blocks to one stream. Each run ends on a byte boundary
// and a coder refers to nothing before its own, so runs from different coders can follow each other.
type deflater struct {
	out     []byte
	coders  [flate.BestCompression - flate.HuffmanOnly + 1]*flate.Writer // by level, made when first needed
	runs    [61]constantRun
	sampler sampler
}

var deflaters = sync.Pool{New: func() any { return new(deflater) }}

func (d *deflater) grow(n int) []byte {
	d.out = pool.Bytes.Extend(d.out, n)
	return d.out[len(d.out)-n:]
}

// Write takes the output of a coder.
func (d *deflater) Write(b []byte) (int, error) { return copy(d.grow(len(b)), b), nil }

// code appends data as a run of blocks. The level is valid and Write cannot fail, so neither can this.
func (d *deflater) code(data []byte, level int) {
	coder := &d.coders[level-flate.HuffmanOnly]
	if *coder == nil {
		*coder, _ = flate.NewWriter(d, level)
	} else {
		(*coder).Reset(d)
	}
	_, _ = (*coder).Write(data)
	_ = (*coder).Flush()
}

// store appends data as it is.
func (d *deflater) store(data []byte) {
	for len(data) > 0 {
		n := min(len(data), math.MaxUint16)
		d.grow(1)[0] = 0
		d.storeBody(data[:n])
		data = data[n:]
	}
}

// storeBody appends what follows the first bits of a stored block.
func (d *deflater) storeBody(data []byte) {
	append16(append16(d.grow(4)[:0], len(data)), ^len(data))
	copy(d.grow(len(data)), data)
}
