package root2h5_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/structs"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/schema"
)

type (
	energy float32
	label  string

	numbers struct {
		B   bool
		I   int
		I8  int8
		I16 int16
		I32 int32
		I64 int64
		U   uint
		U8  uint8
		U16 uint16
		U32 uint32
		U64 uint64
		F32 float32
		F64 float64
		E   energy
		D   time.Duration
	}
	hit struct {
		ID    int16
		Where [3]float64
		Name  label
	}
	track struct {
		Pt    float32
		Hits  []hit
		Ends  [2]hit
		Flags []bool
	}
	lists struct {
		Text   string
		Words  [][]string
		Matrix [2][3]int8
		Points [][2]float32
		Cube   [][][]uint16
		Pairs  [2][]int32
		Tracks []track
		Best   track
		Scales map[string][]float64
	}
	key struct {
		A [2]int8
		B string
	}
	oddities struct {
		numbers
		Bytes   []byte
		C64     complex64
		C128    []complex128
		Nothing struct{}
		None    [0]int32
		Marks   []struct{}
		Set     map[energy]struct{}
		Nested  map[key]map[bool]hit
		Maps    []map[uint64]string
		Maybe   *float64
		Tracks  map[int8]*track
		Skipped func() `root2h5:"-"`
		_       chan int
	}
)

func roundTrips[T any](t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawEvents[T](t)
		requireEvents(t, want, stored(t, want, drawOptions(t)...), drawLimits(t))
	})
}

func TestRoundTrip(t *testing.T) {
	t.Run("numbers", roundTrips[numbers])
	t.Run("track", roundTrips[track])
	t.Run("lists", roundTrips[lists])
	t.Run("oddities", roundTrips[oddities])
	t.Run("no products", roundTrips[struct{}])
}

func drawType(t *rapid.T, depth int) reflect.Type {
	leaf := rapid.SampledFrom([]reflect.Type{
		reflect.TypeFor[bool](), reflect.TypeFor[int16](), reflect.TypeFor[uint32](), reflect.TypeFor[float64](), reflect.TypeFor[label](),
	}).Draw(t, "leaf")
	switch rapid.IntRange(0, 5*min(depth, 1)).Draw(t, "form") {
	case 1:
		return reflect.SliceOf(drawType(t, depth-1))
	case 2:
		return reflect.ArrayOf(rapid.IntRange(1, 3).Draw(t, "length"), drawType(t, depth-1))
	case 3:
		return reflect.MapOf(leaf, drawType(t, depth-1))
	case 4:
		return reflect.PointerTo(drawType(t, depth-1))
	case 5:
		return drawStruct(t, depth-1)
	}
	return leaf
}

func drawStruct(t *rapid.T, depth int) reflect.Type {
	fields := make([]reflect.StructField, rapid.IntRange(1, 3).Draw(t, "fields"))
	for i := range fields {
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: drawType(t, depth)}
	}
	return reflect.StructOf(fields)
}

// A type that is made at run time cannot be a type argument, so this goes only as far as the columns.
func TestRandomTypes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const n = 4
		event := drawStruct(t, 4)
		want, got := reflect.New(reflect.ArrayOf(n, event)), reflect.New(reflect.ArrayOf(n, event))
		draw(t, want.Elem())
		plan, err := structs.PlanOf(event)
		require.NoError(t, err)
		tree := &schema.Tree{Products: plan.Products()}
		var columns []*events.Column
		for _, p := range tree.Products {
			columns = append(columns, new(events.NewColumn(p.Type)))
		}
		encoder := structs.NewEncoder(plan)
		for i := range n {
			_, err := encoder.Encode(columns, want.Elem().Index(i).Addr().UnsafePointer())
			require.NoError(t, err)
		}
		decoder, err := structs.NewDecoder(plan, tree, rapid.Bool().Draw(t, "borrow"))
		require.NoError(t, err)
		require.NoError(t, decoder.Decode(columns, 0, n, got.UnsafePointer()))
		require.Equal(t, want.Interface(), got.Interface())
	})
}

// The script compares each dataset, or each member of each product, with what encoding/json makes of the events.
const compareWithJSON = `
import h5py, json, msgpack, sys
want = json.load(open(sys.argv[1]))
for event in want:
    pairs = sorted((event["Scales"] or {}).items(), key=lambda pair: pair[0].encode())
    event["Scales"] = [{"first": k, "second": v} for k, v in pairs]

def member(value, name):
    return value[name] if isinstance(value, dict) else [member(item, name) for item in value or []]

def leaves(value):
    return [leaves(item) for item in value or []] if value is None or isinstance(value, list) else value

def rows(o):
    if isinstance(o, h5py.Dataset):
        return o[...].tolist()
    items, ends = rows(o["flattened_data"]), o["cumulative_length"][...].tolist()
    lists = [items[a:b] for a, b in zip([0] + ends, ends)]
    return [bytes(row).decode() for row in lists] if "string" in o.attrs else lists

def check_columns(o, value):
    if not o.attrs["datatype"].startswith("table"):
        assert rows(o) == leaves(value), (o.name, rows(o), value)
        return 1
    return sum(check_columns(o[name], member(value, name)) for name in o)

def check_product(got, value):
    if not isinstance(got, dict):
        assert got == leaves(value), (got, value)
        return 1
    return sum(check_product(got[name], member(value, name)) for name in got)

products = h5py.File(sys.argv[3])["Events"]
print(check_columns(h5py.File(sys.argv[2])["Events"], want), sum(
    check_product(msgpack.unpackb(products[name][i, 0].tobytes()), event[name])
    for i, event in enumerate(want) for name in event) / len(want))
`

