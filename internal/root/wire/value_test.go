package wire

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/fuzzing"
)

func u32(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

// counted puts a byte count before some bytes.
func counted(parts ...string) string {
	body := strings.Join(parts, "")
	return u32(byteCountFlag|len(body)) + body
}

const versionOne = "\x00\x01"

func class(name string, declarations ...string) *Streamer {
	s := &Streamer{Name: name, Version: 1}
	for _, d := range declarations {
		s.Elements = append(s.Elements, parseDeclaration(d))
	}
	return s
}

func TestOldMemberwiseForms(t *testing.T) {
	pointed := class("Pointed", "vector<Hit> hits", "int after")
	pointed.Elements[0].TypeName += "*"
	catalog := NewCatalog(class("Hit", "string name"), class("Held", "vector<Hit> hits", "int after"), pointed)
	oneHit := u32(1) + counted("\x00\x06\x01a")
	for name, test := range map[string]struct {
		class, list string
		hits        int
	}{
		"members of no items have headers": {"Held", counted("\x40\x06", u32(0), counted("\x00\x06")), 0},
		"and then they had none":           {"Held", counted("\x40\x07", u32(0)), 0},
		"items gained a version":           {"Held", counted("\x40\x08", versionOne, oneHit), 1},
		"but not yet behind a pointer":     {"Pointed", counted("\x40\x08", oneHit), 1},
	} {
		v, err := Decode(catalog, test.class, []byte(counted(versionOne, test.list, u32(7))), 0)
		require.NoError(t, err, name)
		assert.Len(t, slices.Collect(v.Get("hits").Items()), test.hits, name)
		assert.EqualValues(t, 7, v.Get("after").Int(), name)
		require.NoError(t, v.Err(), name)
	}
}

func TestMapOfArraysOfContainers(t *testing.T) {
	pair := class("pair<int,Two>", "int first", "vector<int> second")
	pair.Elements[1].Dims = []int{2}
	v, err := Decode(NewCatalog(pair), "map<int,Two>", []byte(u32(1)+u32(5)+u32(0)+u32(1)+u32(7)), 0)
	require.NoError(t, err)
	eventstest.RequireWellFormed(t, v.col, 1)
	lists := slices.Collect(slices.Collect(v.Items())[0].Get("second").Items())
	assert.Equal(t, []int64{7}, lists[1].Ints())
}

// Objects of an undescribed class, each inside the last and each with a pointer to it, would take quadratic space.
func TestOverlappingObjectsAreRefused(t *testing.T) {
	const depth, firstAt, headSize = 200, 6, 10
	var nested, references string
	for i := range depth {
		nested = counted(u32(newClassTag), "X\x00", nested)
		references += u32(firstAt + i*headSize + tagOffset)
	}
	catalog := NewCatalog(class("Top", "X* outermost", "X* all[200]"))
	_, err := Decode(catalog, "Top", []byte(counted(versionOne, nested, references)), 0)
	require.ErrorContains(t, err, "overlap")
}

func TestClassThatContainsItselfTwice(t *testing.T) {
	catalog := NewCatalog(class("Twice", "Twice a", "Twice b"))
	v, err := Decode(catalog, "Twice", []byte(counted(versionOne, counted("\x00\x02"), counted("\x00\x02"))), 0)
	require.NoError(t, err)
	assert.Equal(t, counted("\x00\x02"), string(v.Get("b").Opaque()))
}

// recordOf finds the record that follows a key's names, in an uncompressed file.
func recordOf(t testing.TB, file []byte, names string) (record []byte, keyLen int) {
	const fixedPart = 26
	at := bytes.Index(file, []byte(names)) - fixedPart
	require.Positive(t, at)
	keyLen = fixedPart + len(names)
	return file[at+keyLen : at+int(binary.BigEndian.Uint32(file[at:]))], keyLen
}

// FuzzDecode changes an object and its description together.
func FuzzDecode(f *testing.F) {
	file, err := os.ReadFile("../../../testdata/corners.root")
	require.NoError(f, err)
	infos, infosKeyLen := recordOf(f, file, "\x05TList\x0cStreamerInfo\x12Doubly linked list")
	event, keyLen := recordOf(f, file, "\x05Event\x05event\x00")
	catalog, err := ParseCatalog(infos, infosKeyLen)
	require.NoError(f, err)
	v, err := Decode(catalog, "Event", event, keyLen)
	require.NoError(f, err)
	require.EqualValues(f, 2, v.Get("n").Int())

	f.Add(infos, event)
	f.Add([]byte{}, event)
	f.Fuzz(func(t *testing.T, infos, event []byte) {
		fuzzing.LimitAllocation(t, 256<<20)
		described, err := ParseCatalog(infos, infosKeyLen)
		if err != nil {
			described = catalog
		}
		if v, err := Decode(described, "Event", event, keyLen); err == nil {
			eventstest.RequireWellFormed(t, &v.root.product, 1)
		}
	})
}

func TestLongNamesWeighOnTheLimitOfMembers(t *testing.T) {
	long := strings.Repeat("n", maxName-1)
	fuzzing.LimitAllocation(t, 512<<20)
	k := NewCompiler(NewCatalog(class("Twice", "Twice a"+long, "Twice b"+long)), new(Facts))
	k.Object("Twice", "")
	assert.InEpsilon(t, MaxMembers, k.Members(), 0.1)
}
