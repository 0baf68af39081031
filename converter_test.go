package root2h5_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
	"example.org/root2h5/convert"
	"example.org/root2h5/schema"
)

func opened(t *testing.T, options convert.ReadOptions, inputs ...string) *convert.Tree {
	tree, err := convert.Open(t.Context(), inputs, options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, tree.Close()) })
	return tree
}

func TestOneCallOpensManyFiles(t *testing.T) {
	type event struct {
		Event uint64 `root2h5:"event"`
		Jets  []struct{ Pt float32 }
	}
	inputs := []string{"testdata/dataset_old.root", "testdata/dataset_new.root"}
	want := slices.Concat(readAll[event](t, rootTree(t, "dataset_old", "Events")), readAll[event](t, rootTree(t, "dataset_new", "Events")))
	options := convert.ReadOptions{Missing: convert.MissingDrop}
	each(t, opened(t, options, inputs...), len(want), func(i int, got *event) { assert.Equal(t, want[i], got) })

	options.Cut = "event % 2 == 0"
	assert.Equal(t, slices.DeleteFunc(want, func(e *event) bool { return e.Event%2 != 0 }), readAll[event](t, opened(t, options, inputs...)))

	options = convert.ReadOptions{Selection: convert.Selection{Trees: []string{"Runs"}}}
	assert.Equal(t, []string{"Runs"}, opened(t, options, "testdata/nano.root").Schema().Path)
	_, err := convert.Open(t.Context(), []string{"testdata/pointers_split99.root"}, convert.ReadOptions{})
	require.ErrorContains(t, err, "choose with Options.Trees")
}

// Only the data shows which classes the pointers lead to.
func TestAnOpenedTreeSettlesOnlyWhatIsRead(t *testing.T) {
	options := convert.ReadOptions{Selection: convert.Selection{Trees: []string{"Pointers"}}}
	tree := opened(t, options, "testdata/pointers_split99.root")
	declared := tree.Schema().Products
	_, _, err := root2h5.Column[int](t.Context(), tree, "heads/value")
	require.NoError(t, err)
	assert.True(t, declared[0].SameAs(&tree.Schema().Products[0]))
	each(t, tree, 8, func(i int, e *pointerEvent) { e.check(t, i) })
	assert.False(t, declared[0].SameAs(&tree.Schema().Products[0]))

	tree = opened(t, options, "testdata/pointers_split99.root", "testdata/pointers_split0.root")
	each(t, tree, 16, func(i int, e *pointerEvent) { e.check(t, i%8) })
}

func TestConvertCarriesAttributesOn(t *testing.T) {
	write := func(n int64, units string) string {
		path := newPath(t)
		f, err := root2h5.CreateFile(path)
		require.NoError(t, err)
		attributes := schema.Attributes{"generator": "toy", "seed": n}
		require.NoError(t, f.SetAttributes(attributes))
		w, err := root2h5.AddTree[numbered](f, "Events",
			root2h5.Attributes(attributes), root2h5.ProductAttributes("MET", attributes.With(schema.Attributes{"units": units})))
		require.NoError(t, err)
		require.NoError(t, w.Write(numberedEvent(n)))
		require.NoError(t, f.Close())
		return path
	}
	requireKept := func(want schema.Attributes, inputs ...string) {
		path := newPath(t)
		options := convert.Options{Shaping: convert.Shaping{Cut: "N > 0"}, Resources: convert.Resources{Ranks: len(inputs)}, Verify: true}
		_, err := convert.Convert(t.Context(), inputs, path, options)
		require.NoError(t, err)
		f, err := root2h5.Open(path)
		require.NoError(t, err)
		defer f.Close()
		assert.Equal(t, want, f.Attributes())
		assert.Equal(t, want, f.Schema().Attributes)
		assert.Equal(t, want.With(schema.Attributes{"units": "GeV"}), f.Schema().Products[2].Attributes)
	}
	first := write(1, "GeV")
	requireKept(schema.Attributes{"generator": "toy", "seed": int64(1)}, first)
	requireKept(schema.Attributes{"generator": "toy"}, first, write(2, "GeV"))
	_, err := convert.Convert(t.Context(), []string{first, write(3, "MeV")}, newPath(t), convert.Options{})
	require.ErrorContains(t, err, `its attribute "units" is "MeV", and was "GeV" before`)
}

func TestTheLibraryAndTheConverterKeepOutOfEachOthersFiles(t *testing.T) {
	path := newPath(t)
	convertTo := func() error {
		_, err := convert.Convert(t.Context(), []string{"testdata/nano.root"}, path, convert.Options{})
		return err
	}
	f := filled(t, path, 0, 100)
	require.ErrorIs(t, convertTo(), root2h5.ErrInUse)
	require.NoError(t, f.Checkpoint(nil))
	f.Discard()
	require.ErrorContains(t, convertTo(), "was begun by another program")

	require.NoError(t, os.Remove(partialOf(path)))
	require.NoError(t, convertTo())
	_, err := root2h5.CreateFile(path, root2h5.Append())
	require.ErrorContains(t, err, "is a conversion")
	require.NoError(t, os.Rename(path, partialOf(path)))
	_, err = root2h5.CreateFile(path, root2h5.Resume())
	require.ErrorContains(t, err, "was begun by the converter")
}
