package rootio_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/rootio"
)

func jsonList(item string, n int) string {
	return "[" + strings.Join(slices.Repeat([]string{item}, n), ",") + "]"
}

// lateValues returns what testdata/macros/late.C fills in for an id.
func lateValues(id int) map[string]string {
	hit := fmt.Sprintf(`{"a":%d,"b":%d}`, id, -id)
	numbers := jsonList(fmt.Sprint(id), id%3)
	return map[string]string{
		"number": fmt.Sprint(100 + id), "n": fmt.Sprint(id % 3), "counted": numbers, "vector": numbers,
		"text": fmt.Sprintf(`"t%d"`, id), "unsplit": hit, "split.": hit, "hits": jsonList(hit, id%3),
	}
}

// assertFilled checks that a product has its value in the entries whose id is from one up to another, and no other.
func assertFilled(t *testing.T, tree *eventstest.Source, product string, from, to int) {
	values := column(t, tree, product)
	require.Len(t, values.Ends, int(tree.Tree.Entries), product)
	for row := range values.Ends {
		id := int(column(t, tree, "id").Int(row))
		want := "[]"
		if from <= id && id < to {
			want = jsonList(lateValues(id)[product], 1)
		}
		assert.Equal(t, want, jsonOf(values, row), "%v/%s, entry %d", tree.Tree.Path, product, row)
	}
}

func TestLateBranchesLandOnTheirEvents(t *testing.T) {
	f := openFixture(t, "late.root")
	for name, first := range map[string]int{"Events": 5, "EventsTwice": 5, "Copied": 5, "Embedded": 9} {
		for _, batch := range []int64{1, 7, 100} {
			tree, err := load(t, f, keyOf(t, f, name), batch)
			require.NoError(t, err)
			for product := range lateValues(0) {
				assertFilled(t, tree, product, first, 12)
			}
		}
	}
}

func TestShortBranchAfterHadd(t *testing.T) {
	assertFilled(t, loadTree(t, openFixture(t, "late.root"), "ShortTwice"), "number", 0, 7)
}

func TestLateMembers(t *testing.T) {
	tree := loadTree(t, openFixture(t, "late.root"), "Parts")
	assertFilled(t, tree, "number", 2, 7)
	for id := range 12 {
		present := min(id/5, 1)
		assert.Equal(t, fmt.Sprint(id), jsonOf(column(t, tree, "split.", "a"), id))
		assert.Equal(t, jsonList(fmt.Sprint(-id), present), jsonOf(column(t, tree, "split.", "b"), id))
		assert.Equal(t, jsonList(fmt.Sprint(-id), present*id%3), jsonOf(column(t, tree, "hits", "b"), id))
	}
}

func TestRecoveryOfLateBranches(t *testing.T) {
	data := readFixture(t, "late.root")
	const endAt = 12
	binary.BigEndian.PutUint32(data[endAt:], uint32(len(data)+1)) // as if the file were cut off
	f, err := openBytes(data, rootio.Options{Recover: true})
	require.NoError(t, err)
	tree := loadTree(t, f, "SavedEarly")
	assert.EqualValues(t, 12, tree.Tree.Entries)
	assertFilled(t, tree, "number", 5, 12)

	source, err := f.Tree(keyOf(t, f, "SavedEarly"))
	require.NoError(t, err)
	require.Len(t, rootio.Attachments(source), 1)
	assert.Equal(t, "SavedEarly/unsaved", rootio.Attachments(source)[0].String())
}

func TestLateObjectSaysWhyItIsBare(t *testing.T) {
	f := openFixture(t, "late.root")
	products := encodeTree(t, f, keyOf(t, f, "Events"))
	assert.Equal(t, "some entries lack it", wire.WhyBare(products[len(products)-1].Form))
}
