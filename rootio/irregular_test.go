package rootio_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// jsonOf returns one value as JSON, without the members of TObject.
func jsonOf(c *events.Column, row int) string {
	return strings.NewReplacer(`"fUniqueID":0,"fBits":0,`, "", `"fUniqueID":0,"fBits":50331648,`, "").
		Replace(string(serialize.AppendJSON(nil, c, row)))
}

func TestTypesThatOnlyTheDataReveals(t *testing.T) {
	tree := loadTree(t, openFixture(t, "irregular.root"), "Shapes")
	decay := `{"id":0,"daughters":[{"id":1,"daughters":[{"id":2,"daughters":[{"id":3,"daughters":[]}]}]}]}`
	spots := `{"vector<Spot>":[{"x":0},{"x":1},{"x":2},{"x":3}],"weight":3}`
	for product, want := range map[string]string{
		"decay": decay, "decaySplit.": decay, "spots": spots, "spotsSplit.": spots,
		"slots":  `{"maybe":{"table":0,"row":0},"@objects":{"TClonesArray":[[{"x":0},{"x":1},{"x":2},{"x":3}]]}}`,
		"sparse": `[[{"x":0}],[],[{"x":1}],[],[{"x":2}],[],[{"x":3}]]`,
		"map": `{"value":[{"first":{"table":0,"row":0},"second":{"table":0,"row":1}}],` +
			`"@objects":{"TObjString":[{"fString":"key"},{"fString":"value"}]}}`,
		"pointers": `{"@class":[1,0,2,1],"Spot":[{"x":0},{"x":3}],"Blot":[{"x":2,"size":1.5}]}`,
	} {
		assert.JSONEq(t, want, jsonOf(column(t, tree, product), 3), product)
	}
	assert.JSONEq(t, `{"@class":[1,0],"Spot":[{"x":0}],"Blot":[]}`, jsonOf(column(t, tree, "pointers"), 1))
	assert.JSONEq(t, `{"table":-1,"row":-1}`, jsonOf(column(t, tree, "slots", "maybe"), 2))
	assert.Equal(t, `[0,1,2,1,11,12,2,12,22]`, jsonOf(column(t, tree, "matrix", "fElements"), 3))
	assert.Equal(t, `"named"`, jsonOf(column(t, tree, "list", "fName"), 1))
	assert.Equal(t, `["option0","option1"]`, jsonOf(column(t, tree, "list", "fOptions"), 1))
}

func TestMembersThatResembleOthers(t *testing.T) {
	tree := loadTree(t, openFixture(t, "corners.root"), "Events")
	for _, product := range []string{"unsplit", "split."} {
		assert.JSONEq(t, `[{"a":{"inner":{"a":0}},"inner":{"a":10}},{"a":{"inner":{"a":1}},"inner":{"a":11}}]`,
			jsonOf(column(t, tree, product, "outers"), 1), product)
		assert.Equal(t, "2.5", jsonOf(column(t, tree, product, "whole"), 1), product)
		assert.Equal(t, "[-2]", jsonOf(column(t, tree, product, "tiny"), 1), product)
	}
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	f := openFixture(t, "corners.root")
	tree, err := f.Tree(keyOf(t, f, "Events"))
	require.NoError(t, err)
	var unreadable []string
	for _, key := range slices.Concat(f.Keys, rootio.Attachments(tree)) {
		if key.Unreadable != "" {
			unreadable = append(unreadable, key.String())
			assert.False(t, f.IsTree(key) || f.IsObject(key), key)
		}
	}
	assert.ElementsMatch(t, []string{
		"twin;1", "unsaved", "Events/fUserInfo/generator", "Events/fAliases", "Events/fFriends/twin",
	}, unreadable)
}

func TestLongChainOfPointers(t *testing.T) {
	tree := loadTree(t, openFixture(t, "irregular.root"), "Shapes")
	values := column(t, tree, "chain", schema.TablesName, "Link", "value")
	next := column(t, tree, "chain", schema.TablesName, "Link", "next", "row")
	want := int64(2000)
	for row := column(t, tree, "chain", "next", "row").Int(3); row >= 0; row = next.Int(int(row)) {
		want--
		require.Equal(t, want, values.Int(int(row)))
	}
	assert.Zero(t, want)
}

func TestBasketsWithoutOffsets(t *testing.T) {
	tree := loadTree(t, openFixture(t, "irregular.root"), "NoOffsets")
	for i := range 100 {
		list := func(item string) string { return "[" + strings.Join(slices.Repeat([]string{item}, i%5), ",") + "]" }
		assert.Equal(t, list(fmt.Sprint(i)), jsonOf(column(t, tree, "counted"), i))
		assert.Equal(t, list(fmt.Sprint(i)), jsonOf(column(t, tree, "vector"), i))
		assert.Equal(t, list(fmt.Sprintf(`{"x":%d}`, i)), jsonOf(column(t, tree, "spots"), i))
	}
}

