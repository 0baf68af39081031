package npy_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/schema"
)

type values = []any

func sample() *eventstest.Source {
	floats := schema.ListOf(schema.Of(schema.Float32))
	s := eventstest.NewSource("T", 2)
	s.Add("pt", floats, values{50, 30.5}, values{20}).Counter = "n"
	s.Add("eta", floats, values{1, -1}, values{0}).Counter = "n"
	s.Add("cov", schema.Of(schema.Int16, 1, 2), values{1, 2}, values{3, -4})
	s.Add("none", floats, values{}, values{})
	return s
}

// fill writes a tree, an object and some metadata, and leaves the writer open.
func fill(t testing.TB, w *npy.Writer, source *eventstest.Source) {
	sink, err := w.AddTree(source.Tree)
	require.NoError(t, err)
	require.NoError(t, batch.Copy(t.Context(), sink, source, batch.Options{Events: 1}))
	require.NoError(t, sink.Close(source.Tree.Entries))
	h := schema.RecordOf("", schema.Field{Name: "weights", Type: schema.Of(schema.Float64, 3)}, schema.Field{Name: "n", Type: schema.Of(schema.Uint8)})
	require.NoError(t, w.AddObject(&events.Object{Path: []string{"h"}, Value: eventstest.ColumnOf(h, values{values{1, 2, 3}, 6})}))
	w.SetMeta("note", []byte("text"))
}

func write(t testing.TB, source *eventstest.Source) string {
	name := filepath.Join(t.TempDir(), "out.npy")
	w, err := npy.Create(name, npy.Options{})
	require.NoError(t, err)
	fill(t, w, source)
	require.NoError(t, w.Close())
	return name
}

// verify does all that there is to find fault with a directory.
func verify(name string, checkFirst bool) error {
	d, err := npy.Open(name, npy.ReadOptions{})
	if err != nil {
		return err
	}
	defer d.Close()
	if checkFirst {
		if err := d.Check(); err != nil {
			return err
		}
	}
	for _, tree := range d.Trees() {
		for p := range tree.Schema().Products {
			tree.Streams(p)
		}
		if _, err := eventstest.Load(tree, events.All.End); err != nil {
			return err
		}
	}
	return d.Check()
}

func namesIn(t *testing.T, path ...string) (names []string) {
	entries, err := os.ReadDir(filepath.Join(path...))
	require.NoError(t, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func TestNumpyMapsEveryKind(t *testing.T) {
	source := sample()
	source.Add("bool", schema.Of(schema.Bool), true, false)
	for kind := schema.Int8; kind.IsNumber(); kind++ {
		source.Add(kind.String(), schema.Of(kind), 1, 0)
	}
	assert.Equal(t, `T/pt/flattened_data float32 [50.0, 30.5, 20.0]
T/eta/cumulative_length int64 [2, 3]
T/cov int16 [[[1, 2]], [[3, -4]]]
T/none/flattened_data float32 []
h/weights float64 [1.0, 2.0, 3.0]
h/n uint8 6
`, oracle.Python(t, `
import sys, numpy
def load(name):
    mapped = numpy.load(f"{sys.argv[1]}/{name}.npy", mmap_mode="r")
    assert isinstance(mapped, numpy.memmap) and mapped.offset % 64 == 0
    return mapped
for kind in "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64".split():
    assert load("T/" + kind).dtype == kind and load("T/" + kind).tolist() == [1, 0]
for name in sys.argv[2:]:
    print(name, load(name).dtype, load(name).tolist())
`, write(t, source), "T/pt/flattened_data", "T/eta/cumulative_length", "T/cov", "T/none/flattened_data", "h/weights", "h/n"))
}

func TestNamesStayText(t *testing.T) {
	long := strings.Repeat("n", 1000)
	source := eventstest.NewSource("..", 1)
	var want []string
	for _, name := range [][2]string{
		{"../x", "..%2Fx"}, {`..\x`, "..%5Cx"}, {".", "%2E"}, {"", "~1"}, {"CON", "%43ON"}, {"lpt1.a", "%6Cpt1.a"}, {"a::b", "a%3A%3Ab"}, {"µ", "%C2%B5"},
		{"\x1b]0;x\a\x1b[2J\n", "%1B]0;x%07%1B[2J%0A"}, {"/etc/x", "%2Fetc%2Fx"}, {"nul ", "%6Eul "},
		{"pt", "pt"}, {"PT", "PT~~2"}, {"pt", "pt~2"}, {long, long[:230] + "~~1"}, {long + "m", long[:230] + "~~2"},
	} {
		source.Add(name[0], schema.Of(schema.Int8), 1)
		want = append(want, name[1]+".npy")
	}
	source.Add("pt.npy.", schema.RecordOf(""), values{})
	name := write(t, source)
	assert.Equal(t, []string{"out.npy"}, namesIn(t, filepath.Dir(name)))
	assert.ElementsMatch(t, append(want, "pt.npy.~~3"), namesIn(t, name, "%2E."))
	require.NoError(t, verify(name, true))
}

func TestAppearsWholeOrNotAtAll(t *testing.T) {
	parent := t.TempDir()
	name := filepath.Join(parent, "out.npy")
	w, err := npy.Create(name, npy.Options{})
	require.NoError(t, err)
	fill(t, w, sample())
	assert.NoDirExists(t, name)

	second := sample().Tree
	second.Path = []string{"U"}
	sink, err := w.AddTree(second)
	require.NoError(t, err)
	_, err = sink.Append(&events.Batch{Range: events.Range{End: 2}, Products: []int{2}, Columns: sample().Columns[2:3]})
	require.NoError(t, err)
	require.ErrorContains(t, sink.Close(2), "a batch has not been stored")
	require.Error(t, w.Close())
	w.Discard()
	assert.Empty(t, namesIn(t, parent))
}

func TestReplacesOnlyItsOwn(t *testing.T) {
	name, replace := write(t, sample()), npy.Options{Replace: true}
	_, err := npy.Create(name, npy.Options{})
	require.ErrorIs(t, err, fs.ErrExist)

	w, err := npy.Create(name+string(filepath.Separator), replace)
	require.NoError(t, err)
	fill(t, w, eventstest.NewSource("New", 0))
	require.NoError(t, w.Close())
	assert.Equal(t, []string{"New", "_root2h5", "h"}, namesIn(t, name))

	w, err = npy.Create(name, replace)
	require.NoError(t, err)
	notes := filepath.Join(name, "New", "notes.txt")
	require.NoError(t, os.WriteFile(notes, nil, 0o600))
	require.ErrorContains(t, w.Close(), "is never replaced: New/notes.txt")
	assert.Equal(t, []string{"out.npy"}, namesIn(t, filepath.Dir(name)))

	for _, taken := range []string{name, notes, filepath.Dir(name), t.TempDir()} {
		_, err = npy.Create(taken, replace)
		require.ErrorContains(t, err, "never replaced")
	}
	assert.FileExists(t, notes)
}
