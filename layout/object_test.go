package layout_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

var compressed = layout.Options{Compression: layout.DefaultCompression}

// sparse returns a histogram with 100 labels, whose weights are 0 but for every 1,000th, which is its own position.
func sparse(name string, dims ...int) *events.Object {
	weights := events.NewColumn(schema.Of(schema.Float64, dims...))
	weights.Data = make([]byte, weights.Type.Width())
	for i := 0; i < weights.Type.Count(); i += 1000 {
		binary.LittleEndian.PutUint64(weights.Data[8*i:], math.Float64bits(float64(i)))
	}
	labels := events.NewColumn(schema.ListOf(schema.Of(schema.String)))
	labels.End(100)
	for i := range 100 {
		labels.Items().AppendBytes(fmt.Append(nil, i))
	}
	t := schema.RecordOf("", field("weights", weights.Type), field("labels", labels.Type))
	return &events.Object{Path: []string{"plots", name}, Class: "TH2D", Value: events.Column{Type: t, Children: []events.Column{weights, labels}}}
}

func fileOfObjects(t *testing.T, options layout.Options, objects ...*events.Object) []byte {
	var disk layouttest.Disk
	w := layout.NewWriter(&disk, options)
	addObjects(t, w, objects...)
	require.NoError(t, w.Close())
	return disk.Bytes()
}

func TestHistogramsAreCompressed(t *testing.T) {
	objects := []*events.Object{sparse("line", 100_003), sparse("plane", 301, 302), sparse("wide", 2, 30, 1000), sparse("small", 10)}
	for _, codec := range []string{"deflate", "zstd", "lz4", "none"} {
		compression, err := hdf5io.ParseCompression(codec)
		require.NoError(t, err)
		file := fileOfObjects(t, layout.Options{Compression: compression}, objects...)
		if compression.Compresses() {
			require.Less(t, len(file), 60_000, "%s, of 2 MB", codec)
		}
		f := open(t, file)
		require.NoError(t, f.CheckContinuable())
		for i, stored := range f.Objects() {
			got, err := stored.Read()
			require.NoError(t, err)
			require.True(t, got.Value.Equal(&objects[i].Value))
		}
	}
}

func TestLibhdf5ReadsCompressedHistograms(t *testing.T) {
	path := save(t, fileOfObjects(t, compressed, sparse("line", 100_003), sparse("plane", 301, 302)))
	oracle.Python(t, `
import h5py, numpy as np, sys
f = h5py.File(sys.argv[1], "r")
for name, shape in ("line", (100003,)), ("plane", (301, 302)):
    h, at = f["plots"][name], np.arange(np.prod(shape)).reshape(shape)
    assert h["weights"].compression == "gzip" and np.array_equal(h["weights"][...], at * (at % 1000 == 0))
    assert h["labels"].asstr()[...].tolist() == [str(i) for i in range(100)]
`, path)
	require.Contains(t, oracle.Run(t, "h5dump", "-d", "/plots/plane/weights", "-s", "3,94", "-c", "1,1", path), "(3,94): 1000")
	repacked := filepath.Join(t.TempDir(), "repacked.h5")
	oracle.Run(t, "h5repack", path, repacked)
	require.NoError(t, open(t, load(t, repacked)).Check())
}

func TestDamageToACompressedHistogramIsFound(t *testing.T) {
	object := sparse("plane", 200, 100)
	file := fileOfObjects(t, compressed, object)
	for at := 0; at < len(file); at += 7 {
		file[at] ^= 1 << (at % 8)
		if f, err := layout.Open(bytes.NewReader(file), int64(len(file)), layout.ReadOptions{}); err == nil {
			if got, err := f.Objects()[0].Read(); err == nil {
				require.True(t, got.Value.Equal(&object.Value), "byte %d", at)
			}
		}
		file[at] ^= 1 << (at % 8)
	}
}

func TestUnchangedObjectsAreNotWrittenAgain(t *testing.T) {
	var objects []*events.Object
	for i := range 200 {
		objects = append(objects, sparse(fmt.Sprint("h", i), 2000))
	}
	old := fileOfObjects(t, compressed, objects...)
	disk := layouttest.NewDisk(old)
	w := reopen(t, disk)
	objects[0].Title = "another"
	objects[1].Value.Children[0].Data[0] = 1
	addObjects(t, w, objects[:100]...)
	require.NoError(t, w.Close())
	require.Less(t, len(disk.Bytes())-len(old), len(old)/20)
	layouttest.RequireSame(t, fileOfObjects(t, compressed, objects...), disk.Bytes())
}

// A histogram stays where it is while the trees move, so it would go on leading to their old state.
func TestObjectsThatLeadElsewhereAreRefused(t *testing.T) {
	var disk layouttest.Disk
	w := layout.NewWriter(&disk, compressed)
	addObjects(t, w, sparse("h", 10))
	require.NoError(t, layouttest.Write(w, sample()))
	for _, line := range []string{`f["plots/h/tree"] = f["Events"]`, `f["plots/h/weights"].attrs["tree"] = f["Events"].ref`, `f["plots/h/x"] = [1]`} {
		require.ErrorIs(t, extend(layouttest.NewDisk(annotated(t, disk.Bytes(), line)), sample()), errors.ErrUnsupported, line)
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestLittleIsHeldForEachObject(t *testing.T) {
	const objects, allowed = 2000, 1500
	var fields []schema.Field
	var members values
	for i := range 10 {
		fields = append(fields, field(fmt.Sprint("member", i), schema.Of(schema.Float64)))
		members = append(members, i)
	}
	value := eventstest.ColumnOf(schema.RecordOf("", fields...), members)
	file, err := os.Create(filepath.Join(t.TempDir(), "many.h5"))
	require.NoError(t, err)
	defer file.Close()
	start := liveBytes()
	requireSmall := func(held any) {
		t.Helper()
		require.Less(t, (liveBytes()-start)/objects, int64(allowed))
		runtime.KeepAlive(held)
	}

	w := layout.NewWriter(file, compressed)
	for i := range objects {
		addObjects(t, w, &events.Object{Path: []string{"plots", fmt.Sprint("h", i)}, Value: value})
	}
	requireSmall(w)
	require.NoError(t, w.Close())
	info, err := file.Stat()
	require.NoError(t, err)
	f, err := layout.Open(file, info.Size(), layout.ReadOptions{})
	require.NoError(t, err)
	require.NoError(t, f.Check())
	requireSmall(f.Objects())
	w, err = layout.Reopen(file, info.Size(), layout.Options{Checked: true})
	require.NoError(t, err)
	requireSmall(w)
}
