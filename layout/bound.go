package layout

import (
	"maps"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/schema"
)

// Bound is how far the stored values of a product may be from those that were given.
type Bound struct {
	Loss Loss `json:"loss"`
	// Worst is the most that ZFP changed a value, as measured when it was written.
	Worst float64 `json:"worst_error,omitempty"`
}

// Compression returns the lossless codec of the file's trees.
func (f *File) Compression() hdf5io.Compression { return f.compression }

// Bounds returns the bound of each lossy product of one of the file's trees, by the product's index.
func (f *File) Bounds(tree int) map[int]Bound { return maps.Clone(f.trees[tree].entry.Lossy) }

// Limit returns the largest error that is allowed. For rounding it is relative to the value, and for ZFP absolute.
// What a precision or a rate promises depends on a value's neighbours, so they are held to the error that they made.
func (b Bound) Limit() float64 {
	switch b.Loss.Mode {
	case bitsMode:
		return math.Ldexp(1, -1-int(b.Loss.Value))
	case accuracyMode:
		return b.Loss.Value
	}
	return b.Worst
}

// Forgive returns a copy of the stored column got, in which each number that is within the bound has its value in want.
// So the two are equal unless the bound is broken. Worst is the largest error of those numbers, measured as the limit is.
func (b Bound) Forgive(want, got *events.Column) (forgiven events.Column, worst float64) {
	forgiven = *got
	if !b.Loss.IsReversible() {
		worst = b.forgive(want, &forgiven, b.Loss.Kinds(want.Type))
	}
	return forgiven, worst
}

func (b Bound) forgive(want, got *events.Column, kinds []schema.Kind) (worst float64) {
	got.Children = slices.Clone(got.Children)
	for i := range got.Children {
		worst = max(worst, b.forgive(&want.Children[i], &got.Children[i], kinds))
	}
	kind := want.Type.Kind
	if !slices.Contains(kinds, kind) {
		return worst
	}
	got.Data = slices.Clone(got.Data)
	size := kind.Size()
	limit := b.Limit()
	isRelative := !b.Loss.IsZFP()
	for at := 0; at < min(len(want.Data), len(got.Data)); at += size {
		miss, value := distance(kind, want.Data[at:], got.Data[at:])
		if isRelative {
			miss /= math.Abs(value)
		}
		// A NaN or an Inf on either side fails this, and so has to be the same bit for bit.
		if miss <= limit {
			worst = max(worst, miss)
			copy(got.Data[at:], want.Data[at:at+size])
		}
	}
	return worst
}

// distance returns how far apart the numbers at the start of a and b are, and the first of them.
func distance(kind schema.Kind, a, b []byte) (miss, first float64) {
	var second float64
	switch kind {
	case schema.Float32:
		first = float64(math.Float32frombits(le.Uint32(a)))
		second = float64(math.Float32frombits(le.Uint32(b)))
	case schema.Float64:
		first = math.Float64frombits(le.Uint64(a))
		second = math.Float64frombits(le.Uint64(b))
	case schema.Int32:
		first = float64(int32(le.Uint32(a)))
		second = float64(int32(le.Uint32(b)))
	default:
		x := int64(le.Uint64(a))
		y := int64(le.Uint64(b))
		return float64(uint64(max(x, y) - min(x, y))), float64(x)
	}
	return math.Abs(first - second), first
}