func TestH5pyReadsTheSameValues(t *testing.T) {
	type event struct {
		numbers
		lists
	}
	want := rapid.Custom(func(t *rapid.T) (all [40]event) {
		draw(t, reflect.ValueOf(&all).Elem())
		return all
	}).Example(1)
	text, err := json.Marshal(want)
	require.NoError(t, err)
	files := [][]byte{text}
	for _, l := range layouts {
		image, err := writeImage(want[:], root2h5.Layout(l))
		require.NoError(t, err)
		files = append(files, image)
	}
	var paths []string
	for _, data := range files {
		paths = append(paths, filepath.Join(t.TempDir(), "events"))
		require.NoError(t, os.WriteFile(paths[len(paths)-1], data, 0o600))
	}
	assert.Equal(t, "39 39.0\n", oracle.Python(t, compareWithJSON, paths...), "the leaves that were compared")
}

func TestEveryBitSurvives(t *testing.T) {
	type event struct {
		F []float32
		S string
	}
	const signalling, negativeZero = 0x7f800001, 1 << 31
	for _, l := range layouts {
		want := event{[]float32{math.Float32frombits(signalling), math.Float32frombits(negativeZero)}, "\x00\xff"}
		got := readAll[event](t, stored(t, []event{want}, root2h5.Layout(l)))[0]
		assert.Equal(t, []uint32{signalling, negativeZero}, []uint32{math.Float32bits(got.F[0]), math.Float32bits(got.F[1])})
		assert.Equal(t, want.S, got.S)
	}
}

func TestMapsAreSortedPairs(t *testing.T) {
	type pair[K any] struct {
		Key K `root2h5:"first"`
	}
	type maps struct {
		Ints  map[int8]bool
		Large map[uint64]bool
		Keys  map[key]bool
	}
	type pairs struct {
		Ints  []pair[int8]
		Large []pair[uint64]
		Keys  []pair[key]
	}
	a, b, c := key{[2]int8{-1, 5}, "z"}, key{[2]int8{0, 1}, "a"}, key{[2]int8{0, 1}, "b"}
	f := stored(t, []maps{{
		map[int8]bool{3: true, -2: true, 0: true}, map[uint64]bool{math.MaxUint64: true, 256: true, 1: true},
		map[key]bool{c: true, a: true, b: true},
	}})
	requireEvents(t, []pairs{{
		[]pair[int8]{{-2}, {0}, {3}}, []pair[uint64]{{1}, {256}, {math.MaxUint64}}, []pair[key]{{a}, {b}, {c}},
	}}, f)
}

type tagged struct {
	N      uint8        `groot:"nJet"`
	Pt     []float32    `groot:"Jet_pt[nJet]"`
	Axes   [][3]int16   `groot:"Jet_axes[nJet][3]"`
	MuPt   []float32    `groot:"Muon_pt[nMuon]"`
	MuEta  []float32    `groot:"eta[nMuon]" root2h5:"Muon_eta"`
	Vertex [2][3]uint16 `groot:"vertex[2][3]"`
	Odd    bool         `root2h5:"a/b[0]"`
	Gone   int          `groot:"-"`
	hit    `root2h5:"hit"`
}

func TestTags(t *testing.T) {
	want := []tagged{{N: 1, Pt: []float32{2}, Axes: [][3]int16{{1, 2, 3}}, Odd: true, hit: hit{ID: 4}}}
	f := stored(t, want)
	var products []string
	for _, p := range f.Schema().Products {
		products = append(products, p.Name+" "+p.Counter)
	}
	assert.Equal(t, []string{"nJet ", "Jet_pt nJet", "Jet_axes nJet", "Muon_pt nMuon", "Muon_eta nMuon", "vertex ", "a/b[0] ", "hit "}, products)
	requireEvents(t, want, f)

	_, err := writeImage([]tagged{{}, {N: 2}})
	require.EqualError(t, err, `entry 1: field tagged.Pt: it has 0 items, but its counter "nJet" is 2 in tagged.N`)
	_, err = writeImage([]struct{ Inner []tagged }{{[]tagged{{MuEta: []float32{1}}}}})
	require.ErrorContains(t, err, `event.Inner.MuEta: it has 1 items, but its counter "nMuon" is 0 in event.Inner.MuPt`)
}

func refusal[T any]() error {
	_, err := writeImage[T](nil)
	return err
}

