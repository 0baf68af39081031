package hdf5io

import (
	"errors"
	"slices"

	"example.org/root2h5/internal/codec/inflate"
	"example.org/root2h5/internal/codec/pace"
	"example.org/root2h5/internal/codec/simd"
	"example.org/root2h5/internal/pool"
)

// maxRatios has the most that each compressing filter can shrink anything.
var maxRatios = map[int]int64{filterDeflate: 1032, filterLZ4: 255, filterZstd: 1 << 15, filterZFP: 1 << 14}

func (f filter) compresses() bool { return maxRatios[f.id] > 0 }

func (p pipeline) maxRatio() int64 {
	ratio := int64(1)
	for _, stage := range p {
		ratio = max(ratio, maxRatios[stage.id])
	}
	return ratio
}

// stages holds the output of the latest filter, and recycles that of the one before.
type stages struct{ owned []byte }

func (s *stages) replace(pooled []byte) []byte {
	pool.Bytes.Put(s.owned)
	s.owned = pooled
	return pooled
}

func (s *stages) release() { s.replace(nil) }

// apply filters a chunk, which it leaves unchanged, with the lossless stages that a mask leaves.
// The result is valid until s is released.
func (p pipeline) apply(s *stages, data []byte, mask uint32) []byte {
	defer pace.Start(pace.Compress, len(data))()
	planes := 0
	for i, stage := range p {
		if mask>>i&1 != 0 {
			continue
		}
		switch stage.id {
		case filterShuffle:
			planes = stage.parameter
			if planes > 1 {
				shuffled := pool.Bytes.Get(len(data))
				simd.Shuffle(shuffled, data, planes)
				data = s.replace(shuffled)
			}
		case filterDeflate:
			data = s.replace(deflate(data, stage.parameter, planes))
		case filterZstd:
			data = s.replace(compressZstd(data, stage.parameter, planes))
		case filterLZ4:
			data = s.replace(compressLZ4(data))
		case filterFletcher32:
			if s.owned == nil {
				s.owned = pool.Bytes.Get(len(data) + checksumSize)[:len(data)]
				copy(s.owned, data)
			}
			s.owned = pool.Bytes.Extend(s.owned, checksumSize)
			le.PutUint32(s.owned[len(data):], fletcher32(s.owned[:len(data)]))
			data = s.owned
		}
	}
	return data
}

// without returns the stages that a chunk's filter mask leaves, using room for storage.
func (p pipeline) without(mask uint32, room pipeline) pipeline {
	for i, stage := range p {
		if mask>>i&1 == 0 && (stage.id != filterShuffle || stage.parameter != 1) {
			room = append(room, stage)
		}
	}
	return room
}

// undo is the inverse of apply. It fills dst, which has the size of a chunk.
func (p pipeline) undo(dst, data []byte) error {
	var s stages
	defer s.release()
	for i := len(p) - 1; i >= 0; i-- {
		var err error
		if p[i].id == filterFletcher32 {
			data, err = stripChecksum(data, fletcher32)
			if err != nil {
				return err
			}
			continue
		}
		size := len(data)
		if p[i].compresses() {
			if slices.ContainsFunc(p[:i], filter.compresses) {
				return unsupported("filter %d after another that compresses", p[i].id)
			}
			size = len(dst) + p[:i].overhead()
		}
		if i == 0 && size == len(dst) {
			return p[i].undo(dst, data)
		}
		out := pool.Bytes.Get(size)
		err = p[i].undo(out, data)
		data = s.replace(out)
		if err != nil {
			return err
		}
	}
	if len(data) != len(dst) {
		return malformed("%d bytes instead of %d", len(data), len(dst))
	}
	copy(dst, data)
	return nil
}

// overhead returns the bytes that filters other than the codec add to a chunk.
func (p pipeline) overhead() int {
	if p.filters().Fletcher32 {
		return checksumSize
	}
	return 0
}

// undo decompresses or unshuffles.
func (f filter) undo(dst, src []byte) (err error) {
	switch f.id {
	case filterShuffle:
		return f.unshuffle(dst, src)
	case filterDeflate:
		err = inflate.Zlib(dst, src)
	case filterZstd:
		err = inflate.Zstd(dst, src)
	case filterLZ4:
		err = decompressLZ4(dst, src)
	case filterZFP:
		err = f.zfp.decompress(dst, src)
	}
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return malformed("%w", err)
	}
	return err
}

func (f filter) unshuffle(dst, src []byte) error {
	if f.parameter < 1 {
		return malformed("shuffle with no element size")
	}
	// Bytes beyond the last whole element are not shuffled.
	whole := len(src) - len(src)%f.parameter
	if whole > 0 {
		simd.Unshuffle(dst[:whole], src[:whole], f.parameter)
	}
	copy(dst[whole:], src[whole:])
	return nil
}
