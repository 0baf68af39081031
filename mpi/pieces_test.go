//go:build mpi

package mpi

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPiecesJoinInAnyOrder(t *testing.T) {
	for _, length := range []int{0, 1, maxPiece, 2*maxPiece + 1} {
		data := noise(0, length)
		var pieces [][]byte
		for prefix, piece := range splitMessage(header{length: length}, data) {
			pieces = append(pieces, slices.Concat(prefix, piece))
		}
		a := assembler{}
		for i, piece := range slices.Backward(pieces) {
			whole, err := a.add(piece)
			require.NoError(t, err)
			require.Equal(t, i == 0, whole != nil)
			if whole != nil {
				got, _ := whole.load()
				assert.True(t, bytes.Equal(data, got))
			}
		}
		assert.Empty(t, a)
	}
}

func FuzzPiece(f *testing.F) {
	f.Add([]byte("1-0-0-1-5\x00\x02abc"))
	f.Add([]byte("1-0-0-1-5\x00\x03abc"))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if h, at, piece, err := parsePiece(packed); err == nil {
			assert.LessOrEqual(t, at+len(piece), h.length)
		}
	})
}
