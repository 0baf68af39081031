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

	"example.org/root2h5/zfp"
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
		newSeed(build(t, writeRarities).data),
		foreign("", "n = 2"+foreignScript),
		foreign(format18+", userblock_size=512, track_order=True", `
f.attrs.update({str(i): i for i in range(8)}, huge=np.zeros(4100, "u1"))
g = f.create_group("g", track_order=False)
for i in range(46):
    g[str(i)] = f.require_dataset("d", (), "u1")`),
	}
}

// writeRarities writes what the sample lacks: the filters of plugins, an index of two levels, and a compound.
func writeRarities(root *GroupWriter) {
	for _, filters := range []Filters{{ZFP: zfp.Rate(8), Compression: Compression{Zstd, 1}}, {Compression: Compression{Codec: LZ4}}} {
		d := must(root.CreateDataset(filters.Compression.String(), DatasetSpec{Type: Float64, ChunkRows: 4, Filters: filters}))
		must(0, d.Append(encode(waves(37))))
	}
	row := must(CompoundOf(Member{Name: "n", Type: Int8}, Member{Name: "xs", Type: Int16, VarLen: true}))
	null := strings.Repeat("\x00", heapRefSize-1)
	d := must(root.CreateDataset("rows", DatasetSpec{Type: row, ChunkRows: 4}))
	data, ends := flatten([]string{"a\x02" + null + "1234", "b\x00" + null})
	must(0, d.WriteVarLenAt(d.Extend(2), data, ends))
}

// repaired returns a copy of a changed seed, in which the changes get past the checksums.
func (s seed) repaired(data []byte) []byte {
	data = bytes.Clone(data)
	for _, e := range s.checked {
		if end := e.address + e.size; end+checksumSize <= int64(len(data)) {
			appendChecksum(data[:end], int(e.address))
		}
	}
	return data
}

func (s seed) readDamaged(t *testing.T, data []byte) {
	_, err := describeBytes(s.repaired(data))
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

// These have no checksum, and a reader can do without them. libhdf5 cannot: it fails, hangs or loses chunks.
func TestDamageThatOnlyLibhdf5WouldMeet(t *testing.T) {
	data := build(t, func(root *GroupWriter) {
		require.NoError(t, root.SetAttr("empty", ""))
		require.NoError(t, appendVarLen(must(root.CreateDataset("rows", DatasetSpec{Type: VarBytes, ChunkRows: 1})), make([]string, 9)...))
		require.NoError(t, must(root.CreateDataset("ramp", DatasetSpec{Type: Int32, ChunkRows: 7})).Append(encode(ramp(7))))
	}).data
	heap, leaf, lone := bytes.Index(data, []byte("GCOL")), bytes.Index(data, []byte("TREE")), bytes.LastIndex(data, []byte("TREE"))
	firstRef, lastKey := int(le.Uint64(data[leaf+nodePrefixSize+keySize(1):])), lone+nodeSize(keySize(1), 1)-keySize(1)
	for at, want := range map[int]string{
		heap + 8:     "a collection of 4097 bytes",
		heap + 9:     "free space of 4064 bytes where 4320 are left",
		heap + 17:    "no object 1 of 0 bytes",
		heap + 40:    "free space of 4065 bytes",
		firstRef + 4: "global heap at byte 1",
		leaf + 8:     "sibling",
		leaf + 16:    "sibling",
		lone + 16:    "sibling",
		lastKey + 8:  "a key at offset 6",
		lastKey + 16: "a key at offset 1",
	} {
		data[at] ^= 1
		_, err := describeBytes(data)
		require.ErrorContains(t, err, want)
		data[at] ^= 1
	}
}
