package layout

import (
	"math/bits"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// roundMantissa rounds a float, given as its bits, to the nearest that has keep bits of mantissa, and a tie to the even
// one. That is within 2^-(keep+1) of its size. Where it would not be, for subnormals and next to Inf, the float stays as it
// is, and so do NaN and Inf. A second rounding changes nothing.
func roundMantissa[W uint32 | uint64](x, exponentMask W, keep int) W {
	dropped := bits.TrailingZeros64(uint64(exponentMask)) - keep
	if dropped <= 0 {
		return x
	}
	low := W(1)<<dropped - 1
	rounded := (x + low>>1 + x>>dropped&1) &^ low
	if exponent := x & exponentMask; exponent == 0 || exponent == exponentMask || rounded&exponentMask == exponentMask {
		return x
	}
	return rounded
}

func roundFloats(dst, src []byte, kind schema.Kind, keep int) {
	if kind == schema.Float32 {
		for i := 0; i < len(src); i += 4 {
			le.PutUint32(dst[i:], roundMantissa(le.Uint32(src[i:]), 0xff<<23, keep))
		}
		return
	}
	for i := 0; i < len(src); i += 8 {
		le.PutUint64(dst[i:], roundMantissa(le.Uint64(src[i:]), 0x7ff<<52, keep))
	}
}

// roundedBatch shares all with another batch but for the floats that were rounded, which are in pooled storage.
type roundedBatch struct {
	events.Batch
	pooled [][]byte
}

// roundBatch returns nil if the batch has nothing to round.
func roundBatch(b *events.Batch, losses map[int]Loss) (r *roundedBatch) {
	for i, p := range b.Products {
		loss, isLossy := losses[p]
		if !isLossy || loss.IsZFP() {
			continue
		}
		if r == nil {
			r = &roundedBatch{Batch: *b}
			r.Columns = slices.Clone(b.Columns)
		}
		r.round(&r.Columns[i], int(loss.Value))
	}
	return r
}

func (r *roundedBatch) round(c *events.Column, keep int) {
	if c.Type.Kind.IsFloat() {
		rounded := pool.Bytes.Get(len(c.Data))
		roundFloats(rounded, c.Data, c.Type.Kind, keep)
		c.Data = rounded
		r.pooled = append(r.pooled, rounded)
	}
	c.Children = slices.Clone(c.Children)
	for i := range c.Children {
		r.round(&c.Children[i], keep)
	}
}

// reserveRounded first rounds the products that are to be, so that this works in any layout.
func (e *encoder) reserveRounded(b *events.Batch) func() error {
	r := roundBatch(b, e.losses)
	if r == nil {
		return e.reserve(b)
	}
	store := e.reserve(&r.Batch)
	return func() error {
		err := store()
		for _, data := range r.pooled {
			pool.Bytes.Put(data)
		}
		return err
	}
}
