package lzma

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"

	library "github.com/mikelolasagasti/xz"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"
	encoder "github.com/ulikunitz/xz/lzma"
)

// plainHeader is the flags and filter of a block whose dictionary, 64 KiB, covers any fuzzed size.
var plainHeader = []byte{0, filterLZMA2, 1, 8}

// chunksOf returns data as a bare LZMA2 stream.
func chunksOf(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	w, err := encoder.Writer2Config{DictCap: 1 << 16}.NewWriter2(&out)
	require.NoError(t, err)
	_, err = w.Write(data)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.Bytes()
}

// wrap returns a stream of one block with no check, so that only the chunks decide whether it is valid.
func wrap(header, chunks []byte, size int) []byte {
	flags := []byte{0, checkNone}
	header = slices.Concat([]byte{byte((len(header) + 4) / 4)}, header, make([]byte, padding(len(header)+1)))
	header = appendCRC32(header, header)
	s := stream{blocks: 1}
	s.records = binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(header)+len(chunks))), uint64(size))
	return slices.Concat([]byte(headerMagic), appendCRC32(flags, flags),
		header, chunks, make([]byte, padding(len(chunks))), s.indexAndFooter())
}

// libraryDecode reports whether the library finds exactly size bytes in stream.
func libraryDecode(stream []byte, size int) (data []byte, ok bool) {
	r, err := library.NewReader(bytes.NewReader(stream), 0)
	if err != nil {
		return nil, false
	}
	data, err = io.ReadAll(io.LimitReader(r, int64(size)+1))
	return data, err == nil && len(data) == size
}

func requireAgreement(t *testing.T, stream []byte, size int) {
	want, ok := libraryDecode(stream, size)
	eachVersion(func(version string) {
		got, err := decodeFenced(t, stream, size)
		// The library knows more filters, reads further streams and, unlike liblzma, skips a chunk's first byte.
		if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, errTrailing) || errors.Is(err, errChunkStart) {
			return
		}
		require.Equal(t, ok, err == nil, "%s: %v", version, err)
		if ok {
			require.Equal(t, want, got, version)
		}
	})
}

func FuzzStream(f *testing.F) {
	f.Add(compress(f, xz.WriterConfig{NoCheckSum: true}, mixture(900)), uint16(900))
	f.Add(compress(f, xz.WriterConfig{BlockSize: 50}, mixture(120)), uint16(120))
	f.Fuzz(func(t *testing.T, stream []byte, size uint16) { requireAgreement(t, stream, int(size)) })
}

func FuzzChunks(f *testing.F) {
	for _, data := range [][]byte{mixture(3000), basket(200), noise(40), make([]byte, 2000)} {
		f.Add(chunksOf(f, data), uint16(len(data)))
	}
	f.Fuzz(func(t *testing.T, chunks []byte, size uint16) {
		requireAgreement(t, wrap(plainHeader, chunks, int(size)), int(size))
	})
}

// FuzzRoundTrip reaches the valid streams that mutating compressed bytes seldom does.
func FuzzRoundTrip(f *testing.F) {
	f.Add(mixture(1500))
	f.Add(basket(200))
	f.Fuzz(func(t *testing.T, data []byte) {
		requireDecodes(t, data, wrap(plainHeader, chunksOf(t, data), len(data)))
	})
}
