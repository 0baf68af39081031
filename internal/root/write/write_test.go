package write_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/write"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

// table is a source in memory.
type table struct {
	tree    schema.Tree
	columns []events.Column
}

func newTable(entries int64) *table {
	return &table{tree: schema.Tree{Path: []string{"t"}, Entries: entries}}
}

func (t *table) add(name string, of *schema.Type, fill func(c *events.Column, row int)) *table {
	c := events.NewColumn(of)
	for row := range int(t.tree.Entries) {
		fill(&c, row)
	}
	t.tree.Products = append(t.tree.Products, schema.Product{Name: name, Type: of, Entries: t.tree.Entries})
	t.columns = append(t.columns, c)
	return t
}

func (t *table) Schema() *schema.Tree { return &t.tree }
func (t *table) Streams(int) []events.Stream {
	return []events.Stream{{{End: t.tree.Entries, Bytes: 1}}}
}
func (t *table) NewReader([]int) events.Reader { return t }
func (t *table) Close()                        {}

func (t *table) Read(b *events.Batch) error {
	for i, product := range b.Products {
		b.Columns[i].AppendRows(&t.columns[product], int(b.Start), int(b.End))
	}
	return nil
}

var byteList = schema.ListOf(schema.Of(schema.Uint8))

func listsOf(length func(row int) int) func(*events.Column, int) {
	return func(c *events.Column, row int) {
		clear(c.Items().Grow(length(row)))
		c.End(length(row))
	}
}

// roundTrip writes a table, and checks that its products come back. It returns the new counters and the path.
func roundTrip(t *testing.T, source *table, memory int64) (added []string, path string) {
	path = filepath.Join(t.TempDir(), "out.root")
	out, err := os.Create(path)
	require.NoError(t, err)
	defer out.Close()
	file := write.New(out, write.Options{Name: "out.root"})
	sink, err := file.AddTree(&source.tree)
	require.NoError(t, err)
	require.NoError(t, batch.Copy(t.Context(), sink, source, batch.Options{Memory: memory}))
	require.NoError(t, sink.Close(source.tree.Entries))
	require.NoError(t, file.Close())

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	root, err := rootio.Open(strings.NewReader(string(data)), int64(len(data)), path, rootio.Options{})
	require.NoError(t, err)
	tree, err := root.Tree(root.Keys[0])
	require.NoError(t, err)
	require.Equal(t, source.tree.Entries, tree.Schema().Entries)
	for i, product := range schema.MatchProducts(&source.tree, tree.Schema()) {
		b, reader := events.NewBatch(tree.Schema(), []int{product}), tree.NewReader([]int{product})
		b.Reset(events.Range{End: source.tree.Entries})
		require.NoError(t, reader.Read(b))
		require.True(t, b.Columns[0].Equal(&source.columns[i]), source.tree.Products[i].Name)
		reader.Close()
	}
	for _, counter := range file.Counters {
		added = append(added, strings.TrimPrefix(counter, "t/"))
	}
	return added, path
}

func TestBasketsThatHardlyShrink(t *testing.T) {
	const size = 1000
	source, noise := newTable(1), rand.NewChaCha8([32]byte{})
	for zeros := range 200 {
		source.add("x"+strconv.Itoa(zeros), schema.Of(schema.Uint8, size), func(c *events.Column, _ int) {
			data := c.Grow(size)
			_, _ = noise.Read(data)
			clear(data[:zeros])
		})
	}
	_, path := roundTrip(t, source, 1<<20)
	oracle.Awkward(t, `
import sys, uproot
for name, x in uproot.open(sys.argv[1])["t"].arrays(library="np").items():
    assert x.shape == (1, 1000) and not x[0, :int(name[1:])].any(), name
`, path)
}

func TestLongEntryBeforeManyShortOnes(t *testing.T) {
	long := func(row int) int { return map[int]int{0: 5000, 1500: 300}[row] }
	source := newTable(3000).add("x", byteList, listsOf(long)).
		add("s", schema.Of(schema.String), func(c *events.Column, row int) { c.AppendBytes([]byte(strings.Repeat("a", long(row)))) })
	for _, memory := range []int64{1 << 10, 1 << 20} {
		roundTrip(t, source, memory)
	}
}

func TestNoEntries(t *testing.T) {
	roundTrip(t, newTable(0).add("x", byteList, nil), 1<<20)
}

func TestCounterIsReusedOnlyIfItIsRight(t *testing.T) {
	for _, c := range []struct {
		count, length int
		added         []string
	}{{3, 3, nil}, {2, 3, []string{"nx_"}}, {200, 200, []string{"nx_"}}} {
		source := newTable(5).add("x", byteList, listsOf(func(int) int { return c.length })).
			add("nx", schema.Of(schema.Uint8), func(column *events.Column, _ int) { column.Grow(1)[0] = byte(c.count) })
		added, _ := roundTrip(t, source, 1<<20)
		assert.Equal(t, c.added, added)
	}
}
