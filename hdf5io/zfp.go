package hdf5io

import (
	"fmt"
	"slices"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/zfp"
)

// A dataset with ZFP has that filter first and the lossless ones after it. The plugin needs the same parameters for all
// chunks, so each chunk's mask chooses: ZFP or the shuffle and the codec, never both.
const (
	skipZFP     = 1 << 0
	skipShuffle = 1 << 1
	skipCodec   = 1 << 2

	// waitingMask marks a partial chunk that [DatasetWriter.Suspend] kept exact. ZFP has never touched its values,
	// which skipZFP alone does not promise.
	waitingMask = skipZFP | skipShuffle
)

// zfpBlockSide is the length of a block along each axis.
const zfpBlockSide = 4

var zfpTypes = map[Datatype]zfp.Type{Int32: zfp.Int32, Int64: zfp.Int64, Float32: zfp.Float32, Float64: zfp.Float64}

// zfpStage is the parameters of filter 32013.
type zfpStage struct {
	codec *zfp.Codec
	// bigEndian says that the values were in that order when they were compressed.
	bigEndian bool
	// err says why there is no codec, which matters only to a chunk that has not skipped the filter.
	err error
}

// newZFPStage is for chunks of a shape. If the shape has too many sides for ZFP, or sides that are too long, the first
// sides are merged. That is safe because the plugin uses the shape in its parameters, not the shape of the chunk.
func newZFPStage(t Datatype, chunk []int64, mode zfp.Mode) (*zfpStage, error) {
	if zfpTypes[t] == 0 {
		return nil, fmt.Errorf("ZFP takes float32, float64, int32 and int64, not %v", t)
	}
	var sides []int
	for _, side := range chunk {
		sides = append(sides, int(side))
	}
	for {
		codec, err := zfp.ForChunk(zfpTypes[t], sides, mode)
		if err == nil || len(sides) == 1 {
			return &zfpStage{codec: codec}, err
		}
		sides[1] *= sides[0]
		sides = sides[1:]
	}
}

func decodeZFPStage(parameters []byte) *zfpStage {
	var values []uint32
	for word := range slices.Chunk(parameters, 4) {
		values = append(values, le.Uint32(word))
	}
	z := new(zfpStage)
	z.codec, z.bigEndian, z.err = zfp.ParseCDValues(values)
	return z
}

// compress returns a chunk's stream and what a reader will get from it, both pooled, with the largest error.
// It returns no stream if a value would be outside the mode's bound.
func (z *zfpStage) compress(data []byte) (stream, decoded []byte, worst float64) {
	stream, err := z.codec.Encode(pool.Bytes.Get(len(data))[:0], data)
	if err == nil {
		decoded, err = z.codec.Decode(pool.Bytes.Get(len(data))[:0], stream)
	}
	if worst, ok := z.codec.Check(data, decoded); ok && err == nil {
		return stream, decoded, worst
	}
	pool.Bytes.Put(stream)
	pool.Bytes.Put(decoded)
	return nil, nil, 0
}

// decompress fills dst.
func (z *zfpStage) decompress(dst, src []byte) error {
	if z.err != nil {
		return z.err
	}
	if z.codec.Size() != len(dst) {
		return fmt.Errorf("ZFP's parameters are for %d bytes, not %d", z.codec.Size(), len(dst))
	}
	decoded, err := z.codec.Decode(dst[:0], src)
	copy(dst, decoded)
	storedType{Datatype{size: z.codec.Type().Size()}, z.bigEndian}.toLittleEndian(dst) // a swap is its own inverse
	return err
}

// filterChunk returns what is to be stored for a chunk, which is valid until s is released, and the mask to go with it.
func (d *DatasetWriter) filterChunk(s *stages, c pendingChunk) (stored []byte, mask uint32) {
	p := d.pipeline
	values := c.data
	if d.isLossy() {
		if rows := int64(len(c.data)) / d.rowSize; rows != d.spec.ChunkRows {
			p = d.pipelineFor(rows)
		}
		mask = c.forcedMask
		// At a fixed rate padding costs as much as values do, and to a lossless codec next to nothing.
		if mask == 0 && c.index > 0 && c.rows < d.spec.ChunkRows/2 && p[0].zfp.codec.FixedRate() {
			mask = skipZFP
		}
	}
	if d.isLossy() && mask == 0 {
		mask = skipZFP
		stream, decoded, worst := p[0].zfp.compress(c.data)
		if stream != nil {
			defer pool.Bytes.Put(decoded)
			d.noteError(worst)
			c.data = s.replace(stream)
			values = decoded
			mask = skipShuffle
			if d.spec.Filters.Compression.Compresses() {
				mask |= skipCodec
			}
		}
	}
	if d.spec.OnChunk != nil {
		d.spec.OnChunk(c.index, values[:c.rows*d.rowSize])
	}
	return p.apply(s, c.data, mask), mask
}

func (d *DatasetWriter) isLossy() bool { return d.spec.Filters.ZFP != zfp.Mode{} }

// pipelineFor returns the filters for chunks that are cut short. It cannot fail, since ZFP has accepted whole chunks.
func (d *DatasetWriter) pipelineFor(chunkRows int64) pipeline {
	p, _ := d.spec.Filters.pipeline(d.spec.Type, slices.Concat([]int64{chunkRows}, d.spec.Dims))
	return p
}

func (d *DatasetWriter) noteError(worst float64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.worstError = max(d.worstError, worst)
}

// WorstError returns the most that ZFP has changed a value, in the chunks that this writer has compressed.
func (d *DatasetWriter) WorstError() float64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.worstError
}

// ZFP returns the codec of the dataset's ZFP chunks, or nil. A chunk from [Dataset.ReadChunk] whose mask has only
// ZFP and Fletcher32 left begins with its stream, so at a fixed rate [zfp.Codec.DecodeValue] can index it.
func (d *Dataset) ZFP() *zfp.Codec {
	for _, stage := range d.pipeline {
		if stage.zfp != nil {
			return stage.zfp.codec
		}
	}
	return nil
}
