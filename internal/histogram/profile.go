package histogram

import (
	"encoding/binary"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Means returns what ROOT gives as the contents of a profile's bins, from the sums of its weighted values and of its
// weights. Those are arrays of one shape that include the flow bins, which the result leaves out.
func Means(values, weights *events.Column) events.Column {
	dims := slices.Clone(values.Type.Dims)
	for axis := range dims {
		dims[axis] -= 2
	}
	means := events.NewColumn(schema.Of(schema.Float64, dims...))
	for bin := range means.Type.Count() {
		cell, stride, mean := 0, 1, 0.0
		for _, bins := range slices.Backward(dims) {
			cell, stride, bin = cell+(bin%bins+1)*stride, stride*(bins+2), bin/bins
		}
		if weight := weights.Float(cell); weight != 0 {
			mean = values.Float(cell) / weight
		}
		binary.LittleEndian.PutUint64(means.Grow(8), math.Float64bits(mean))
	}
	return means
}
