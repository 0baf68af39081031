package arrowio

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"example.org/root2h5/schema"
)

// ErrLateNull is the error of [Reader.Copy] for a null in a field that is not an optional.
var ErrLateNull = errors.New("a field has a null, and had none in the first record batch")

// FindOptional reads a whole stream, and returns the ReadOptions.Optional with which a second reading takes all its nulls.
func FindOptional(ctx context.Context, in io.Reader, options ReadOptions) ([]string, error) {
	r, err := NewReader(in, options)
	if err != nil {
		return nil, err
	}
	optional := map[string]bool{}
	for _, path := range options.Optional {
		optional[path] = true
	}
	// A column whose metadata has room for all its nulls must not be named, or it would lose that metadata's type.
	hasLateNull := make([]bool, len(r.padded))
	found := make([]map[string]bool, len(r.padded))
	for r.record != nil {
		for column := range found {
			if !hasNulls(r.record.Column(column).Data()) {
				continue
			}
			if found[column] == nil {
				found[column] = map[string]bool{}
			}
			if _, err := r.inferColumn(column, found[column]); err != nil {
				return nil, err
			}
			hasLateNull[column] = hasLateNull[column] || r.firstNull(column, r.typeWithPadding(column)) != ""
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := r.next(); err != nil {
			return nil, err
		}
	}
	for column, paths := range found {
		if hasLateNull[column] {
			maps.Copy(optional, paths)
		}
	}
	return slices.Sorted(maps.Keys(optional)), nil
}

// typeWithPadding returns the type in which a column is decoded, nulls at its end included.
func (r *Reader) typeWithPadding(column int) *schema.Type {
	if r.padded[column] {
		return schema.OptionalOf(r.decoded.Products[column].Type)
	}
	return r.decoded.Products[column].Type
}
