package inflate

import (
	"bytes"
	"compress/zlib"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample(n int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(random.ExpFloat64() * 3)
	}
	return data
}

func compress(t testing.TB, data []byte, level int) []byte {
	var out bytes.Buffer
	w, err := zlib.NewWriterLevel(&out, level)
	require.NoError(t, err)
	_, err = w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.Bytes()
}

func bare(stream []byte) []byte { return stream[2 : len(stream)-4] }

func TestSizesAroundTheWindow(t *testing.T) {
	for _, level := range []int{zlib.HuffmanOnly, zlib.NoCompression, zlib.BestSpeed, zlib.DefaultCompression} {
		for _, n := range []int{0, 1, 100, 32767, 32768, 32769, 200000} {
			data := sample(n)
			stream := compress(t, data, level)

			got := make([]byte, n)
			require.NoError(t, Zlib(got, stream))
			require.Equal(t, data, got)
			clear(got)
			require.NoError(t, Raw(got, bare(stream)))
			require.Equal(t, data, got)

			require.EqualError(t, Zlib(make([]byte, n+1), stream), "zlib: output is shorter than declared")
			if n > 0 {
				require.EqualError(t, Raw(got[1:], bare(stream)), "deflate: output is longer than declared")
			}
		}
	}
}

func TestDamage(t *testing.T) {
	stream, dst := compress(t, sample(500), zlib.BestSpeed), make([]byte, 500)
	for n := range stream {
		require.EqualError(t, Zlib(dst, stream[:n]), "zlib: truncated stream", "%d bytes", n)
	}
	changed := func(at int) []byte {
		s := slices.Clone(stream)
		s[at] ^= 1
		return s
	}
	require.EqualError(t, Zlib(dst, changed(1)), "zlib: invalid header")
	require.EqualError(t, Zlib(dst, changed(len(stream)-1)), "zlib: invalid checksum")
	require.ErrorContains(t, Raw(dst, []byte{0x07}), "corrupt input")
	require.ErrorIs(t, Zlib(dst, []byte{0x78, 0x20}), errors.ErrUnsupported)
	assert.NoError(t, Zlib(dst, stream), "a decoder that has failed is fit for reuse")
}

func FuzzZlib(f *testing.F) {
	f.Add(compress(f, sample(300), zlib.BestSpeed), uint16(300))
	f.Add(compress(f, sample(20), zlib.NoCompression), uint16(20))
	f.Fuzz(func(t *testing.T, stream []byte, size uint16) {
		got := make([]byte, size)
		if Zlib(got, stream) != nil {
			return
		}
		r, err := zlib.NewReader(bytes.NewReader(stream))
		require.NoError(t, err)
		want, err := io.ReadAll(r)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}
