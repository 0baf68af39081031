package rootio_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

type expectedProduct struct {
	Name string
	Rows []any
}

// expectedFor returns the values that went into a fixture, by tree, or nil if they were not recorded.
func expectedFor(t testing.TB, fixture string) (trees map[string][]expectedProduct) {
	stem := strings.TrimSuffix(fixture, ".root")
	for _, name := range []string{stem, stem[:max(0, strings.LastIndex(stem, "_"))]} {
		matches, err := filepath.Glob(testdata + name + ".json*")
		require.NoError(t, err)
		if len(matches) == 0 {
			continue
		}
		var text io.Reader = bytes.NewReader(readFixture(t, strings.TrimPrefix(matches[0], testdata)))
		if strings.HasSuffix(matches[0], ".gz") {
			text, err = gzip.NewReader(text)
			require.NoError(t, err)
		}
		decoder := json.NewDecoder(text)
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&trees))
		return trees
	}
	return nil
}

func canonical(value any) any {
	switch v := value.(type) {
	case json.Number:
		if x, _ := v.Float64(); strings.ContainsAny(string(v), ".eE") {
			return floatText(x)
		}
		return number(v)
	case []any:
		for i := range v {
			v[i] = canonical(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = canonical(v[name])
		}
	}
	return value
}

func fixtures(t testing.TB) (names []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(testdata), ".", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".root") {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func requireValues(t *testing.T, f *rootio.File, trees map[string][]expectedProduct) {
	for path, products := range trees {
		tree := loadTree(t, f, path)
		require.Len(t, tree.Tree.Products, len(products), path)
		for i, want := range products {
			got := tree.Tree.Products[i]
			// ROOT drops the trailing dot from the name of a collection.
			require.Equal(t, strings.TrimSuffix(want.Name, "."), strings.TrimSuffix(got.Name, "."), path)
			values := rows(&tree.Columns[i], got.Entries)
			if path == "Disabled" {
				dropDisabled(t, values)
			}
			assert.Equal(t, canonical(want.Rows), values, "%s/%s: %v", path, got.Name, got.Type)
		}
		whole, err := load(t, f, keyOf(t, f, path), 1<<40)
		require.NoError(t, err)
		eventstest.RequireEqual(t, tree.Columns, whole.Columns)
	}
}

// dropDisabled checks that a member which was never written is there, and has no values.
func dropDisabled(t *testing.T, values []any) {
	for _, value := range values {
		if object, ok := value.(map[string]any); ok {
			assert.Equal(t, []any{}, object["dropped"])
			delete(object, "dropped")
		}
	}
}

func TestFixturesHoldTheValuesThatWentIn(t *testing.T) {
	checked := 0
	for _, name := range fixtures(t) {
		if trees := expectedFor(t, name); trees != nil {
			checked++
			t.Run(name, func(t *testing.T) { requireValues(t, openFixture(t, name), trees) })
		}
	}
	assert.Greater(t, checked, 30)
}

func TestStorageNeverShowsInTypes(t *testing.T) {
	for _, family := range [][]string{
		{"classes_split0", "classes_split1", "classes_split99", "classes_objectwise"},
		{"rootclasses_split0", "rootclasses_split99"},
		{"pointers_split0", "pointers_split99"},
		{"random/seed1_split0", "random/seed1_split1", "random/seed1_split99", "random/seed1_rntuple"},
		{"random/seed2_split0", "random/seed2_split1", "random/seed2_split99", "random/seed2_rntuple"},
	} {
		first := openFixture(t, family[0]+".root")
		for _, name := range family[1:] {
			other := openFixture(t, name+".root")
			for _, key := range other.Keys {
				if !other.IsTree(key) {
					continue
				}
				want := loadTree(t, first, key.String()).Tree.Products
				for _, got := range loadTree(t, other, key.String()).Tree.Products {
					i := slices.IndexFunc(want, func(p schema.Product) bool {
						return strings.TrimSuffix(p.Name, ".") == strings.TrimSuffix(got.Name, ".")
					})
					require.GreaterOrEqual(t, i, 0, "%s: %s", name, got.Name)
					assert.Equal(t, want[i].Type.String(), got.Type.String(), "%s: %s/%s", name, key, got.Name)
				}
			}
		}
	}
}

// sparseFile is zeros, but for a head and a tail.
type sparseFile struct {
	head, tail []byte
	tailAt     int64
}

func (s sparseFile) ReadAt(p []byte, at int64) (int, error) {
	clear(p)
	if at >= s.tailAt {
		copy(p, s.tail[at-s.tailAt:])
	} else if at < int64(len(s.head)) {
		copy(p, s.head[at:])
	}
	return len(p), nil
}

func TestFileOver4GiB(t *testing.T) {
	s := sparseFile{readFixture(t, "sparse.head"), readFixture(t, "sparse.tail"), 5_000_000_000}
	f, err := rootio.Open(s, s.tailAt+int64(len(s.tail)), "sparse.root", rootio.Options{})
	require.NoError(t, err)
	requireValues(t, f, expectedFor(t, "big_offsets.root"))
}
