package lzma

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	library "github.com/mikelolasagasti/xz"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"
	encoder "github.com/ulikunitz/xz/lzma"
)

// mixture returns n bytes of literals and of matches at all distances, new and recent.
func mixture(n int) []byte {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	data, recent := []byte{7}, [4]int{1, 1, 1, 1}
	for len(data) < n {
		for range random.IntN(3) {
			data = append(data, byte(random.ExpFloat64()*40))
		}
		which := random.IntN(len(recent))
		if random.IntN(2) == 0 {
			recent[which] = 1 + random.IntN(min(len(data), 1<<random.IntN(20)))
		}
		for range 1 + random.IntN(1<<random.IntN(10)) {
			data = append(data, data[len(data)-recent[which]])
		}
	}
	return data[:n]
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

// basket returns n floats as NanoAOD stores them: big-endian, with a short mantissa.
func basket(n int) (data []byte) {
	random := rand.New(rand.NewPCG(3, 4))
	for range n {
		data = binary.BigEndian.AppendUint32(data, math.Float32bits(float32(20*random.ExpFloat64()))&^0x1fff)
	}
	return data
}

func compress(t testing.TB, config xz.WriterConfig, data []byte) []byte {
	var out bytes.Buffer
	config.DictCap = 1 << 20
	w, err := config.NewWriter(&out)
	require.NoError(t, err)
	_, err = w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.Bytes()
}

// decodeFenced calls DecodeXZ, and fails the test if that writes outside its buffer.
func decodeFenced(t *testing.T, stream []byte, size int) ([]byte, error) {
	fence := bytes.Repeat([]byte{0xa5}, 512)
	all := slices.Concat(fence, make([]byte, size), fence)
	dst := all[len(fence):][:size]
	err := DecodeXZ(dst, stream)
	require.Equal(t, fence, all[:len(fence)])
	require.Equal(t, fence, all[len(fence)+size:])
	return dst, err
}

func requireDecodes(t *testing.T, want, stream []byte) {
	t.Helper()
	eachVersion(func(version string) {
		got, err := decodeFenced(t, stream, len(want))
		require.NoError(t, err, version)
		require.True(t, bytes.Equal(want, got), version)
	})
}

func TestContents(t *testing.T) {
	for name, data := range map[string][]byte{
		"empty":               {},
		"one byte":            {1},
		"floats":              basket(60000),
		"matches":             mixture(600000),
		"chunks full of runs": make([]byte, 5<<20),
		"stored chunks":       slices.Concat(noise(140000), mixture(9000), noise(300000)[140000:], mixture(9001)),
	} {
		t.Run(name, func(t *testing.T) { requireDecodes(t, data, compress(t, xz.WriterConfig{}, data)) })
	}
}

func TestPeriodsUpToTheEndOfTheBuffer(t *testing.T) {
	for period := 1; period <= 34; period++ {
		data := bytes.Repeat(noise(period), 2000)[:1500+9*period]
		// Further blocks keep the end of the input far away.
		data = slices.Concat(data, noise(100))
		requireDecodes(t, data, compress(t, xz.WriterConfig{BlockSize: int64(len(data) - 100)}, data))
	}
}

func TestEveryProperty(t *testing.T) {
	data := mixture(20000)
	for lc := range maxContextBits + 1 {
		for lp := range maxContextBits + 1 - lc {
			for pb := range maxPositionBits + 1 {
				config := xz.WriterConfig{Properties: &encoder.Properties{LC: lc, LP: lp, PB: pb}}
				requireDecodes(t, data, compress(t, config, data))
			}
		}
	}
}

func TestChecksAndBlocks(t *testing.T) {
	data := mixture(10000)
	for _, config := range []xz.WriterConfig{
		{NoCheckSum: true},
		{CheckSum: xz.CRC32, BlockSize: 999},
		{CheckSum: xz.CRC64, BlockSize: 4000},
	} {
		requireDecodes(t, data, compress(t, config, data))
	}
}

func TestDictionaryResetWithinABlock(t *testing.T) {
	parts := [][]byte{mixture(1001), noise(303), mixture(2002)}
	var chunks []byte
	for _, part := range parts {
		chunks = append(chunks, chunksOf(t, part)...)
		chunks = chunks[:len(chunks)-1]
	}
	want := slices.Concat(parts...)
	requireDecodes(t, want, wrap(plainHeader, append(chunks, controlEnd), len(want)))
}

func TestBlockHeaders(t *testing.T) {
	chunks := []byte{controlStoredFirst, 0, 1, 'h', 'i', controlEnd}
	for name, c := range map[string]struct {
		header []byte
		want   error
	}{
		"both sizes":         {[]byte{0xc0, 6, 2, filterLZMA2, 1, 0}, nil},
		"wrong compressed":   {[]byte{0x40, 7, filterLZMA2, 1, 0}, errBlockHeader},
		"wrong uncompressed": {[]byte{0x80, 3, filterLZMA2, 1, 0}, errBlockHeader},
		"padded number":      {[]byte{0x80, 0x82, 0, filterLZMA2, 1, 0}, errBlockHeader},
		"huge dictionary":    {[]byte{0, filterLZMA2, 1, 41}, errBlockHeader},
		"bad padding":        {[]byte{0, filterLZMA2, 1, 0, 9}, errBlockHeader},
		"delta filter":       {[]byte{1, 3, 1, 0, filterLZMA2, 1, 0}, errors.ErrUnsupported},
		"reserved flag":      {[]byte{4, filterLZMA2, 1, 0}, errors.ErrUnsupported},
	} {
		assert.ErrorIs(t, DecodeXZ(make([]byte, 2), wrap(c.header, chunks, 2)), c.want, name)
	}
}

func TestErrors(t *testing.T) {
	data := mixture(5000)
	stream := compress(t, xz.WriterConfig{CheckSum: xz.CRC32}, data)
	require.ErrorIs(t, DecodeXZ(make([]byte, 5001), stream), errTooShort)
	require.ErrorIs(t, DecodeXZ(make([]byte, 4999), stream), errTooLong)

	dst := make([]byte, 5000)
	require.ErrorIs(t, DecodeXZ(dst, slices.Concat(stream, []byte{0})), errTrailing)
	require.ErrorIs(t, DecodeXZ(dst, compress(t, xz.WriterConfig{CheckSum: xz.SHA256}, data)), errors.ErrUnsupported)
	eachVersion(func(version string) {
		for at := range stream {
			require.ErrorIs(t, DecodeXZ(dst, stream[:at]), errTruncated, "%s: %d bytes", version, at)
			for bit := range 8 {
				stream[at] ^= 1 << bit
				_, err := decodeFenced(t, stream, len(data))
				require.Error(t, err, "%s: bit %d of byte %d", version, bit, at)
				stream[at] ^= 1 << bit
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	data := basket(10000)
	stream, dst := compress(b, xz.WriterConfig{CheckSum: xz.CRC32}, data), make([]byte, len(data))
	run := func(name string, decode func() error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				require.NoError(b, decode())
			}
		})
	}
	eachVersion(func(version string) { run(version, func() error { return DecodeXZ(dst, stream) }) })

	r, err := library.NewReader(nil, 0)
	require.NoError(b, err)
	run("library", func() error {
		if err := r.Reset(bytes.NewReader(stream)); err != nil {
			return err
		}
		_, err := io.ReadFull(r, dst)
		return err
	})
}