func TestArraysShareACounterOnlyIfTheyAgree(t *testing.T) {
	tree := loadTree(t, openFixture(t, "irregular.root"), "Disagreeing")
	assert.Equal(t, []int64{3, 6, 9}, column(t, tree, "a").Ends)
	assert.Equal(t, []int64{1, 3, 6}, column(t, tree, "b").Ends)
	assert.Len(t, tree.Tree.Groups(), 3)

	nano := loadTree(t, openFixture(t, "nano.root"), "Events").Tree
	for _, p := range nano.Products {
		if strings.HasPrefix(p.Name, "Jet_") {
			assert.Equal(t, "nJet", p.Counter)
		}
	}
}

func TestAFalseCounterShowsAmongOtherProducts(t *testing.T) {
	f := openFixture(t, "irregular.root")
	source, err := f.Tree(keyOf(t, f, "Disagreeing"))
	require.NoError(t, err)
	all := events.AllProducts(source)
	reader := source.NewReader(all)
	defer reader.Close()
	batch := events.NewBatch(source.Schema(), all)
	batch.Reset(events.Range{End: 3})
	require.ErrorIs(t, reader.Read(batch), events.ErrStaleSchema)
}

func TestTwoVersionsInOneBranch(t *testing.T) {
	tree := loadTree(t, openFixture(t, "versions.root"), "Both")
	old, recent := `{"station":[],"pt":[],"pt~2":[1],"charge":[0]}`, `{"station":[""],"pt":[2],"pt~2":[],"charge":[]}`
	assert.JSONEq(t, fmt.Sprintf(`{"one":%s,"many":[%[1]s,%[1]s]}`, old), jsonOf(column(t, tree, "holder"), 1))
	assert.JSONEq(t, fmt.Sprintf(`{"one":%s,"many":[%[1]s,%[1]s,%[1]s]}`, recent), jsonOf(column(t, tree, "holder"), 2))
}

func TestWhatIsNotDescribedStaysOpaque(t *testing.T) {
	tree := loadTree(t, openFixture(t, "opaque.root"), "Events")
	secret, liar := "\x03xxx", "\x40\x00\x00\x0c\x00\x01\x40\x0a\x00\x00\x00\x00\x00\x00\x00\x03"
	for want, columns := range map[string][]*events.Column{
		secret: {column(t, tree, "secret"), column(t, tree, "secretSplit.", "secret")},
		liar:   {column(t, tree, "liar"), column(t, tree, "liarSplit.", "liar"), column(t, tree, "liarUnsplit.", "liar")},
		// With no byte count, nothing says where the member ends, so all of the object is kept.
		"\x00\x00\x00\x0d" + secret + "\x00\x00\x00\x17": {column(t, tree, "secretUnsplit.")},
	} {
		for _, c := range columns {
			assert.Equal(t, schema.Opaque, c.Type.Kind)
			assert.NotEmpty(t, c.Type.Reason)
			assert.Equal(t, want, string(c.Bytes(3)))
		}
	}
	assert.EqualValues(t, 23, column(t, tree, "liarUnsplit.", "after").Int(3))
	assert.EqualValues(t, 23, column(t, tree, "secretSplit.", "after").Int(3))
}

func TestReferencesAndIdentity(t *testing.T) {
	classes := openFixture(t, "rootclasses_split0.root")
	references := loadTree(t, classes, "References")
	assert.Equal(t, "[1,2,3]", jsonOf(column(t, references, "links.", "all", "fUIDs"), 3))
	assert.EqualValues(t, 3, column(t, references, "links.", "last", "fUniqueID").Int(3))
	assert.EqualValues(t, 3, column(t, references, "links.", "particles", "fUniqueID").Int(5))
	histograms := loadTree(t, classes, "Histograms")
	assert.Contains(t, jsonOf(member(t, &histograms.Columns[0], "TArrayF"), 1), "[0,1,1,0")

	identity := loadTree(t, openFixture(t, "pointers_split0.root"), "Identity")
	assert.EqualValues(t, schema.ProductPointer, member(t, &identity.Columns[1], "self", "table").Int(0))
}

func TestMemberThatEndsEarly(t *testing.T) {
	tree := loadTree(t, openFixture(t, "ragged.root"), "DisabledMidway")
	assert.Contains(t, jsonOf(&tree.Columns[0], 2), `"kept":2,"dropped":[2.5]`)
	assert.Contains(t, jsonOf(&tree.Columns[0], 3), `"kept":3,"dropped":[]`)
}

func TestNaNPayloadsSurvive(t *testing.T) {
	f := openFixture(t, "values.root")
	tree := loadTree(t, f, f.Keys[0].String())
	want, err := binary.Append(nil, binary.LittleEndian, []uint32{0x7fc12345, 0x7f800001, 0xffffffff})
	require.NoError(t, err)
	assert.Equal(t, want, column(t, tree, "f32").Data[:12])
	assert.Equal(t, uint64(0x7ff0000000000001), column(t, tree, "f64").Bits(1))
}
