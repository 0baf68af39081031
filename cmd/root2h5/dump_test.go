package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDumpAndStatsGoOnAfterALateEntryThatDoesNotFit(t *testing.T) {
	const oddEntry = 20
	name := filepath.Join(t.TempDir(), "odd.root")
	succeed(t, "export", testdata+"nano.root", "--keep", "nJet,Jet_pt,Jet_eta", "--compress", "none", "-o", name)
	want := strings.Split(succeed(t, "dump", name), "\n")
	wantStats := succeed(t, "stats", name, "--keep", "nJet,Jet_pt", "--batch", "5", "--json")

	// One entry of Jet_eta gives a byte to the next, so neither is a whole number of floats.
	file, err := os.ReadFile(name)
	require.NoError(t, err)
	const wideKeySize, keyLenAt, lastBeforeEnd = 34, 14, 5
	key := file[bytes.Index(file, []byte("\x07TBasket\x07Jet_eta"))-wideKeySize:]
	last := binary.BigEndian.Uint32(key[binary.BigEndian.Uint16(key[keyLenAt:])-lastBeforeEnd:])
	offset := key[last+4+4*(oddEntry+1):]
	binary.BigEndian.PutUint32(offset, binary.BigEndian.Uint32(offset)-1)
	require.NoError(t, os.WriteFile(name, file, 0o600))

	got := strings.Split(succeed(t, "dump", name, "--batch", "5"), "\n")
	require.Len(t, got, len(want))
	assert.Equal(t, want[:oddEntry], got[:oddEntry])
	for entry := oddEntry; entry < len(got)-1; entry++ {
		assert.Contains(t, got[entry], fmt.Sprintf(`"@entry":%d,`, entry))
		assert.Contains(t, got[entry], `"Jet_eta":{"base64":`)
	}
	assert.Equal(t, wantStats, succeed(t, "stats", name, "--batch", "5", "--json"))
}
