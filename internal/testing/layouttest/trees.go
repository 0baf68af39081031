package layouttest

import (
	"fmt"
	"math"
	"math/rand/v2"

	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// Options draws a layout, a compression and a size of chunk.
func Options(t *rapid.T) layout.Options {
	return layout.Options{
		Layout: rapid.SampledFrom([]layout.Layout{layout.Columns, layout.Products, layout.Packed}).Draw(t, "layout"),
		Compression: rapid.SampledFrom([]hdf5io.Compression{{}, layout.DefaultCompression, {Codec: hdf5io.Zstd, Level: 1}, {Codec: hdf5io.LZ4}}).
			Draw(t, "compression"),
		ChunkBytes: rapid.SampledFrom([]int64{24, 100, 0}).Draw(t, "chunk"),
	}
}

// Tree draws a tree, in which some or all of the products may be in compounds.
func Tree(t *rapid.T) *eventstest.Source {
	s := eventstest.Tree(t)
	names := rapid.SampledFrom([][]string{{""}, {"all"}, {"", "a", "b/%"}}).Draw(t, "compounds")
	for i := range s.Tree.Products {
		if p := &s.Tree.Products[i]; p.Entries == s.Tree.Entries {
			p.Compound = rapid.SampledFrom(names).Draw(t, "compound")
		}
	}
	return s
}

// Bounds draws where each of so many parts of a tree begins, and then where the last ends. Parts may be empty.
func Bounds(t *rapid.T, tree *schema.Tree, parts int) []int64 {
	bounds := []int64{0}
	for range parts - 1 {
		step := rapid.Int64Range(0, 1+2*tree.Entries/int64(parts)).Draw(t, "entries")
		bounds = append(bounds, bounds[len(bounds)-1]+step)
	}
	return append(bounds, math.MaxInt64)
}

// Nano returns a tree like NanoAOD's Events, with 50 products for each collection: 24 lists of floats that share
// a counter and have from 0.1 to 8 items an entry on average, 2 integers and 24 bools. Floats have 10 bits of noise.
func Nano(collections int, entries int64) *eventstest.Source {
	s := eventstest.NewSource("Events", entries)
	random := rand.New(rand.NewPCG(1, 2))
	add := func(name, counter string, t *schema.Type) *events.Column {
		s.Tree.Products = append(s.Tree.Products, schema.Product{Name: name, Type: t, Entries: entries, Counter: counter})
		s.Columns = append(s.Columns, events.NewColumn(t))
		return &s.Columns[len(s.Columns)-1]
	}
	for c := range collections {
		mean := []float64{8, 1, 0.1, 3}[c%4]
		lengths := make([]int, entries)
		for i := range lengths {
			lengths[i] = int(random.ExpFloat64()*mean + random.Float64())
		}
		for m := range 24 {
			list := add(fmt.Sprintf("C%d_m%d", c, m), fmt.Sprint("nC", c), schema.ListOf(schema.Of(schema.Float32)))
			for _, n := range lengths {
				list.End(n)
			}
			fill(list.Items().Grow(4*int(list.Total())), random, 0, 0xe0, 0x7f, 0)
			fill(add(fmt.Sprintf("HLT_%d_%d", c, m), "", schema.Of(schema.Bool)).Grow(int(entries)), random, 1)
		}
		for m := range 2 {
			fill(add(fmt.Sprintf("n%d_%d", c, m), "", schema.Of(schema.Int32)).Grow(4*int(entries)), random, 0x0f, 0, 0, 0)
		}
	}
	return s
}

// fill sets at random those bits of each value that are in a mask.
func fill(data []byte, random *rand.Rand, mask ...byte) {
	for i := range data {
		data[i] = byte(random.Uint32()) & mask[i%len(mask)]
	}
}
