package th1_test

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/rootio"
)

var seeds = flag.Int("seeds", 1, "the number of sets of random histograms to compare with hadd")

const fixtures = "../../../testdata/histograms/"

func TestRandomHistogramsSumAsInHadd(t *testing.T) {
	const count = 400
	for seed := 1; seed <= *seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			prefix := filepath.Join(t.TempDir(), "random")
			oracle.ROOT(t, fmt.Sprintf("../../../testdata/macros/random_histograms.C(%d, %d, %q)", seed, count, prefix))
			compareWithROOT(t, prefix, open(t, prefix+".json"))
		})
	}
}

func TestRecordedHistogramsSumAsInHadd(t *testing.T) {
	answers, err := gzip.NewReader(open(t, fixtures+"random.answers.gz"))
	require.NoError(t, err)
	compareWithROOT(t, fixtures+"random", answers)
}

// description is what ROOT reads from a histogram.
type description struct {
	Numbers map[string][]float64
	Labels  [][]string
}

// compareWithROOT checks the files of random_histograms.C: each alone, summed in one run, and summed by appends.
func compareWithROOT(t *testing.T, prefix string, answers io.Reader) {
	var described []map[string]description
	require.NoError(t, json.NewDecoder(answers).Decode(&described))
	var inputs []string
	var objects []map[string]*events.Object
	for i, want := range described[:len(described)-1] {
		inputs = append(inputs, fmt.Sprintf("%s_%d.root", prefix, i))
		objects = append(objects, readROOT(t, inputs[i]))
		for name := range want {
			assertMatches(t, want[name], objects[i][name], inputs[i])
		}
	}

	options := convert.Options{Selection: convert.Selection{Trees: []string{"h*"}}}
	summed := readOutput(t, converted(t, options, inputs...))
	output := converted(t, options, inputs[0])
	for _, input := range inputs[1:] {
		appendTo(t, output, options, input)
	}
	appended := readOutput(t, output)
	want := described[len(described)-1]
	require.Len(t, summed, len(want))
	for name := range want {
		assertMatches(t, want[name], summed[name], "the sum")
		assertIdentical(t, summed[name], appended[name])
	}

	for name := range objects[0] {
		if strings.HasPrefix(name, "refused/") {
			_, err := sumOf(name, objects)
			assert.Error(t, err, "%s, %s", name, objects[0][name].Title)
		}
	}
}

func assertMatches(t *testing.T, want description, object *events.Object, where string) {
	t.Helper()
	got := describe(object)
	where = fmt.Sprintf("%s of %s: %s, %s", object.Path[0], where, object.Class, object.Title)
	if !assert.ElementsMatch(t, slices.Collect(maps.Keys(want.Numbers)), slices.Collect(maps.Keys(got.Numbers)), where) {
		return
	}
	near := func(x, y float64) bool { return math.Abs(x-y) <= 1e-9*(1+math.Abs(x)) }
	for _, name := range slices.Sorted(maps.Keys(want.Numbers)) {
		if !slices.EqualFunc(want.Numbers[name], got.Numbers[name], near) {
			t.Errorf("%s: %s\nROOT: %v\nours: %v", where, name, want.Numbers[name], got.Numbers[name])
			return
		}
	}
	assert.Equal(t, want.Labels, got.Labels, where)
}

func assertIdentical(t *testing.T, want, got *events.Object) {
	t.Helper()
	assert.True(t, identical(want, got), "%s:\n%v\n%v", want.Path, describe(want), describe(got))
}

func identical(a, b *events.Object) bool {
	return a.Value.Type.Equal(b.Value.Type) && a.Value.Equal(&b.Value)
}

func describe(o *events.Object) description {
	d := description{Numbers: map[string][]float64{}}
	for _, f := range o.Value.Type.Fields {
		if strings.HasSuffix(f.Name, "_with_flow") || slices.Contains([]string{"weights", "fills", "sums"}, f.Name) {
			d.Numbers[f.Name] = numbers(member(&o.Value, f.Name))
		}
	}
	for i, axis := range member(&o.Value, "binning").Children {
		edges := numbers(member(&axis, "binedges"))
		d.Numbers[fmt.Sprint("edges_", i)] = edges
		labels := make([]string, len(edges)-1)
		if stored := member(&axis, "labels"); stored != nil {
			for bin := range labels {
				labels[bin] = string(stored.Items().Bytes(bin))
			}
		}
		d.Labels = append(d.Labels, labels)
	}
	return d
}

// member returns nil for one that is absent.
func member(c *events.Column, path ...string) *events.Column {
	if len(path) == 0 {
		return c
	}
	for i, f := range c.Type.Fields {
		if f.Name == path[0] {
			return member(&c.Children[i], path[1:]...)
		}
	}
	return nil
}

// numbers returns those of an array, or of all the members of a record.
func numbers(c *events.Column) (all []float64) {
	for i := range c.Children {
		all = append(all, numbers(&c.Children[i])...)
	}
	if c.Type.Kind.IsNumber() {
		for i := range c.Type.Count() {
			all = append(all, c.Float(i))
		}
	}
	return all
}

func sumOf(name string, files []map[string]*events.Object) (sum *events.Object, err error) {
	sum = files[0][name]
	for _, file := range files[1:] {
		sum, err = merge.Objects(sum, file[name])
		if err != nil {
			return nil, err
		}
	}
	return sum, nil
}

func open(t testing.TB, name string) *io.SectionReader {
	file, err := os.Open(name)
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	info, err := file.Stat()
	require.NoError(t, err)
	return io.NewSectionReader(file, 0, info.Size())
}

func readROOT(t testing.TB, name string) map[string]*events.Object {
	r := open(t, name)
	file, err := rootio.Open(r, r.Size(), name, rootio.Options{})
	require.NoError(t, err)
	objects := map[string]*events.Object{}
	for _, key := range file.Keys {
		if file.IsObject(key) {
			objects[key.String()], err = file.Object(key)
			require.NoError(t, err)
		}
	}
	return objects
}

func readOutput(t *testing.T, name string) map[string]*events.Object {
	r := open(t, name)
	file, err := layout.Open(r, r.Size(), layout.ReadOptions{})
	require.NoError(t, err)
	objects := map[string]*events.Object{}
	for _, stored := range file.Objects() {
		objects[strings.Join(stored.Path, "/")], err = stored.Read()
		require.NoError(t, err)
	}
	return objects
}

func converted(t *testing.T, options convert.Options, inputs ...string) string {
	output := filepath.Join(t.TempDir(), "out.h5")
	_, err := convert.Convert(t.Context(), inputs, output, options)
	require.NoError(t, err)
	return output
}

func appendTo(t *testing.T, output string, options convert.Options, input string) {
	options.Append = true
	_, err := convert.Convert(t.Context(), []string{input}, output, options)
	require.NoError(t, err)
}
