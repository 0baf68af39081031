package root2h5_test

import (
	"context"
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5"
	"example.org/root2h5/events"
	_ "example.org/root2h5/internal/testing/seeded"
	"example.org/root2h5/layout"
)

var layouts = []layout.Layout{layout.Columns, layout.Products, layout.Packed, layout.Compound}

func writeImage[T any](all []T, options ...root2h5.Option) (image []byte, err error) {
	w, err := root2h5.CreateImage[T](&image, options...)
	if err != nil {
		return nil, err
	}
	for i := range all {
		if err := w.Write(&all[i]); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return image, err
}

// stored writes events to an image, and opens it.
func stored[T any](t require.TestingT, all []T, options ...root2h5.Option) *root2h5.File {
	image, err := writeImage(all, options...)
	require.NoError(t, err)
	f, err := root2h5.OpenImage(image)
	require.NoError(t, err)
	return f
}

// readAll returns every event, by random access.
func readAll[T any](t require.TestingT, source events.Source) []*T {
	r, err := root2h5.NewReader[T](context.Background(), source)
	require.NoError(t, err)
	defer r.Close()
	all := make([]*T, r.Len())
	for i := len(all) - 1; i >= 0; i-- {
		all[i], err = r.At(context.Background(), int64(i))
		require.NoError(t, err)
	}
	return all
}

// each calls check with every event, once from a loop and once by random access. There have to be n.
func each[T any](t require.TestingT, source events.Source, n int, check func(entry int, event *T), options ...root2h5.Option) {
	entry := 0
	for event, err := range root2h5.Events[T](context.Background(), source, options...) {
		require.NoError(t, err)
		check(entry, event)
		entry++
	}
	require.Equal(t, n, entry)
	all := readAll[T](t, source)
	require.Len(t, all, n)
	for entry, event := range all {
		check(entry, event)
	}
}

func requireEvents[T any](t require.TestingT, want []T, source events.Source, options ...root2h5.Option) {
	each(t, source, len(want), func(entry int, event *T) { require.Equal(t, &want[entry], event, "entry %d", entry) }, options...)
}

// loop returns how many events a loop yields, and the error that ends it.
func loop[T any](ctx context.Context, source events.Source, options ...root2h5.Option) (n int, err error) {
	for _, err := range root2h5.Events[T](ctx, source, options...) {
		if err != nil {
			return n, err
		}
		n++
	}
	return n, nil
}

// requireUnfit checks that a type is refused before any event.
func requireUnfit[T any](t *testing.T, source events.Source, want string) {
	t.Helper()
	n, err := loop[T](t.Context(), source)
	require.ErrorContains(t, err, want)
	require.Zero(t, n)
	_, err = root2h5.NewReader[T](t.Context(), source)
	require.ErrorContains(t, err, want)
}

func drawLimits(t *rapid.T) root2h5.Option {
	return root2h5.Limits(rapid.SampledFrom([]int64{0, 1, 4000}).Draw(t, "memory"), rapid.IntRange(0, 3).Draw(t, "threads"))
}

func drawOptions(t *rapid.T) []root2h5.Option {
	return []root2h5.Option{
		root2h5.Layout(rapid.SampledFrom(layouts).Draw(t, "layout")),
		root2h5.Compression(rapid.SampledFrom([]string{"none", "deflate", "zstd:1", "lz4"}).Draw(t, "codec")),
		drawLimits(t),
	}
}

func drawEvents[T any](t *rapid.T) []T {
	all := make([]T, rapid.IntRange(0, 6).Draw(t, "entries"))
	randomize(t, reflect.ValueOf(&all).Elem(), len(all))
	return all
}

// randomize sets n items of a slice or an array.
func randomize(t *rapid.T, list reflect.Value, n int) {
	for i := range n {
		draw(t, list.Index(i))
	}
}

// draw sets a zero value to one that reading gives back as it is: what is empty is nil, and no pointer is shared.
func draw(t *rapid.T, v reflect.Value) {
	float := func() float64 { return math.Ldexp(float64(rapid.Int16().Draw(t, "float")), -2) }
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	case v.CanInt():
		v.SetInt(rapid.Int64().Draw(t, "int"))
	case v.CanUint():
		v.SetUint(rapid.Uint64().Draw(t, "uint"))
	case v.CanFloat():
		v.SetFloat(float())
	case v.CanComplex():
		v.SetComplex(complex(float(), float()))
	case kind == reflect.String:
		v.SetString(rapid.StringN(0, 4, -1).Draw(t, "string"))
	case kind == reflect.Array:
		randomize(t, v, v.Len())
	case kind == reflect.Struct:
		for f, value := range v.Fields() {
			if (f.IsExported() || f.Anonymous) && f.Tag.Get("root2h5") != "-" {
				draw(t, value)
			}
		}
	default:
		drawIndirect(t, v, rapid.IntRange(0, 3).Draw(t, "length"))
	}
}

func drawIndirect(t *rapid.T, v reflect.Value, n int) {
	switch {
	case n == 0:
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		randomize(t, v, n)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		draw(t, v.Elem())
	default:
		v.Set(reflect.MakeMap(v.Type()))
		for range n {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			draw(t, key)
			draw(t, value)
			v.SetMapIndex(key, value)
		}
	}
}
