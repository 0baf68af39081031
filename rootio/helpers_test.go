package rootio_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

const testdata = "../testdata/"

func readFixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile(testdata + name)
	require.NoError(t, err)
	return data
}

func openBytes(data []byte, options rootio.Options) (*rootio.File, error) {
	return rootio.Open(bytes.NewReader(data), int64(len(data)), "test.root", options)
}

func openFixture(t testing.TB, name string) *rootio.File {
	f, err := openBytes(readFixture(t, name), rootio.Options{Unsettled: true, Recover: name == "unclosed.root" || name == "autosaved.root"})
	require.NoError(t, err)
	return f
}

func keyOf(t testing.TB, f *rootio.File, path string) *rootio.Key {
	i := slices.IndexFunc(f.Keys, func(k *rootio.Key) bool { return k.String() == path })
	require.GreaterOrEqual(t, i, 0, "no key %s", path)
	return f.Keys[i]
}

// load reads a whole tree, settling its types as often as it asks.
func load(t testing.TB, f *rootio.File, key *rootio.Key, batch int64) (*eventstest.Source, error) {
	source, err := f.Tree(key)
	if err != nil {
		return nil, err
	}
	var all []int
	for i := range source.Schema().Products {
		all = append(all, i)
	}
	for round := 0; ; round++ {
		loaded, err := eventstest.Load(source, batch)
		if !errors.Is(err, events.ErrStaleSchema) || round == 10 {
			return loaded, err
		}
		if err := source.(events.Settler).Settle(t.Context(), all, events.All, 2); err != nil {
			return nil, err
		}
	}
}

func loadTree(t testing.TB, f *rootio.File, path string) *eventstest.Source {
	loaded, err := load(t, f, keyOf(t, f, path), 3)
	require.NoError(t, err)
	return loaded
}

func column(t testing.TB, tree *eventstest.Source, product string, members ...string) *events.Column {
	i := slices.IndexFunc(tree.Tree.Products, func(p schema.Product) bool { return p.Name == product })
	require.GreaterOrEqual(t, i, 0, "no product %s", product)
	return member(t, &tree.Columns[i], members...)
}

func member(t testing.TB, c *events.Column, members ...string) *events.Column {
	for _, name := range members {
		for c.Type.Kind == schema.List {
			c = c.Items()
		}
		i := slices.IndexFunc(c.Type.Fields, func(f schema.Field) bool { return f.Name == name })
		require.GreaterOrEqual(t, i, 0, "no member %s in %v", name, c.Type)
		c = &c.Children[i]
	}
	return c
}

// rows returns a product's values in the form that testdata/README.md gives, with numbers as canonical text.
func rows(product *events.Column, n int64) []any {
	values := make([]any, n)
	for entry := range values {
		r := renderer{entry: entry, ids: map[[2]int64]int{}}
		if last := len(product.Children) - 1; product.Type.Kind == schema.Record && last >= 0 &&
			product.Type.Fields[last].Name == schema.TablesName {
			r.tables = &product.Children[last]
		}
		values[entry] = r.render(product, entry)
	}
	return values
}

type renderer struct {
	entry  int
	tables *events.Column
	ids    map[[2]int64]int
}

func (r *renderer) render(c *events.Column, row int) any {
	switch t := c.Type; {
	case t == schema.Pointer:
		return r.follow(c.Children[0].Int(row), c.Children[1].Int(row))
	case t.Kind.IsNumber():
		return numbers(c, t.Dims, row)
	case t.Kind == schema.String && utf8.Valid(c.Bytes(row)):
		return string(c.Bytes(row))
	case t.Kind.IsBytes():
		return map[string]any{"hex": hex.EncodeToString(c.Bytes(row))}
	case t.Kind == schema.List:
		items := []any{}
		for i := c.Offset(row); i < c.Ends[row]; i++ {
			items = append(items, r.render(c.Items(), int(i)))
		}
		return items
	case t.Class == "" && len(t.Fields) > 1 && t.Fields[0].Name == "value" && t.Fields[0].Type.Kind != schema.Record &&
		(t.Fields[0].Inline || t.Fields[1].Name == schema.TablesName):
		return r.render(&c.Children[0], row) // without its companions
	}
	object := map[string]any{}
	for i, f := range c.Type.Fields {
		if !slices.Contains([]string{"fUniqueID", "fBits", schema.TablesName}, f.Name) {
			object[f.Name] = r.render(&c.Children[i], row)
		}
	}
	return object
}

func (r *renderer) follow(table, row int64) any {
	switch id, seen := r.ids[[2]int64{table, row}]; {
	case table == schema.NullPointer:
		return nil
	case table == schema.ProductPointer:
		return "the product"
	case seen:
		return map[string]any{"@ref": number(strconv.Itoa(id))}
	}
	id := len(r.ids)
	r.ids[[2]int64{table, row}] = id
	list := &r.tables.Children[table]
	value := r.render(list.Items(), int(list.Offset(r.entry)+row))
	object, ok := value.(map[string]any)
	if !ok {
		return value
	}
	object["@class"], object["@id"] = r.tables.Type.Fields[table].Name, number(strconv.Itoa(id))
	return object
}

// number is text that is the same for equal values of any type.
type number string

func floatText(x float64) any {
	switch {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	}
	return number(strconv.FormatFloat(x, 'g', 17, 64))
}

func numbers(c *events.Column, dims []int, index int) any {
	switch kind := c.Type.Kind; {
	case len(dims) > 0:
		items := make([]any, dims[0])
		for i := range items {
			items[i] = numbers(c, dims[1:], index*dims[0]+i)
		}
		return items
	case kind == schema.Bool:
		return c.Bits(index) == 1
	case kind.IsFloat():
		return floatText(c.Float(index))
	case kind.IsSigned():
		return number(strconv.FormatInt(c.Int(index), 10))
	}
	return number(strconv.FormatUint(c.Bits(index), 10))
}
