package root2h5_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"example.org/root2h5"
	"example.org/root2h5/convert"
	"example.org/root2h5/events"
	"example.org/root2h5/layout"
	"example.org/root2h5/rootio"
	"example.org/root2h5/serialize/tbuffer"
)

func rootTree(t *testing.T, file, name string) events.Source {
	data, err := os.ReadFile("testdata/" + file + ".root")
	require.NoError(t, err)
	f, err := rootio.Open(bytes.NewReader(data), int64(len(data)), file, rootio.Options{Unsettled: true})
	require.NoError(t, err)
	tree, err := f.Tree(f.Keys[slices.IndexFunc(f.Keys, func(k *rootio.Key) bool { return k.String() == name })])
	require.NoError(t, err)
	return tree
}

// matchesROOT compares the events of a tree with the values that ROOT was given. Each field has a root2h5 tag.
func matchesROOT[T any](t *testing.T, file, expected, tree string) {
	compressed, err := os.ReadFile("testdata/" + expected + ".json.gz")
	require.NoError(t, err)
	text, err := gzip.NewReader(bytes.NewReader(compressed))
	require.NoError(t, err)
	var trees map[string][]struct {
		Name string
		Rows []json.RawMessage
	}
	require.NoError(t, json.NewDecoder(text).Decode(&trees))
	rows := map[string][]json.RawMessage{}
	for _, product := range trees[tree] {
		rows[product.Name] = product.Rows
	}
	each(t, rootTree(t, file, tree), len(trees[tree][0].Rows), func(entry int, event *T) {
		for field, got := range reflect.ValueOf(event).Elem().Fields() {
			want := reflect.New(field.Type).Interface()
			row := bytes.ReplaceAll(rows[field.Tag.Get("root2h5")][entry], []byte("[]"), []byte("null"))
			require.NoError(t, json.Unmarshal(row, want))
			require.Equal(t, want, got.Addr().Interface(), "%s in entry %d", field.Name, entry)
		}
	})
}

func TestROOTFixtures(t *testing.T) {
	matchesROOT[struct {
		Event  uint64    `root2h5:"event"`
		Pt     []float64 `root2h5:"Jet_pt"`
		Tight  []bool    `root2h5:"Muon_tightId"`
		Charge []int64   `root2h5:"Muon_charge"`
	}](t, "nano", "nano", "Events")

	matchesROOT[struct {
		Others struct {
			Present bool `root2h5:"present"`
			Obj     []struct {
				A      int32 `root2h5:"a"`
				RefVec struct {
					Keys []uint32 `root2h5:"keys_" json:"keys_"`
				} `root2h5:"refVec"`
			} `root2h5:"obj"`
		} `root2h5:"edmtestOtherThings_OtherThing_testUserTag_TESTOUTPUT."`
	}](t, "cms_model", "cms_model", "Events")

	matchesROOT[struct {
		Text  string      `root2h5:"tstring"`
		Words [][]string  `root2h5:"vector_vector_string"`
		Cube  [][][]int32 `root2h5:"vector_vector_vector_int"`
	}](t, "containers", "containers", "Containers")

	matchesROOT[struct {
		Matrix  [2][3]int16 `root2h5:"matrix"`
		Strings [2]string   `root2h5:"strings"`
		Set     []int16     `root2h5:"set"`
	}](t, "rntuple/types_zstd", "rntuple/types", "Events")
}

func TestProductsOfUnevenLength(t *testing.T) {
	type fewer struct {
		N int32 `root2h5:"fewer"`
	}
	tree := rootTree(t, "ragged", "Uneven")
	requireUnfit[fewer](t, tree, `product "fewer" has only 4 of the tree's 6 entries`)
	values, _, err := root2h5.Column[int32](t.Context(), tree, "fewer", root2h5.Entries(1, 4))
	require.NoError(t, err)
	assert.Equal(t, []int32{35, 57, 47}, values)
	values, _, err = root2h5.Column[int32](t.Context(), tree, "more")
	require.NoError(t, err)
	assert.Len(t, values, 6)
}

