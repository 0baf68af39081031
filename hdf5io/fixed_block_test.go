package hdf5io

import (
	"bytes"
	"compress/zlib"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRunsOfEveryLengthInflate(t *testing.T) {
	for length := 1; length < 3*longestMatch; length++ {
		plane := slices.Concat(bytes.Repeat([]byte{byte(length)}, length), bytes.Repeat([]byte{^byte(length)}, 300), []byte{1, 2})
		coded := deflate(plane, 1, 1)
		require.Less(t, len(coded), 32)
		require.Equal(t, plane, must(io.ReadAll(must(zlib.NewReader(bytes.NewReader(coded))))))
	}
}
