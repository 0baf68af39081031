package convert_test

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5"
	"example.org/root2h5/connector/npy"
	"example.org/root2h5/convert"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/serialize/tbuffer"
)

var flips = flag.String("flips", "", "damage every byte of each output with each of these masks, given in hex, in place of a sample")

// damage is some bits of a byte, flipped.
type damage struct{ At, Mask int }

func damagesOf(t *testing.T, size int) (all []damage) {
	masks, err := hex.DecodeString(*flips)
	require.NoError(t, err)
	for at := range size {
		for _, mask := range masks {
			all = append(all, damage{at, int(mask)})
		}
		if len(masks) == 0 && at%101 == size%101 {
			all = append(all, damage{at, 1 << (at % 8)})
		}
	}
	return all
}

// reading is one way to read a tree. It returns what it got before any error.
type reading func(ctx context.Context, source events.Source) ([]string, error)

// readingsOf returns each of the library's ways to read a tree of 12 or more events of type T.
func readingsOf[T, V any](column string) []reading {
	loop := func(options ...root2h5.Option) reading {
		return func(ctx context.Context, source events.Source) (got []string, _ error) {
			for event, err := range root2h5.Events[T](ctx, source, options...) {
				if err != nil {
					return got, err
				}
				got = append(got, fmt.Sprint(*event))
			}
			return got, nil
		}
	}
	seek := func(ctx context.Context, source events.Source) (got []string, _ error) {
		r, err := root2h5.NewReader[T](ctx, source)
		if err != nil {
			return nil, err
		}
		defer r.Close()
		for _, entry := range []int64{11, 2} {
			event, err := r.At(ctx, entry)
			if err != nil {
				return got, err
			}
			got = append(got, fmt.Sprint(*event))
		}
		return got, nil
	}
	whole := func(ctx context.Context, source events.Source) ([]string, error) {
		values, offsets, err := root2h5.Column[V](ctx, source, column)
		if err != nil {
			return nil, err
		}
		return []string{fmt.Sprint(values, offsets)}, nil
	}
	return []reading{loop(), loop(root2h5.Entries(5, 8)), seek, whole}
}

// readEveryWay returns what each reading gets from an output, then its record and objects. All after an error is missing.
func readEveryWay(ctx context.Context, output string, readings []reading) (got [][]string) {
	var store events.StoreReader
	var source events.Source
	if f, err := root2h5.Open(output, root2h5.Serializer(tbuffer.Serializer{})); err == nil {
		defer f.Close()
		store, source = f.Store, f
	} else if d, err := npy.Open(output, npy.ReadOptions{}); err == nil {
		defer d.Close()
		store, source = d, d.Trees()[0]
	} else {
		return nil
	}
	for _, read := range readings {
		values, _ := read(ctx, source)
		got = append(got, values)
	}
	note := func(value any, err error) {
		if got = append(got, nil); err == nil {
			got[len(got)-1] = []string{fmt.Sprint(value)}
		}
	}
	record, err := store.Meta("conversion")
	note(string(record), err)
	for _, stored := range store.Objects() {
		object, err := stored.Read()
		text, _ := json.Marshal(object)
		note(string(text), err)
	}
	return got
}

// survivors damages a file of an output in place, one byte at a time, and returns the damage that passes Check.
// Whether or not it does, the library must give no wrong value.
func survivors(t *testing.T, output, name string, readings []reading) (passed []damage) {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	flip := func(d damage) {
		data[d.At] ^= byte(d.Mask)
		_, err := file.WriteAt(data[d.At:d.At+1], int64(d.At))
		require.NoError(t, err)
	}
	want, all := readEveryWay(t.Context(), output, readings), damagesOf(t, len(data))
	require.NotEmpty(t, want)
	require.NotContains(t, want, []string(nil))
	for _, d := range all {
		flip(d)
		got := readEveryWay(t.Context(), output, readings)
		for i, values := range got {
			require.True(t, len(values) <= len(want[i]) && slices.Equal(want[i][:len(values)], values), "%+v gives %q", d, values)
		}
		if _, err := convert.Check(t.Context(), output, convert.Resources{Threads: 1}); err == nil {
			require.Equal(t, want, got, "%+v", d)
			passed = append(passed, d)
		}
		flip(d)
	}
	t.Logf("%d bytes, %d damaged copies, %d pass", len(data), len(all), len(passed))
	return passed
}

// harmfulInLibhdf5 prints the damage after which h5py fails, hangs or reads something else.
// It tries bytes that lie far apart together, and singly only if that does harm.
const harmfulInLibhdf5 = `
import h5py, hdf5plugin, io, json, numpy as np, os, signal, sys
def flat(v):
    v = np.asarray(v)
    if v.dtype.names: return [flat(v[name]) for name in v.dtype.names]
    return [flat(item) for item in v.flat] if v.dtype == object else (v.dtype.str, v.shape, v.tobytes())
def content(o):
    inner = {name: content(o[name]) for name in o} if isinstance(o, h5py.Group) else flat(o[...])
    return {name: flat(value) for name, value in o.attrs.items()}, inner
def read(damage):
    data = bytearray(open(sys.argv[1], "rb").read())
    for d in damage: data[d["At"]] ^= d["Mask"]
    with h5py.File(io.BytesIO(data), "r") as f: return content(f)
want = read([])
def harms(damage):
    if os.fork() == 0:
        signal.setitimer(signal.ITIMER_VIRTUAL, 2)
        try: os._exit(read(damage) != want)
        finally: os._exit(1)
    return os.wait()[1] != 0
def search(damage):
    if not harms(damage): return
    if len(damage) == 1: return print(damage[0], flush=True)
    search(damage[::2]), search(damage[1::2])
damage = json.load(open(sys.argv[2]))
groups = 1 + len(damage) // 100
for i in range(groups): search(damage[i::groups])
`

