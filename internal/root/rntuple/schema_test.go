package rntuple

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

func (s *source) productNamed(t *testing.T, name string) schema.Product {
	return s.schema.Products[productNamed(t, s, name)]
}

func TestTypes(t *testing.T) {
	const hit = "energy: float32, cell: int32, samples: list<uint16>"
	const track = "{" + hit + ", tag: string, covariance: float64[2][3], colour: int16, hits: list<{" + hit + "}>}"
	const marker = "{fUniqueID: uint32, fBits: uint32, number: int32}"
	for name, types := range map[string]map[string]string{
		"types_zstd": {
			"char": "int8", "byte": "uint8", "enum": "int16", "atomic": "int32",
			"map":    "list<{first: string, second: list<float32>}>",
			"matrix": "int16[2][3]", "strings": "list<string>", "arrays": "list<int16[2]>",
			"bitset": "bool[11]", "bitsets": "list<bool[3]>", "optional": "list<string>",
			"tuple":   "{_0: bool, _1: float64, _2: {" + hit + "}}",
			"variant": "{_0: list<int32>, _1: list<string>, _2: list<list<{" + hit + "}>>}",
			"track":   track, "marker": marker, "empties": "list<{}>",
		},
		"encodings": {"f32_half": "float32", "f64_half": "float64", "f32_quantized13": "float32", "double32": "float64"},
		"projected": {"jets": "list<{pt: float32, charge: int32}>", "nJet": "uint32", "nJet64": "uint64"},
		"streamed":  {"marker": marker, "longBox": "{content: uint64}", "hits": "list<{" + hit + "}>"},
	} {
		s := load(t, name).settled(t)
		for product, want := range types {
			assert.Equal(t, want, s.productNamed(t, product).Type.String(), product)
		}
	}
}

func TestTitlesAndClasses(t *testing.T) {
	s := load(t, "types_zstd").settled(t)
	assert.Equal(t, "Fixture", s.schema.Title)
	want := schema.Product{Name: "f32", Title: "A float", Class: "float", Type: schema.Of(schema.Float32), Entries: 30}
	assert.Equal(t, want, s.productNamed(t, "f32"))
}

func TestListsThatShareOffsetsShareACounter(t *testing.T) {
	counters := map[string]string{}
	for _, p := range load(t, "projected").settled(t).schema.Products {
		if p.Counter != "" {
			counters[p.Name] = p.Counter
		}
	}
	assert.Equal(t, map[string]string{"jets": "nJet", "Jet_pt": "nJet", "Jet_charge": "nJet"}, counters)
}

func TestPointersNeedSettling(t *testing.T) {
	s, err := load(t, "streamed").open()
	require.NoError(t, err)
	drawing := productNamed(t, s, "drawing")
	_, err = read(s, everyEntry(s), drawing)
	require.ErrorIs(t, err, events.ErrStaleSchema)

	require.NoError(t, s.Settle(t.Context(), []int{drawing}, everyEntry(s), 1))
	_, err = read(s, everyEntry(s), drawing)
	require.NoError(t, err)
	assert.Contains(t, s.schema.Products[drawing].Type.String(),
		"@objects: {Circle: list<{sides: int32, radius: float64}>, Shape: list<{sides: int32}>}")
}

func TestStreamedValuesAreOpaqueOnlyWithoutATrueDescription(t *testing.T) {
	columns := readWhole(t, load(t, "unreadable").settled(t))
	secret, liar, box := columns[0], columns[1], columns[2]
	assert.Equal(t, "the file does not describe Secret", secret.Type.Reason)
	assert.Equal(t, []byte{0, 1, 2}, secret.Data)
	assert.Contains(t, liar.Type.Reason, "Liar is not written as the file describes it")
	assert.Equal(t, []byte{0x40, 0, 0, 3, 0, 1, 2, 0xff}, liar.Bytes(2))
	assert.EqualValues(t, -7, box.Children[0].Int(2))
}
