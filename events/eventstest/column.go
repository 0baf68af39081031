package eventstest

import (
	"encoding/binary"
	"math"
	"reflect"
	"strconv"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// ColumnOf returns a column of the given values. A number is any Go number or bool, and a string or opaque value is a
// string. A list, a fixed array (flat) and a record (its members in order) are each a slice of any type.
// It panics if a value does not fit the type.
func ColumnOf(t *schema.Type, values ...any) events.Column {
	c := events.NewColumn(t)
	for _, v := range values {
		appendValue(&c, reflect.ValueOf(v))
	}
	return c
}

func appendValue(c *events.Column, v reflect.Value) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch kind := c.Type.Kind; {
	case kind.IsBytes():
		c.AppendBytes([]byte(v.Interface().(string)))
	case kind == schema.List:
		c.End(v.Len())
		for _, item := range v.Seq2() {
			appendValue(c.Items(), item)
		}
	case kind == schema.Record:
		for i := range c.Children {
			appendValue(&c.Children[i], v.Index(i))
		}
	case v.Kind() == reflect.Slice:
		for i := range c.Type.Count() {
			appendValue(c, v.Index(i))
		}
	default:
		copy(c.Grow(kind.Size()), binary.LittleEndian.AppendUint64(nil, numberBits(kind, v)))
	}
}

func numberBits(kind schema.Kind, v reflect.Value) uint64 {
	switch {
	case kind == schema.Float32:
		return uint64(math.Float32bits(v.Convert(reflect.TypeFor[float32]()).Interface().(float32)))
	case kind == schema.Float64:
		return math.Float64bits(v.Convert(reflect.TypeFor[float64]()).Float())
	case kind != schema.Bool:
		return v.Convert(reflect.TypeFor[uint64]()).Uint()
	case v.Bool():
		return 1
	}
	return 0
}

// RequireEqual stops the test unless the columns have the same types and hold the same bits.
func RequireEqual(t require.TestingT, want, got []events.Column) {
	requireEqual(t, want, got, "column ")
}

func requireEqual(t require.TestingT, want, got []events.Column, path string) {
	require.Len(t, got, len(want), path)
	for i := range want {
		w := &want[i]
		g := &got[i]
		at := path + strconv.Itoa(i)
		require.True(t, w.Type.Equal(g.Type), "%s is %v, not %v", at, g.Type, w.Type)
		// Copies make an empty slice equal to a nil one.
		require.Equal(t, append([]int64{}, w.Ends...), append([]int64{}, g.Ends...), at)
		require.Equal(t, append([]byte{}, w.Data...), append([]byte{}, g.Data...), at)
		requireEqual(t, w.Children, g.Children, at+".")
	}
}