func requireHarmless(t *testing.T, output string, passed []damage) {
	data, err := os.ReadFile(output)
	require.NoError(t, err)
	want := layouttest.Content(t, data)
	for _, d := range passed {
		data[d.At] ^= byte(d.Mask)
		require.Equal(t, want, layouttest.Content(t, data), "%+v", d)
		data[d.At] ^= byte(d.Mask)
	}
	list, err := json.Marshal(append([]damage{}, passed...))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(output+".json", list, 0o600))
	assert.Empty(t, oracle.Awkward(t, harmfulInLibhdf5, output, output+".json"))
}

type (
	jetEvent struct {
		Event uint64    `root2h5:"event"`
		Pt    []float32 `root2h5:"Jet_pt"`
	}
	paddedEvent struct {
		Pt [2]float32 `root2h5:"Jet_pt"`
	}
	thingEvent struct {
		Things struct {
			Obj []struct {
				A int32 `root2h5:"a"`
			} `root2h5:"obj"`
		} `root2h5:"edmtestThings_Thing__TESTOUTPUT."`
	}
)

func fewEvents(keep ...string) convert.Selection {
	return convert.Selection{Trees: []string{"Events"}, Keep: keep, Entries: &events.Range{End: 12}}
}

func TestDamagedHDF5Output(t *testing.T) {
	jets, things := readingsOf[jetEvent, float32]("Jet_pt"), readingsOf[thingEvent, int32]("edmtestThings_Thing__TESTOUTPUT./obj/a")
	none, lz4, zstd := hdf5io.Compression{Codec: hdf5io.None}, hdf5io.Compression{Codec: hdf5io.LZ4}, hdf5io.Compression{Codec: hdf5io.Zstd, Level: 3}
	jetsWith := func(o convert.Options) convert.Options {
		o.Selection = fewEvents("event", "Jet_pt")
		return o
	}
	for name, test := range map[string]struct {
		input    string
		options  convert.Options
		readings []reading
	}{
		"deflate":       {nano, jetsWith(convert.Options{}), jets},
		"deep-index":    {nano, convert.Options{Selection: convert.Selection{Trees: []string{"Events"}, Keep: []string{"MET_pt"}}, Chunk: 4}, readingsOf[struct{ MET_pt float32 }, float32]("MET_pt")}, //nolint:revive // the product's name
		"none":          {nano, jetsWith(convert.Options{Compression: none, Chunk: 16}), jets},
		"lz4":           {nano, jetsWith(convert.Options{Compression: lz4, Chunk: 64}), jets},
		"zstd":          {nano, jetsWith(convert.Options{Compression: zstd, Chunk: 64}), jets},
		"lossy":         {nano, jetsWith(convert.Options{Lossy: []string{"Jet_pt=zfp:accuracy=0.1"}, Chunk: 64}), jets},
		"rounded":       {nano, jetsWith(convert.Options{Lossy: []string{"Jet_pt=bits:6"}}), jets},
		"appended":      {nano, jetsWith(convert.Options{Append: true, Chunk: 40}), jets},
		"products":      {nano, jetsWith(convert.Options{Layout: layout.Products, Chunk: 80}), jets},
		"packed":        {nano, jetsWith(convert.Options{Layout: layout.Packed, Chunk: 64}), jets},
		"compound":      {nano, jetsWith(convert.Options{Layout: layout.Compound, Compression: none}), jets},
		"padded":        {nano, jetsWith(convert.Options{Shaping: convert.Shaping{Pad: []string{"Jet_*=2"}}, Compounds: []string{"jets=Jet_*"}}), readingsOf[paddedEvent, [2]float32]("Jet_pt")},
		"products-root": {model, convert.Options{Selection: fewEvents("edmtestThings*"), Layout: layout.Products, Serializer: convert.ROOT, Compression: none}, things},
		"packed-root":   {model, convert.Options{Selection: fewEvents("edmtestThings*"), Layout: layout.Packed, Serializer: convert.ROOT}, things},
		"objects":       {testdata + "beside.root", convert.Options{Selection: convert.Selection{Trees: []string{"Events", "cutflow", "release", "plots/luminosity"}}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			output := converted(t, test.input, test.options)
			if test.options.Append {
				_, err := convert.Convert(t.Context(), copies(t, test.input, 1), output, test.options)
				require.NoError(t, err)
			}
			requireHarmless(t, output, survivors(t, output, output, test.readings))
		})
	}
}

// A directory has no byte that does not bear on its content.
func TestDamagedNPYOutput(t *testing.T) {
	for input, selection := range map[string]convert.Selection{
		nano:                     fewEvents("event", "Jet_pt", "Jet_eta"),
		testdata + "beside.root": {Trees: []string{"Events", "release", "plots/luminosity"}},
	} {
		var readings []reading
		if input == nano {
			readings = readingsOf[jetEvent, float32]("Jet_pt")
		}
		output := toNPY(t, input, selection)
		require.NoError(t, filepath.WalkDir(output, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				assert.Empty(t, survivors(t, output, name, readings), name)
			}
			return err
		}))
	}
}
