package mpi

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMailboxRestoresOrderAndDropsRepeats(t *testing.T) {
	box := newMailbox()
	for want, arrivals := range [][]int64{{2, 0, 0, 2}, {0, 1}, {1}} {
		for _, serial := range arrivals {
			box.put(message{header: header{serial: serial}})
		}
		m, err := box.take(t.Context(), lane{}, func() { t.Error("the message has come") })
		require.NoError(t, err)
		assert.EqualValues(t, want, m.serial)
	}
	assert.Empty(t, box.slots)
}

func FuzzHeader(f *testing.F) {
	for _, name := range []string{"3-2-1-4-500", "3-2-1-4-500.part", "3-7-1-4-500", "3-2-1-4--5", ".nfs0001"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if h, ok := parseHeader(name); ok {
			assert.Regexp(t, `^\d+-[0-6]--?\d+--?\d+-\d+$`, name)
			assert.NotEmpty(t, h.kind.String())
		}
	})
}

func FuzzUnpack(f *testing.F) {
	f.Add(packParts([][]byte{nil, []byte("abc")}), uint8(2))
	f.Add([]byte{5, 0x80}, uint8(1))
	f.Fuzz(func(t *testing.T, packed []byte, n uint8) {
		if parts, err := unpackParts(packed, int(n)); err == nil {
			again, err := unpackParts(packParts(parts), int(n))
			require.NoError(t, err)
			assert.Equal(t, parts, again)
		}
		if counts, err := unpackCounts(packed); err == nil {
			again, err := unpackCounts(appendCounts(nil, counts))
			require.NoError(t, err)
			assert.Equal(t, counts, again)
		}
	})
}
