package rootio_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/testing/fuzzing"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

// encoded is a product with its form, and the bytes of each entry.
type encoded struct {
	schema.Product
	column events.Column
	codec  *wire.Rows
	rows   [][]byte
}

func encodeTree(t testing.TB, f *rootio.File, key *rootio.Key) (products []encoded) {
	tree, err := f.Tree(key)
	require.NoError(t, err)
	for i := range tree.Schema().Products {
		if settler, ok := tree.(events.Settler); ok {
			for range 2 { // the second look is thorough
				require.NoError(t, settler.Settle(t.Context(), []int{i}, events.All, 1))
			}
		}
		p := encoded{Product: tree.Schema().Products[i]}
		p.Form, p.column = rootio.Form(t.Context(), tree, i, events.All), events.NewColumn(p.Type)
		require.NoError(t, batch.Scan(t.Context(), batch.Options{Threads: 1}, func(b []*events.Batch) error {
			p.column.AppendRows(&b[0].Columns[0], 0, int(b[0].Len()))
			return nil
		}, events.Select(tree, []int{i}, events.All)))
		p.codec, err = wire.NewRows(p.Type, p.Form)
		require.NoError(t, err)
		for row := range int(p.Entries) {
			const before = "ab" // references count from the start of the row
			data, err := p.codec.Append([]byte(before), &p.column, row)
			require.NoError(t, err, p.Name)
			p.rows = append(p.rows, data[len(before):])
		}
		products = append(products, p)
	}
	return products
}

func TestRowsGiveBackEveryValue(t *testing.T) {
	var bare []string
	require.NoError(t, fs.WalkDir(os.DirFS(testdata), ".", func(name string, _ fs.DirEntry, err error) error {
		if !strings.HasSuffix(name, ".root") {
			return err
		}
		f, err := openBytes(readFixture(t, name), rootio.Options{})
		if err != nil {
			require.ErrorIs(t, err, rootio.ErrIncomplete)
			return nil
		}
		for _, key := range f.Keys {
			if !f.IsTree(key) {
				continue
			}
			for _, p := range encodeTree(t, f, key) {
				if wire.WhyBare(p.Form) != "" && name != "late.root" {
					bare = append(bare, name+" "+p.Name)
				}
				decoded := events.NewColumn(p.Type)
				for _, row := range p.rows {
					require.NoError(t, p.codec.Decode(&decoded, row), "%s: %s", name, p.Name)
				}
				assert.True(t, decoded.Equal(&p.column), "%s: %s", name, p.Name)
			}
		}
		return nil
	}))
	assert.Equal(t, []string{
		"oldstyle.root split", "opaque.root secret", "opaque.root secretSplit.", "opaque.root secretUnsplit.",
		"opaque.root liar", "ragged.root reading.", "ragged.root reading.",
		"undescribed.root lost.", "undescribed.root cell",
	}, bare)
}

// readBuffers returns what testdata/macros/buffers.C has had ROOT write, in hex, by product.
func readBuffers(t *testing.T, stem string) map[string][]string {
	text, err := gzip.NewReader(bytes.NewReader(readFixture(t, stem+".buffers.gz")))
	require.NoError(t, err)
	buffers := map[string][]string{}
	for lines := bufio.NewScanner(text); lines.Scan(); {
		fields := strings.Fields(lines.Text())
		buffers[fields[0]] = append(buffers[fields[0]], fields[2])
	}
	require.NotEmpty(t, buffers)
	return buffers
}

func TestRowsAreWhatROOTWrites(t *testing.T) {
	for _, c := range []struct{ file, stem, tree string }{
		{"cms_model", "cms_model", "Events"},
		{"clones_pointers", "clones_pointers", "Events"},
		{"containers", "containers", "Containers"},
		{"classes_split0", "classes_split0", "Classes"},
		{"classes_split1", "classes_split0", "Classes"},
		{"classes_split99", "classes_split0", "Classes"},
		{"pointers_split0", "pointers_split0", "Pointers"},
		{"pointers_split99", "pointers_split0", "Pointers"},
		{"rootclasses_split0", "rootclasses_split0", "Objects"},
		{"rootclasses_split99", "rootclasses_split0", "Objects"},
	} {
		f, want := openFixture(t, c.file+".root"), readBuffers(t, c.stem)
		for _, p := range encodeTree(t, f, keyOf(t, f, c.tree)) {
			if p.Name == "unordered." {
				continue // the order of its items is up to the C++ library
			}
			var got []string
			for _, row := range p.rows {
				got = append(got, hex.EncodeToString(row))
			}
			assert.Equal(t, want[p.Name], got, "%s: %s", c.file, p.Name)
		}
	}
}

func FuzzDecodeRow(f *testing.F) {
	var products []encoded
	for _, name := range []string{"classes_split0", "pointers_split99", "rootclasses_split99", "versions", "leaves_none"} {
		file := openFixture(f, name+".root")
		for _, key := range file.Keys {
			if file.IsTree(key) {
				products = append(products, encodeTree(f, file, key)...)
			}
		}
	}
	for i, p := range products {
		f.Add(uint(i), p.Form, p.rows[len(p.rows)-1])
	}
	f.Fuzz(func(t *testing.T, i uint, form string, row []byte) {
		fuzzing.LimitAllocation(t, 256<<20)
		p := products[i%uint(len(products))]
		codec := p.codec
		if form != p.Form {
			if other, err := wire.NewRows(p.Type, form); err == nil {
				codec = other
			}
		}
		col := events.NewColumn(p.Type)
		if codec.Decode(&col, row) != nil {
			return
		}
		eventstest.RequireWellFormed(t, &col, 1)
		if again, err := codec.Append(nil, &col, 0); err == nil && codec == p.codec {
			second := events.NewColumn(p.Type)
			require.NoError(t, codec.Decode(&second, again))
			third, err := codec.Append(nil, &second, 0)
			require.NoError(t, err)
			require.Equal(t, again, third)
		}
	})
}

func TestEncodingAllocatesNothing(t *testing.T) {
	f, room := openFixture(t, "classes_split99.root"), make([]byte, 0, 1<<16)
	products := encodeTree(t, f, keyOf(t, f, "Classes"))
	// The race detector empties pools at random, which can cost one allocation a row.
	assert.LessOrEqual(t, testing.AllocsPerRun(10, func() {
		for i := range products {
			_, _ = products[i].codec.Append(room, &products[i].column, 3)
		}
	}), float64(len(products))/2)
}
