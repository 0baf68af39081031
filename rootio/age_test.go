package rootio_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/rootio"
)

func TestFileOfROOT2IsTooOld(t *testing.T) {
	const versionAt, streamersAt = 4, 37
	for name, streamers := range map[string]uint32{"no streamer infos": 0, "other bytes in their place": 77} {
		data := readFixture(t, "corners.root")
		binary.BigEndian.PutUint32(data[versionAt:], 22503)
		binary.BigEndian.PutUint32(data[streamersAt:], streamers)
		setClassVersion(t, data, "Events", 4)
		f, err := openBytes(data, rootio.Options{})
		if err == nil {
			_, err = f.Tree(keyOf(t, f, "Events"))
		}
		require.ErrorIs(t, err, errors.ErrUnsupported, name)
		require.ErrorContains(t, err, "ROOT 2.25/03 wrote the file, and versions before 3.01 are too old", name)
		assert.NotContains(t, err.Error(), "damaged", name)
	}
}

// setClassVersion changes the version of the object of a key, in a file that is not compressed.
func setClassVersion(t *testing.T, data []byte, name string, version uint16) {
	const keyLenAt, classAt, byteCountSize = 14, 26, 4
	key := bytes.Index(data, fmt.Appendf(nil, "\x05TTree%c%s", len(name), name)) - classAt
	require.Positive(t, key)
	keyLen := int(binary.BigEndian.Uint16(data[key+keyLenAt:]))
	binary.BigEndian.PutUint16(data[key+keyLen+byteCountSize:], version)
}
