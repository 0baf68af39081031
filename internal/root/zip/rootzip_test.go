package zip

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"

	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/testing/fuzzing"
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
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if got, err := Decompress(record, int64(len(want))); assert.NoError(t, err) {
				assert.Equal(t, want, got)
			}
		})
	}
	group.Wait()
}

func failure(record []byte, size int) error {
	data, err := Decompress(record, int64(size))
	pool.Bytes.Put(data)
	return err
}

func TestWrongSizes(t *testing.T) {
	for _, tag := range tags {
		// The larger zstd frame does not state its size.
		for _, n := range []int{1000, 200000} {
			payload := encode(t, tag, sample(n))
			require.ErrorContains(t, failure(frame(tag, payload, n+1), n+1), "shorter than declared", tag)
			require.Error(t, failure(frame(tag, payload, n-1), n-1), tag)
			require.ErrorContains(t, failure(frame(tag, payload, n), n+1), "should hold", tag)
		}
	}
}

const largestBlock = 1<<24 - 1

func TestClaimsAreRefusedBeforeAllocating(t *testing.T) {
	fuzzing.LimitAllocation(t, 4<<20)
	for _, tag := range tags {
		record := bytes.Repeat(frame(tag, make([]byte, 100), largestBlock), 100)
		require.ErrorContains(t, failure(record, 100*largestBlock), "of 100 bytes cannot hold", tag)
	}
	_, err := Decompress(nil, MaxSize+1)
	require.ErrorContains(t, err, "the limit is 4294967296")
	require.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestBestRatiosAreAccepted(t *testing.T) {
	zeros := make([]byte, 1<<22)
	for _, tag := range tags {
		require.NoError(t, failure(frame(tag, encode(t, tag, zeros), len(zeros)), len(zeros)), tag)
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
		assert.EqualError(t, failure(record, 1000), c.want)
	}
}

func TestTruncation(t *testing.T) {
	const size = 300
	for _, tag := range tags {
		payload := encode(t, tag, sample(size))
		for n := range payload {
			require.Error(t, failure(frame(tag, payload[:n], size), size), "%s payload of %d bytes", tag, n)
		}
		record := frame(tag, payload, size)
		for n := 1; n < len(record); n++ {
			require.ErrorContains(t, failure(record[:n], size), "cut off")
		}
	}
}

func TestUnknownAlgorithm(t *testing.T) {
	require.ErrorIs(t, failure(frame("BR", nil, 0), 0), errors.ErrUnsupported)
	require.EqualError(t, failure(make([]byte, headerSize), 0), `invalid compressed block header "\x00\x00"`)
}

func TestNoAllocationOnceWarm(t *testing.T) {
	const size = 30000
	for _, tag := range tags {
		record := frame(tag, encode(t, tag, sample(size)), size)
		// The best run counts, because a pool may drop a decoder at any time.
		fewest := 1.0
		for range 30 {
			fewest = min(fewest, testing.AllocsPerRun(1, func() { _ = failure(record, size) }))
		}
		assert.Zero(t, fewest, tag)
	}
}

func FuzzDecompress(f *testing.F) {
	for _, tag := range tags {
		f.Add(frame(tag, encode(f, tag, sample(400)), 400), uint16(400))
	}
	f.Fuzz(func(t *testing.T, record []byte, size uint16) {
		fuzzing.LimitAllocation(t, 16<<20)
		first, err := Decompress(record, int64(size))
		if err != nil {
			return
		}
		// A success must not depend on what the buffer held.
		want := bytes.Clone(first)
		for i := range first {
			first[i] ^= 0xff
		}
		pool.Bytes.Put(first)
		second, err := Decompress(record, int64(size))
		require.NoError(t, err)
		require.True(t, bytes.Equal(want, second))
	})
}
