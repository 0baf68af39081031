package rootzip

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"
)

var tags = []string{"ZL", "XZ", "L4", "ZS", "CS"}

func sample(n int) []byte {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	data := make([]byte, n)
	for i := 0; i < n; i += 4 {
		data[i] = byte(random.ExpFloat64() * 3)
	}
	return data
}

func encode(t testing.TB, tag string, data []byte) []byte {
	var (
		out bytes.Buffer
		w   io.WriteCloser
		err error
	)
	switch tag {
	case "ZL":
		w = zlib.NewWriter(&out)
	case "XZ":
		w, err = xz.WriterConfig{DictCap: 1 << 16, CheckSum: xz.CRC32}.NewWriter(&out)
	case "ZS":
		w, err = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1))
	case "CS":
		w, err = flate.NewWriter(&out, flate.BestSpeed)
	case "L4":
		packed := make([]byte, lz4.CompressBlockBound(len(data)))
		n, err := lz4.CompressBlock(data, packed, nil)
		require.NoError(t, err)
		return append(binary.BigEndian.AppendUint64(nil, xxhash.Sum64(packed[:n])), packed[:n]...)
	}
	require.NoError(t, err)
	_, err = w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.Bytes()
}

func frame(tag string, payload []byte, size int) []byte {
	b := append([]byte(tag), 1)
	for _, n := range []int{len(payload), size} {
		b = append(b, byte(n), byte(n>>8), byte(n>>16))
	}
	return append(b, payload...)
}

func TestRecordOfManyBlocksFromManyGoroutines(t *testing.T) {
	var record, want []byte
	for _, n := range []int{1, 1000, 200000} {
		for _, tag := range tags {
			data := sample(n)
			record = append(record, frame(tag, encode(t, tag, data), n)...)
			want = append(want, data...)
		}
	}
	size, err := Size(record)
	require.NoError(t, err)
	require.Len(t, want, size)

	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			got := make([]byte, size+64)
			if assert.NoError(t, Decompress(got[:size], record)) {
				assert.Equal(t, slices.Concat(want, make([]byte, 64)), got, "spare capacity is not written")
			}
		})
	}
	group.Wait()
}

func TestWrongSizes(t *testing.T) {
	for _, tag := range tags {
		// The larger zstd frame does not state its size.
		for _, n := range []int{1000, 200000} {
			payload := encode(t, tag, sample(n))
			require.ErrorContains(t, Decompress(make([]byte, n+1), frame(tag, payload, n+1)), "shorter than declared", tag)
			require.Error(t, Decompress(make([]byte, n-1), frame(tag, payload, n-1)), tag)
			require.ErrorContains(t, Decompress(make([]byte, n+1), frame(tag, payload, n)), "expected", tag)
		}
	}
}

func TestChecksums(t *testing.T) {
	for _, c := range []struct {
		tag, want string
		fromEnd   int
	}{
		{"ZL", "zlib: invalid checksum", 1},
		{"XZ", "xz: invalid checksum", 25},
		{"L4", "lz4: invalid checksum", 1},
		{"ZS", "zstd: invalid checksum", 1},
	} {
		record := frame(c.tag, encode(t, c.tag, sample(1000)), 1000)
		record[len(record)-c.fromEnd] ^= 1
		assert.EqualError(t, Decompress(make([]byte, 1000), record), c.want)
	}
}

func TestTruncation(t *testing.T) {
	dst := make([]byte, 300)
	for _, tag := range tags {
		payload := encode(t, tag, sample(len(dst)))
		for n := range payload {
			require.Error(t, Decompress(dst, frame(tag, payload[:n], len(dst))), "%s payload of %d bytes", tag, n)
		}
		record := frame(tag, payload, len(dst))
		for n := 1; n < len(record); n++ {
			_, err := Size(record[:n])
			require.ErrorContains(t, err, "cut off")
		}
	}
}

func TestUnknownAlgorithm(t *testing.T) {
	_, err := Size(frame("BR", nil, 0))
	require.ErrorIs(t, err, errors.ErrUnsupported)
	_, err = Size(make([]byte, headerSize))
	require.EqualError(t, err, `invalid compressed block header "\x00\x00"`)
}

func TestNoAllocationOnceWarm(t *testing.T) {
	dst := make([]byte, 30000)
	for _, tag := range tags {
		record := frame(tag, encode(t, tag, sample(len(dst))), len(dst))
		// The best run counts, because a pool may drop a decoder at any time.
		fewest := 1.0
		for range 30 {
			fewest = min(fewest, testing.AllocsPerRun(1, func() { _ = Decompress(dst, record) }))
		}
		assert.Zero(t, fewest, tag)
	}
}

func FuzzDecompress(f *testing.F) {
	for _, tag := range tags {
		f.Add(frame(tag, encode(f, tag, sample(400)), 400))
	}
	f.Fuzz(func(t *testing.T, record []byte) {
		size, err := Size(record)
		if err != nil || size > 1<<20 {
			require.Error(t, Decompress(nil, record))
			return
		}
		// A success must not depend on what the buffer held.
		zeros, ones := make([]byte, size), bytes.Repeat([]byte{0xff}, size)
		if Decompress(zeros, record) == nil {
			require.NoError(t, Decompress(ones, record))
			require.Equal(t, zeros, ones)
		}
	})
}
