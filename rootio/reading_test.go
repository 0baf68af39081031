package rootio

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadingsOfAKey(t *testing.T) {
	data, err := os.ReadFile("../testdata/undescribed.root")
	require.NoError(t, err)
	for want, options := range map[string]Options{"list<list<int32>>": {}, "opaque": {FirstRevision: true}} {
		f, err := Open(bytes.NewReader(data), int64(len(data)), "undescribed.root", options)
		require.NoError(t, err)
		enums, err := f.decode(f.Keys[slices.IndexFunc(f.Keys, func(k *Key) bool { return k.name == "enums" })])
		require.NoError(t, err)
		assert.Equal(t, want, enums.Get("layers").Type().String())
	}
}
