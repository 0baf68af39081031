package matrix

import (
	"context"
	"fmt"
	"math/bits"
	"strings"

	"example.org/root2h5"
	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// floats is root2h5.Column[float64]. It also converts bools and 64-bit integers, which Column refuses.
func floats(ctx context.Context, source events.Source, path string, options []root2h5.Option) ([]float64, [][]int64, error) {
	switch kindAt(source, path) {
	case schema.Bool:
		return converted(ctx, source, path, options, func(v bool) (float64, bool) {
			if v {
				return 1, true
			}
			return 0, true
		})
	case schema.Int64:
		return converted(ctx, source, path, options, func(v int64) (float64, bool) { return float64(v), isExact(uint64(max(v, -v))) })
	case schema.Uint64:
		return converted(ctx, source, path, options, func(v uint64) (float64, bool) { return float64(v), isExact(v) })
	}
	return root2h5.Column[float64](ctx, source, path, options...)
}

// isExact reports whether a float64 holds a magnitude.
func isExact(v uint64) bool {
	const significand = 53
	return bits.Len64(v)-bits.TrailingZeros64(v) <= significand
}

func converted[V any](ctx context.Context, source events.Source, path string, options []root2h5.Option,
	convert func(V) (value float64, exact bool),
) ([]float64, [][]int64, error) {
	stored, offsets, err := root2h5.Column[V](ctx, source, path, options...)
	if err != nil {
		return nil, nil, err
	}
	values := make([]float64, len(stored))
	for i, v := range stored {
		var exact bool
		values[i], exact = convert(v)
		if !exact {
			return nil, nil, fmt.Errorf("%q: row %d is %v, which a float64 cannot hold", path, i, v)
		}
	}
	return values, offsets, nil
}

// kindAt returns the kind of the numbers at a path, or 0 if there are none.
func kindAt(source events.Source, path string) schema.Kind {
	for _, p := range source.Schema().Products {
		if !strings.HasPrefix(path, p.Name) {
			continue
		}
		for members, t := range p.Type.All() {
			if t.Kind.IsNumber() && strings.Join(append([]string{p.Name}, members...), "/") == path {
				return t.Kind
			}
		}
	}
	return 0
}
