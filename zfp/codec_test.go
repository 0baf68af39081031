package zfp_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/internal/testing/fuzzing"
	"example.org/root2h5/zfp"
)

var smallShapes = [][]int{{13}, {7, 10}, {5, 6, 11}, {5, 2, 7, 6}}

func TestReversibleKeepsEveryBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		shape := rapid.SliceOfN(rapid.IntRange(1, 5), 1, 4).Draw(t, "shape")
		c := newCodec(t, rapid.SampledFrom(types).Draw(t, "type"), shape, zfp.Reversible())
		values := rapid.SliceOfN(rapid.Byte(), c.Size(), c.Size()).Draw(t, "values")
		_, decoded := roundTrip(t, c, values)
		require.Equal(t, values, decoded)
	})
}

func TestCodingAppendsAndAllocatesLittle(t *testing.T) {
	shape := []int{50, 50}
	c, values := newCodec(t, zfp.Float32, shape, zfp.Rate(3)), wave(zfp.Float32, shape)
	stream, decoded := roundTrip(t, c, values)
	buffer := bytes.Repeat([]byte("x"), 2*len(values))

	got, err := c.Encode(buffer[:3], values)
	require.NoError(t, err)
	assert.Equal(t, "xxx"+string(stream), string(got))
	got, err = c.Decode(buffer[:3], append(stream, 0xff))
	require.NoError(t, err)
	assert.Equal(t, "xxx"+string(decoded), string(got))

	assert.Zero(t, testing.AllocsPerRun(3, func() {
		_, _ = c.Encode(buffer[:0], values)
		_, _ = c.Decode(buffer[:0], stream)
		_, _ = c.DecodeValue(buffer[:0], stream, 77)
		c.Check(values, decoded)
	}))
}

func TestBadArguments(t *testing.T) {
	for want, modes := range map[string][]zfp.Mode{
		"rate":      {zfp.Rate(0), zfp.Rate(129), zfp.Rate(math.NaN())},
		"precision": {zfp.Precision(0), zfp.Precision(65)},
		"tolerance": {zfp.Accuracy(-1), zfp.Accuracy(math.Inf(1)), zfp.Accuracy(math.NaN())},
		"no mode":   {{}},
	} {
		for _, mode := range modes {
			_, err := zfp.New(zfp.Float32, []int{4}, mode)
			require.ErrorContains(t, err, want)
		}
	}
	for _, shape := range [][]int{nil, {0}, {4, -1}, {4, 4, 4, 4097}, {2, 2, 2, 2, 2}} {
		_, err := zfp.New(zfp.Float32, shape, zfp.Reversible())
		require.ErrorContains(t, err, "shape")
	}
	_, err := zfp.New(0, []int{4}, zfp.Reversible())
	require.ErrorContains(t, err, "Type(0)")
	_, err = newCodec(t, zfp.Int64, []int{4}, zfp.Reversible()).Encode(nil, make([]byte, 16))
	require.ErrorContains(t, err, "16 bytes")
}

func TestBadStreams(t *testing.T) {
	shape := []int{6, 6}
	stream, err := newCodec(t, zfp.Float64, shape, zfp.Accuracy(0)).EncodeWithHeader(nil, wave(zfp.Float64, shape))
	require.NoError(t, err)
	for n := range stream {
		_, err := zfp.DecodeWithHeader(nil, stream[:n])
		require.ErrorIs(t, err, zfp.ErrMalformed, "%d bytes", n)
	}
	stream[3]--
	_, err = zfp.DecodeWithHeader(nil, stream)
	require.ErrorIs(t, err, errors.ErrUnsupported)

	_, err = newCodec(t, zfp.Float64, []int{4096, 4096, 4096, 4096}, zfp.Reversible()).Decode(nil, stream)
	require.ErrorIs(t, err, zfp.ErrMalformed, "refused before any allocation")
}

func TestRandomAccess(t *testing.T) {
	forEachArray(t, smallShapes, func(t *testing.T, typ zfp.Type, shape []int) {
		c := newCodec(t, typ, shape, zfp.Rate(11.3))
		stream, decoded := roundTrip(t, c, wave(typ, shape))
		var values []byte
		for i := range count(shape) {
			var err error
			values, err = c.DecodeValue(values, stream, i)
			require.NoError(t, err)
		}
		requireSame(t, decoded, values, "values")

		for _, index := range []int{-1, count(shape)} {
			_, err := c.DecodeValue(nil, stream, index)
			require.ErrorContains(t, err, "no value")
			_, err = c.DecodeBlock(nil, stream, index)
			require.ErrorContains(t, err, "no block")
		}
		_, err := c.DecodeValue(nil, stream[:len(stream)-1], count(shape)-1)
		require.ErrorIs(t, err, zfp.ErrMalformed)
		_, err = newCodec(t, typ, shape, zfp.Precision(9)).DecodeValue(nil, stream, 0)
		require.ErrorContains(t, err, "fixed rate")
	})
}

func TestDecodeBlock(t *testing.T) {
	shape := []int{8, 12}
	c := newCodec(t, zfp.Float32, shape, zfp.Rate(7))
	stream, decoded := roundTrip(t, c, wave(zfp.Float32, shape))
	var want []byte
	for row := 4; row < 8; row++ {
		want = append(want, decoded[4*(12*row+4):][:16]...)
	}
	clear(stream[:4*14]) // the blocks before it do not matter
	got, err := c.DecodeBlock(nil, stream, 4)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func FuzzDecode(f *testing.F) {
	for i, typ := range types {
		for _, mode := range []zfp.Mode{zfp.Rate(6), zfp.Precision(64), zfp.Accuracy(9), zfp.Reversible()} {
			shape := []int{5, 2, 3, 2}[:i+1]
			stream, err := newCodec(f, typ, shape, mode).EncodeWithHeader(nil, wave(typ, shape))
			require.NoError(f, err)
			f.Add(stream)
		}
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		fuzzing.LimitAllocation(t, 16<<20+8*uint64(len(stream)))
		c, err := zfp.ParseHeader(stream)
		if err != nil {
			return
		}
		_, _, err = zfp.ParseCDValues(c.CDValues())
		require.NoError(t, err)
		if value, err := c.DecodeValue(nil, stream, len(stream)); err == nil {
			require.Len(t, value, c.Type().Size())
		}
		if c.Size() > 1<<16 {
			return
		}
		values, err := zfp.DecodeWithHeader(nil, stream)
		if err != nil {
			require.ErrorIs(t, err, zfp.ErrMalformed)
			return
		}
		_, decoded := roundTrip(t, c, values)
		c.Check(values, decoded)
	})
}

func BenchmarkCodec(b *testing.B) {
	for _, shape := range [][]int{{1 << 18}, {64, 64, 64}} {
		c, values := newCodec(b, zfp.Float32, shape, zfp.Accuracy(1e-2)), wave(zfp.Float32, shape)
		stream, decoded := roundTrip(b, c, values)
		for name, run := range map[string]func(){
			"encode": func() { _, _ = c.Encode(stream[:0], values) },
			"decode": func() { _, _ = c.Decode(decoded[:0], stream) },
			"check":  func() { c.Check(values, decoded) },
		} {
			b.Run(fmt.Sprintf("%dD/%s", len(shape), name), func(b *testing.B) {
				b.SetBytes(int64(len(values)))
				for b.Loop() {
					run()
				}
			})
		}
	}
}
