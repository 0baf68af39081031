//go:build !race

// These read on one goroutine, so the race detector would only make them slow.

package hdf5io

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// seed is a small valid file.
type seed struct {
	data    []byte
	checked []extent // the structures that end in a checksum, without it
}

var checkedSignatures = regexp.MustCompile("HDF\r\n|OHDR|OCHK|FRHP|FHIB|BTHD|BTIN|BTLF")

func newSeed(data []byte) seed {
	s := seed{data: data}
	for _, match := range checkedSignatures.FindAllIndex(data, -1) {
		start := match[0]
		if data[start] == 'H' {
			start--
		}
		for end := match[1]; end+checksumSize <= len(data); end++ {
			if lookup3(data[start:end]) == le.Uint32(data[end:]) {
				s.checked = append(s.checked, extent{int64(start), int64(end - start)})
				break
			}
		}
		if bytes.HasPrefix(data[start:], []byte("FRHP")) {
			data[start+9] &^= fractalBlockChecksums
		}
	}
	return s
}

// seeds returns files that between them have every structure that can be read.
func seeds(t testing.TB) []seed {
	foreign := func(arguments, script string) seed {
		path, _ := h5pyWrites(t, arguments, script)
		return newSeed(must(os.ReadFile(path)))
	}
	return []seed{
		newSeed(sample(t, 20).data),
		foreign("", "n = 2"+foreignScript),
		foreign(format18+", userblock_size=512, track_order=True", `
f.attrs.update({str(i): i for i in range(8)}, huge=np.zeros(4100, "u1"))
g = f.create_group("g", track_order=False)
for i in range(46):
    g[str(i)] = f.require_dataset("d", (), "u1")`),
	}
}

// readDamaged reads a changed copy of the seed, and lets the changes get past the checksums.
func (s seed) readDamaged(t *testing.T, data []byte) {
	data = bytes.Clone(data)
	for _, e := range s.checked {
		if end := e.address + e.size; end+checksumSize <= int64(len(data)) {
			appendChecksum(data[:end], int(e.address))
		}
	}
	_, err := describeBytes(data)
	// A damaged soft link may lead nowhere, or through a dataset.
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !strings.HasSuffix(err.Error(), "is not a group") {
		requireFormatError(t, err)
	}
}

func TestEveryByteDamaged(t *testing.T) {
	t.Parallel()
	for _, s := range seeds(t) {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			data := s.data
			for i, b := range data {
				if b != 0 || i > 0 && data[i-1] != 0 {
					for _, data[i] = range []byte{b - 1, 0xff} {
						s.readDamaged(t, data)
					}
					data[i] = b
				}
			}
		})
	}
}

func TestDamagedFractalHeapShows(t *testing.T) {
	t.Parallel()
	path, _ := h5pyWrites(t, format18, `f.attrs.update({f"name {i}": i for i in range(9)})`)
	_, err := openBytes(bytes.ReplaceAll(must(os.ReadFile(path)), []byte("name 8"), []byte("name 9")))
	require.ErrorIs(t, err, errChecksum)
}

func FuzzRead(f *testing.F) {
	all := seeds(f)
	for i, s := range all {
		f.Add(uint8(i), s.data)
	}
	f.Fuzz(func(t *testing.T, from uint8, data []byte) { all[int(from)%len(all)].readDamaged(t, data) })
}
