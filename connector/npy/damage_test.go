package npy_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/connector/npy"
	"example.org/root2h5/internal/testing/fuzzing"
	"example.org/root2h5/internal/testing/layouttest"
)

// edit replaces a file, and so breaks its links.
func edit(t testing.TB, path string, change func([]byte) []byte) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, errors.Join(os.Remove(path), os.WriteFile(path, change(data), 0o600)))
}

func TestDamageIsFound(t *testing.T) {
	flip := func(data []byte) []byte { return append(data[:len(data)-1], ^data[len(data)-1]) }
	replace := func(old, with string) func([]byte) []byte {
		return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
	}
	for _, test := range []struct {
		path   string
		change func([]byte) []byte
		want   error
	}{
		{"T/eta/cumulative_length.npy", bytes.Clone, nil},
		{"T/eta/cumulative_length.npy", flip, npy.ErrChecksum},
		{"T/pt/flattened_data.npy", flip, npy.ErrChecksum},
		{"h/n.npy", flip, npy.ErrChecksum},
		{"_root2h5/meta/note", flip, npy.ErrChecksum},
		{"_root2h5/manifest.json", replace(`"entries":2`, `"entries":1`), npy.ErrChecksum},
		{"_root2h5/manifest.json", replace(`"root2h5_format":1`, `"root2h5_format":2`), errors.ErrUnsupported},
		{"_root2h5/manifest.json", replace(`"store"`, `"Store"`), npy.ErrChecksum},
		{"T/cov.npy", replace("<i2", "<u2"), npy.ErrAltered},
		{"T/cov.npy", func(data []byte) []byte { return data[:len(data)-1] }, npy.ErrAltered},
	} {
		name := write(t, sample())
		edit(t, filepath.Join(name, test.path), test.change)
		require.ErrorIs(t, verify(name, true), test.want, test.path)
	}
	name := write(t, sample())
	require.NoError(t, os.Remove(filepath.Join(name, "T/none/flattened_data.npy")))
	require.ErrorIs(t, verify(name, true), npy.ErrAltered)
}

func TestSymbolicLinksDoNotLeadOut(t *testing.T) {
	name, outside := write(t, sample()), filepath.Join(t.TempDir(), "T")
	require.NoError(t, os.Rename(filepath.Join(name, "T"), outside))
	if err := os.Symlink(outside, filepath.Join(name, "T")); err != nil {
		t.Skip("needs symbolic links")
	}
	require.ErrorContains(t, verify(name, false), "escapes")
	require.ErrorIs(t, verify(name, true), npy.ErrAltered)
}

func storeOf(t testing.TB, name string) string {
	var manifest struct{ Store json.RawMessage }
	data, err := os.ReadFile(filepath.Join(name, "_root2h5/manifest.json"))
	require.NoError(t, errors.Join(err, json.Unmarshal(data, &manifest)))
	return string(manifest.Store)
}

// forge gives a directory another manifest, with a valid checksum.
func forge(t testing.TB, name, store string) {
	edit(t, filepath.Join(name, "_root2h5/manifest.json"), func([]byte) []byte {
		return fmt.Appendf(nil, `{"root2h5_format":1,"crc32c":%d,"store":%s}`, crc32.Checksum([]byte(store), crc32.MakeTable(crc32.Castagnoli)), store)
	})
}

func TestForgedManifests(t *testing.T) {
	name := write(t, sample())
	store := storeOf(t, name)
	for _, test := range [][3]string{
		{`"T/cov.npy"`, `"../cov.npy"`, "do not match its schema"},
		{`"path":["T"]`, `"path":[".."]`, "do not match its schema"},
		{`"path":["T"]`, `"path":["T"` + strings.Repeat(`,"T"`, 100) + "]", "the limit is 100"},
		{`"_root2h5/meta/note"`, `"../note"`, "does not match its name"},
		{`"rows":3`, `"rows":9223372036854775807`, "do not match its schema"},
		{`"rows":3`, `"rows":4`, "it has 140 bytes, and had 144"},
		{`"block_rows":`, `"block_rows":99`, "do not match its schema"},
		{`"dims":[1,2]},"entries":2`, `"dims":[1,2]},"entries":9223372036854775807`, "are called for"},
		{`"path":"T",`, `"path":"T","object":true,`, "an object has one value"},
		{`"schema"`, `"other"`, "no schema"},
	} {
		forge(t, name, strings.Replace(store, test[0], test[1], 1))
		require.ErrorContains(t, verify(name, false), test[2])
	}
}

func FuzzManifest(f *testing.F) {
	name := write(f, sample())
	f.Add(storeOf(f, name), []byte("\x00\x00\x01\x00"))
	f.Fuzz(func(t *testing.T, store string, edits []byte) {
		fuzzing.LimitAllocation(t, 256<<20)
		store = layouttest.EditJSON(store, edits)
		forge(t, name, store)
		if verify(name, false) == nil {
			require.Contains(t, store, "cov", "a manifest that passes knows all the files")
		}
	})
}
