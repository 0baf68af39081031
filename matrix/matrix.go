package matrix

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"example.org/root2h5"
	"example.org/root2h5/events"
)

// Vector returns one column of numbers.
func Vector(ctx context.Context, source events.Source, path string, options ...root2h5.Option) (*mat.VecDense, error) {
	values, _, err := floats(ctx, source, path, options)
	if err != nil {
		return nil, err
	}
	if len(values) == 0 {
		return new(mat.VecDense), nil
	}
	return mat.NewVecDense(len(values), values), nil
}

// Dense returns columns of numbers side by side. Their rows must be the same things: the entries, or the items of
// lists that have the same lengths, such as Jet_pt and Jet_eta.
func Dense(ctx context.Context, source events.Source, paths []string, options ...root2h5.Option) (*mat.Dense, error) {
	dense := new(mat.Dense)
	var first [][]int64
	for i, path := range paths {
		values, offsets, err := floats(ctx, source, path, options)
		switch {
		case err != nil:
			return nil, err
		case i == 0:
			first = offsets
			if len(values) > 0 {
				dense.ReuseAs(len(values), len(paths))
			}
		case !slices.EqualFunc(first, offsets, slices.Equal):
			return nil, fmt.Errorf("%q and %q have different rows: their lists are not of the same lengths", paths[0], path)
		}
		if len(values) > 0 {
			dense.SetCol(i, values)
		}
	}
	return dense, nil
}

// Arrays returns a column of fixed arrays, with each array as a row. Row is an array of float64 in their shape, such as
// [3]float64 or [3][3]float64. The column holds floats, or integers of up to 32 bits.
func Arrays[Row any](ctx context.Context, source events.Source, path string, options ...root2h5.Option) (*mat.Dense, error) {
	element := reflect.TypeFor[Row]()
	width := 1
	for element.Kind() == reflect.Array {
		width *= element.Len()
		element = element.Elem()
	}
	if element.Kind() != reflect.Float64 || width == 0 {
		return nil, fmt.Errorf("a row is an array of float64, not a %v", reflect.TypeFor[Row]())
	}
	rows, _, err := root2h5.Column[Row](ctx, source, path, options...)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return new(mat.Dense), nil
	}
	return mat.NewDense(len(rows), width, unsafe.Slice((*float64)(unsafe.Pointer(&rows[0])), len(rows)*width)), nil
}
