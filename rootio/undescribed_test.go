package rootio_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

func loadWith(t *testing.T, data []byte, options rootio.Options) *eventstest.Source {
	f, err := openBytes(data, options)
	require.NoError(t, err)
	return loadTree(t, f, "Events")
}

func TestWhatDescriptionsLeaveOpen(t *testing.T) {
	tree := loadWith(t, readFixture(t, "undescribed.root"), rootio.Options{})
	enums := `{"flag":3000000000,"flags":[3000000000,3000000000],"port":65535,"ports":[65535,65535],
		"byPort":[{"first":65534,"second":1},{"first":65535,"second":0}],"layers":[[1,2],[1,2]],
		"signs":[-1,-1],"nestedSigns":[[-1],[-1]],"masks":[5,5],"nestedMasks":[[5000000000],[5000000000]],"after":41}`
	for product, want := range map[string]string{
		"colours": `[-2,7]`, "enums": enums, "enumsSplit.": enums,
		"maps": `{"weights":[{"first":-2,"second":0.5},{"first":7,"second":1.5}],
			"points":[{"first":-2,"second":{"x":0.25}},{"first":7,"second":{"x":1.25}}],"never":[]}`,
		"readout": `{"first":{"channel":101,"height":-1},
			"pulses":[{"channel":100,"height":0},{"channel":101,"height":-1}],"after":41}`,
		"lost.": `{"n":2,"grid":[[0,0],[1,0]],"label":"aa","samples":[5,6],"packed":{"base64":"AAAAAA=="}}`,
	} {
		assert.JSONEq(t, want, jsonOf(column(t, tree, product), 2), product)
	}
	assert.True(t, column(t, tree, "maps", "never").Type.IsPlaceholder())
}

func TestReadingsOfAStreamerField(t *testing.T) {
	tree := loadTree(t, openFixture(t, "lender.root"), "Streamed")
	assert.JSONEq(t, `[[1,2]]`, jsonOf(column(t, tree, "enums", "layers"), 0))
}

func TestFirstRevisionKeepsItsTypes(t *testing.T) {
	options := rootio.Options{FirstRevision: true, Lent: []*rootio.Streamers{streamersOf(t, readFixture(t, "lender.root"))}}
	tree := loadWith(t, readFixture(t, "undescribed.root"), options)
	for _, path := range []string{"colours", "enums layers", "maps weights", "maps never second", "readout", "lost. n", "cell"} {
		names := strings.Fields(path)
		assert.Contains(t, column(t, tree, names[0], names[1:]...).Type.String(), "opaque", path)
	}
	assert.Equal(t, schema.Int32, column(t, tree, "enums", "flag").Type.Kind)
}

// replaced returns a copy of data in which the one occurrence of some bytes has become others.
func replaced(t *testing.T, data []byte, from, to string) []byte {
	require.Equal(t, 1, bytes.Count(data, []byte(from)))
	return bytes.Replace(data, []byte(from), []byte(to), 1)
}

func TestReadingMustFitEveryEntry(t *testing.T) {
	// Entry 2 now claims one colour in the bytes of two, which only 64 bits would fit. Entry 1 fits only 32.
	const items = "\xff\xff\xff\xfe\x00\x00\x00\x07"
	data := replaced(t, readFixture(t, "undescribed.root"), "\x00\x00\x00\x02"+items, "\x00\x00\x00\x01"+items)
	assert.Equal(t, schema.Opaque, column(t, loadWith(t, data, rootio.Options{}), "colours").Type.Kind)
}

func streamersOf(t *testing.T, data []byte) *rootio.Streamers {
	f, err := openBytes(data, rootio.Options{})
	require.NoError(t, err)
	streamers, err := f.Streamers()
	require.NoError(t, err)
	return streamers
}

// cellAs returns the lender's descriptions, with another version for Cell and with some bits of its checksum flipped.
func cellAs(t *testing.T, version, flipped uint32) *rootio.Streamers {
	f := openFixture(t, "lender.root")
	record, keyLen, err := f.StreamerInfos()
	require.NoError(t, err)
	const name = "\x04Cell\x00"
	fields := record[bytes.Index(record, []byte(name))+len(name):]
	binary.BigEndian.PutUint32(fields, binary.BigEndian.Uint32(fields)^flipped)
	binary.BigEndian.PutUint32(fields[4:], version)
	streamers, err := rootio.ParseStreamers(record, keyLen)
	require.NoError(t, err)
	return streamers
}

func TestLentDescriptions(t *testing.T) {
	data := readFixture(t, "undescribed.root")
	right := streamersOf(t, readFixture(t, "lender.root"))
	for _, lent := range [][]*rootio.Streamers{{right}, {cellAs(t, 4, 1), right, cellAs(t, 3, 0)}} {
		tree := loadWith(t, data, rootio.Options{Lent: lent})
		assert.JSONEq(t, `{"id":1,"energy":1.5}`, jsonOf(column(t, tree, "cell"), 2))
		assert.JSONEq(t, `[{"id":0,"energy":0.5},{"id":1,"energy":1.5}]`, jsonOf(column(t, tree, "cells"), 2))
	}
	for name, lent := range map[string][]*rootio.Streamers{
		"none": nil, "other version": {cellAs(t, 4, 1)}, "disputed": {right, cellAs(t, 3, 1)},
	} {
		tree := loadWith(t, data, rootio.Options{Lent: lent})
		assert.True(t, rootio.LacksDescription(column(t, tree, "cell").Type), name)
		assert.True(t, rootio.LacksDescription(column(t, tree, "cells").Items().Type), name)
	}
	tree := loadWith(t, data, rootio.Options{Lent: []*rootio.Streamers{cellAs(t, 3, 1)}})
	assert.True(t, rootio.LacksDescription(column(t, tree, "cell").Type), "the branch gives another checksum")

	liar := column(t, loadTree(t, openFixture(t, "opaque.root"), "Events"), "liar")
	assert.False(t, rootio.LacksDescription(liar.Type))
}

func TestBasketsInAnotherFile(t *testing.T) {
	open := func(sibling string, failure error) (events.Source, *[]string) {
		var asked []string
		f, err := openBytes(readFixture(t, "sibling.root"), rootio.Options{OpenSibling: func(name string) (io.ReaderAt, int64, error) {
			asked = append(asked, name)
			r := bytes.NewReader(readFixture(t, sibling))
			return r, r.Size(), failure
		}})
		require.NoError(t, err)
		tree, err := f.Tree(keyOf(t, f, "Events"))
		require.NoError(t, err)
		return tree, &asked
	}

	tree, asked := open("sibling.baskets", nil)
	loaded, err := eventstest.Load(tree, 7)
	require.NoError(t, err)
	for i := range 100 {
		require.EqualValues(t, -i, column(t, loaded, "there").Int(i))
	}
	assert.Equal(t, []string{"sibling.baskets"}, *asked)

	tree, _ = open("sibling.baskets", fs.ErrNotExist)
	require.Len(t, tree.Schema().Products, 1)
	assert.True(t, slices.ContainsFunc(rootio.Attachments(tree), func(k *rootio.Key) bool {
		return k.String() == "Events/there" && strings.Contains(k.Unreadable, "sibling.baskets")
	}))

	tree, _ = open("nano.root", nil)
	_, err = eventstest.Load(tree, 7)
	require.ErrorContains(t, err, "the file of that name does not hold them")
	assert.NotContains(t, err.Error(), "damaged")

	denied := errors.New("denied")
	tree, _ = open("sibling.baskets", denied)
	_, err = eventstest.Load(tree, 7)
	require.ErrorIs(t, err, denied)
}