type (
	node struct {
		Value int   `root2h5:"value"`
		Next  *node `root2h5:"next"`
	}
	shape struct {
		Colour int `root2h5:"colour"`
	}
	pointerEvent struct {
		Pointers struct {
			Chain *node    `root2h5:"chain"`
			Ring  *node    `root2h5:"ring"`
			Pair  [2]*node `root2h5:"pair"`
			Shape *shape   `root2h5:"shape"`
		} `root2h5:"pointers."`
		Heads []node `root2h5:"heads"`
	}
)

func chain(length, value int) *node {
	if length == 0 {
		return nil
	}
	return &node{value, chain(length-1, value+1)}
}

// check follows testdata/macros/pointers.C.
func (e *pointerEvent) check(t *testing.T, i int) {
	p := &e.Pointers
	assert.Equal(t, chain(i%4, 10*i), p.Chain)
	at := p.Ring
	for step := range 1 + i%3 {
		assert.Equal(t, 100*i+step, at.Value)
		at = at.Next
	}
	assert.Same(t, p.Ring, at)
	assert.Equal(t, i%2 == 1, p.Pair[0] == p.Pair[1])
	assert.Equal(t, i%4 != 0, p.Shape != nil && p.Shape.Colour == i)
	assert.Len(t, e.Heads, i%3)
	for _, head := range e.Heads {
		assert.Equal(t, node{i, chain(i%4, -i)}, head)
	}
}

func TestROOTPointers(t *testing.T) {
	type owner struct {
		Value int    `root2h5:"value"`
		Self  *owner `root2h5:"self"`
	}
	for _, file := range []string{"pointers_split0", "pointers_split99"} {
		each(t, rootTree(t, file, "Pointers"), 8, func(i int, e *pointerEvent) { e.check(t, i) })
		for i, e := range readAll[pointerEvent](t, rootTree(t, file, "Pointers")) {
			e.check(t, i)
		}
		each(t, rootTree(t, file, "Identity"), 3, func(_ int, e *struct {
			Owner owner `root2h5:"owner."`
		}) {
			assert.Same(t, &e.Owner, e.Owner.Self)
		})
		values, _, err := root2h5.Column[int](t.Context(), rootTree(t, file, "Pointers"), "heads/value", root2h5.Limits(1, 1))
		require.NoError(t, err)
		assert.Equal(t, []int{1, 2, 2, 4, 5, 5, 7}, values)
		// The table is in the schema only once the data has been looked at.
		radii, _, err := root2h5.Column[float64](t.Context(), rootTree(t, file, "Pointers"), "pointers./@objects/Circle/radius")
		require.NoError(t, err)
		assert.Contains(t, radii, 1.5)
	}
}

// Batches of one entry meet the classes one after another, so the loops keep settling the tree under each other.
func TestLoopsShareATreeWhileItSettles(t *testing.T) {
	for range 10 {
		tree := rootTree(t, "pointers_split99", "Pointers")
		var loops errgroup.Group
		for start := range int64(4) {
			loops.Go(func() error {
				i := start
				for e, err := range root2h5.Events[pointerEvent](t.Context(), tree, root2h5.Limits(1, 2), root2h5.Entries(start, 8)) {
					if err == nil {
						_, err = loop[pointerEvent](t.Context(), tree, root2h5.Entries(7-i, 8-i))
					}
					if err != nil {
						return err
					}
					e.check(t, int(i))
					i++
				}
				assert.EqualValues(t, 8, i)
				return nil
			})
		}
		require.NoError(t, loops.Wait())
	}
}

func TestOpenReadsTheROOTSerializer(t *testing.T) {
	type event struct {
		Event uint64    `root2h5:"event"`
		Pt    []float32 `root2h5:"Jet_pt"`
	}
	for _, l := range []layout.Layout{layout.Products, layout.Packed} {
		path := filepath.Join(t.TempDir(), "nano.h5")
		_, err := convert.Convert(t.Context(), []string{"testdata/nano.root"}, path, convert.Options{Layout: l, Serializer: convert.ROOT})
		require.NoError(t, err)
		file, err := root2h5.Open(path, root2h5.Serializer(tbuffer.Serializer{}))
		require.NoError(t, err)
		assert.Equal(t, readAll[event](t, rootTree(t, "nano", "Events")), readAll[event](t, file))
		require.NoError(t, file.Close())
	}
}
