package gohep_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/groot"
	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5"
	"example.org/root2h5/connector/connectortest"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/gohep"
	"example.org/root2h5/rootio"
)

// bothWays returns the first tree of a fixture, as go-hep opens it and as rootio reads it.
func bothWays(t *testing.T, fixture string) (rtree.Tree, *eventstest.Source) {
	name := "../testdata/" + fixture + ".root"
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	ours, err := rootio.Open(bytes.NewReader(data), int64(len(data)), name, rootio.Options{})
	require.NoError(t, err)
	key := ours.Keys[slices.IndexFunc(ours.Keys, ours.IsTree)]
	source, err := ours.Tree(key)
	require.NoError(t, err)
	loaded, err := eventstest.Load(source, events.All.End)
	require.NoError(t, err)

	theirs, err := groot.Open(name)
	require.NoError(t, err)
	t.Cleanup(func() { theirs.Close() })
	tree, err := theirs.Get(key.String())
	require.NoError(t, err)
	return tree.(rtree.Tree), loaded
}

func TestAgreesWithRootio(t *testing.T) {
	// go-hep drops the axes of packed floats, and misreads some strings and all ranges.
	differs := func(name string) bool {
		packed := strings.HasPrefix(name, "f16") || strings.HasPrefix(name, "d32")
		return packed && (strings.Contains(name, "_matrix") || strings.Contains(name, "_rows") || strings.Contains(name, "range") || strings.Contains(name, "bits")) ||
			slices.Contains([]string{"text", "cString", "string", "tstring"}, name)
	}
	for _, fixture := range []string{"nano", "leaves_zlib", "leaves_lzma", "values", "embedded"} {
		tree, all := bothWays(t, fixture)
		want := &eventstest.Source{}
		var names []string
		for i, p := range all.Tree.Products {
			if !differs(p.Name) {
				names, want.Columns = append(names, p.Name), append(want.Columns, all.Columns[i])
			}
		}
		require.NotEmpty(t, names)
		source, err := gohep.NewSource(tree, names...)
		require.NoError(t, err)
		want.Tree = source.Schema() // C++ types and counters have other names; the columns have rootio's types
		require.NoError(t, connectortest.CheckSource(source, want), fixture)
	}
}

type point struct {
	X    float64 `groot:"x"`
	Tags []int32 `groot:"tags"`
}

type written struct {
	N     int32      `groot:"n"`
	Pt    []float32  `groot:"pt[n]"`
	Cov   [2][2]int8 `groot:"cov[2][2]"`
	Name  string     `groot:"name"`
	Point point      `groot:"point"`
}

func entry(i int) written {
	return written{
		N: int32(1 + i%3), Pt: []float32{float32(i), 1, 2}[:1+i%3], Cov: [2][2]int8{{1, 2}, {3, int8(i)}}, Name: strings.Repeat("x", i%5),
		Point: point{float64(i), []int32{int32(-i)}},
	}
}

// writeTree has go-hep write some entries, in small baskets.
func writeTree(t *testing.T, start, end int) string {
	name := filepath.Join(t.TempDir(), "tree.root")
	f, err := groot.Create(name)
	require.NoError(t, err)
	var event written
	w, err := rtree.NewWriter(f, "T", rtree.WriteVarsFromStruct(&event), rtree.WithBasketSize(512))
	require.NoError(t, err)
	for i := start; i < end; i++ {
		event = entry(i)
		_, err = w.Write()
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(w.Close(), f.Close()))
	return name
}

func TestChain(t *testing.T) {
	chain, closeAll, err := rtree.ChainOf("T", writeTree(t, 0, 200), writeTree(t, 200, 201), writeTree(t, 201, 300))
	require.NoError(t, err)
	defer func() { require.NoError(t, closeAll()) }()
	source, err := gohep.NewSource(chain)
	require.NoError(t, err)
	i := 0
	for event, err := range root2h5.Events[written](t.Context(), source) {
		require.NoError(t, err)
		require.Equal(t, entry(i), *event)
		i++
	}
	assert.Equal(t, 300, i)
	require.NoError(t, connectortest.CheckSource(source, source))
}

// foreign is a tree that go-hep's reader panics on.
type foreign struct{ rtree.Tree }

func TestFaultsAreErrors(t *testing.T) {
	tree, _ := bothWays(t, "leaves_zlib")
	_, err := gohep.NewSource(tree, "absent")
	require.ErrorContains(t, err, `branch "absent": the tree has no such branch`)
	_, err = gohep.NewSource(tree, "d32range")
	require.ErrorIs(t, err, errors.ErrUnsupported)
	_, err = gohep.NewSource(foreign{})
	require.ErrorContains(t, err, "go-hep panicked")

	source, err := gohep.NewSource(foreign{tree}, "n")
	require.NoError(t, err)
	_, err = eventstest.Load(source, 10)
	require.ErrorContains(t, err, `branch "n": go-hep panicked`)

	tree, _ = bothWays(t, "names")
	_, err = gohep.NewSource(tree)
	require.ErrorContains(t, err, `branch "twin": the name is repeated`)

	tree, _ = bothWays(t, "ragged")
	source, err = gohep.NewSource(tree)
	require.NoError(t, err)
	_, err = eventstest.Load(source, 10)
	require.ErrorContains(t, err, "could not read entry 3")
}