func TestTypesThatCannotBeStored(t *testing.T) {
	type nested struct{ Children []nested }
	type hidden struct{ big.Int }
	for want, err := range map[string]error{
		"an event is a struct, and *root2h5_test.hit is not": refusal[*hit](),
		"field event.A.B: interface {} cannot be stored":     refusal[struct{ A []struct{ B any } }](),
		"contains itself":                           refusal[nested](),
		"event.At: big.Int has no exported field":   refusal[struct{ At big.Int }](),
		"hidden.Int: big.Int has no exported field": refusal[hidden](),
		"hold pointers or times":                    refusal[struct{ M map[[1]*int]int }](),
		`event.ID: event.hit.ID is called "ID" too`: refusal[struct {
			hit
			ID int
		}](),
		`"a[4]" does not describe a [3]int`: refusal[struct {
			A [3]int `groot:"a[4]"`
		}](),
		`"a[n]" does not describe a int`: refusal[struct {
			A int `groot:"a[n]"`
		}](),
		`"a[" is not name`: refusal[struct {
			A []int `groot:"a["`
		}](),
		"its counter event.N is a string": refusal[struct {
			N string
			A []int `groot:"a[N]"`
		}](),
	} {
		require.ErrorContains(t, err, want)
	}
	require.ErrorIs(t, refusal[struct{ C chan int }](), errors.ErrUnsupported)
}

type one[V any] struct{ V V }

func widensTo[From, To any](t *testing.T, from From, to To) {
	requireEvents(t, []one[To]{{to}, {to}}, stored(t, []one[From]{{from}, {from}}))
}

func TestWidening(t *testing.T) {
	widensTo(t, int8(-128), int16(-128))
	widensTo(t, uint8(255), int16(255))
	widensTo(t, []int16{-3, 4}, []int32{-3, 4})
	widensTo(t, [2]uint32{math.MaxUint32, 1}, [2]uint64{math.MaxUint32, 1})
	widensTo(t, uint16(math.MaxUint16), float32(math.MaxUint16))
	widensTo(t, int32(math.MinInt32), float64(math.MinInt32))
	widensTo(t, [][]float32{{0.1}}, [][]float64{{float64(float32(0.1))}})
	widensTo(t, "bytes", []byte("bytes"))
	widensTo(t, []int8{1, 2}, [2]int32{1, 2})
}

func TestTypesThatDoNotFit(t *testing.T) {
	f := stored(t, []struct {
		numbers
		lists
	}{{}})
	requireUnfit[struct{ F64 float32 }](t, f, `product "F64": field event.F64: Go's float32 cannot hold the stored float64`)
	requireUnfit[struct{ I32 float32 }](t, f, "Go's float32 cannot hold the stored int32")
	requireUnfit[struct{ I8 uint64 }](t, f, "Go's uint64 cannot hold the stored int8")
	requireUnfit[struct{ U32 int32 }](t, f, "Go's int32 cannot hold the stored uint32")
	requireUnfit[struct{ F32 int64 }](t, f, "Go's int64 cannot hold the stored float32")
	requireUnfit[struct{ B int32 }](t, f, "Go's int32 cannot hold the stored bool")
	requireUnfit[struct{ Matrix [3][2]int8 }](t, f, "Go's [3][2]int8 cannot hold the stored int8[2][3]")
	requireUnfit[struct{ Cube [][]uint16 }](t, f, "Go's [][]uint16 cannot hold the stored list<list<list<uint16>>>")
	requireUnfit[struct{ Best *track }](t, f, "Go's *root2h5_test.track cannot hold the stored {Pt: float32,")
	requireUnfit[struct{ Tracks []struct{ Pt string } }](t, f, "field event.Tracks.Pt: Go's string cannot hold the stored float32")
	requireUnfit[struct{ Trakcs []track }](t, f, `field event.Trakcs: the tree has no product "Trakcs"; did you mean Tracks?`)
	requireUnfit[struct{ Best struct{ PT float32 } }](t, f, `field event.Best.PT: the stored record has no member "PT"; did you mean Pt`)
}

func TestValuesThatDoNotFit(t *testing.T) {
	n, err := loop[one[[1]string]](t.Context(), stored(t, []one[[]string]{{[]string{"a"}}, {[]string{"b"}}, {}, {}}))
	assert.Equal(t, 2, n)
	require.ErrorContains(t, err, "entry 2: field one[[1]string].V: Go's [1]string cannot hold a list of 0")

	type pair struct {
		K string `root2h5:"first"`
		V int    `root2h5:"second"`
	}
	_, err = loop[one[map[string]int]](t.Context(), stored(t, []one[[]pair]{{[]pair{{"a", 1}, {"a", 2}}}}))
	require.ErrorContains(t, err, `the key "a" repeats`)
}

func TestEmbeddedPointerToAnUnexportedStruct(t *testing.T) {
	type header struct{ Run int }
	type private struct{ uses int }
	type event struct {
		*header
		*private
		ID int
	}
	requireEvents(t, []event{{&header{7}, nil, 1}, {}}, stored(t, []event{{&header{7}, &private{uses: 3}, 1}, {}}))
}
