package hdf5io

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

var errDiskFull = errors.New("disk full")

// image is a file in memory.
type image struct {
	mu      sync.Mutex
	data    []byte
	writes  int
	written int
	failAt  int // the write that fails, counting from 1
}

func (m *image) WriteAt(b []byte, offset int64) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.writes++; m.writes == m.failAt {
		return 0, errDiskFull
	}
	m.data = append(m.data, make([]byte, max(0, int(offset)+len(b)-len(m.data)))...)
	m.written += len(b)
	return copy(m.data[offset:], b), nil
}

func (m *image) save(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "test.h5")
	require.NoError(t, os.WriteFile(path, m.data, 0o600))
	return path
}

// must is for calls whose failure is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// build writes a file, and checks that each of its bytes was written once.
func build(t require.TestingT, fill func(root *GroupWriter)) *image {
	m := new(image)
	w := NewWriter(m)
	fill(w.Root())
	require.NoError(t, w.Close())
	require.Len(t, m.data, m.written)
	return m
}

func openBytes(data []byte) (*File, error) { return Open(bytes.NewReader(data), int64(len(data))) }
func (m *image) root() *Group              { return must(openBytes(m.data)).Root() }
func rootOf(path string) *Group            { return must(openBytes(must(os.ReadFile(path)))).Root() }

func encode(values any) []byte { return must(binary.Append(nil, le, values)) }

func sequence[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func ramp(n int) []int32 { return sequence(n, func(i int) int32 { return int32(i) }) }

func appendVarLen(d *DatasetWriter, elements ...string) error {
	data, ends := flatten(elements)
	return d.WriteVarLenAt(d.Extend(int64(len(ends))*heapRefSize/d.rowSize), data, ends)
}

func flatten(elements []string) (data []byte, ends []int64) {
	for _, e := range elements {
		data = append(data, e...)
		ends = append(ends, int64(len(data)))
	}
	return data, ends
}

func readVarLen(d *Dataset, start, rows int64) ([]string, error) {
	data, ends, err := d.ReadVarLen(start, rows, []byte("kept"), []int64{4})
	return sequence(len(ends)-1, func(i int) string { return string(data[ends[i]:ends[i+1]]) }), err
}

var (
	allFilters  = Filters{Shuffle: true, Compression: Compression{Deflate, 1}, Fletcher32: true}
	numberTypes = []Datatype{Int8, Int16, Int32, Int64, Uint8, Uint16, Uint32, Uint64, Float32, Float64, Bool}
)

// writeSample writes one of everything. Rows scales the larger parts.
func writeSample(root *GroupWriter, rows int) error {
	var errs []error
	note := func(err error) bool { errs = append(errs, err); return err == nil }
	for _, a := range []struct {
		name  string
		value any
	}{
		{"text", "μ→e"}, {"empty", ""}, {"long", strings.Repeat("ab", 10*rows)}, {"größe", 7}, {"ratio", float32(0.5)},
		{"flag", true}, {"list", []uint16{1, 2, 3}}, {"none", []float64{}}, {"grid", Array{Int8, []int64{2, 2}, []byte{1, 2, 3, 4}}},
	} {
		note(root.SetAttr(a.name, a.value))
	}
	g, err := root.CreateGroup("grüppe")
	if !note(err) {
		return err
	}
	note(g.Link("up", root))
	if d, err := g.CreateDataset("ramp", DatasetSpec{Type: Int32, ChunkRows: 7, Filters: allFilters}); note(err) {
		note(d.Append(encode(ramp(rows))))
		note(d.SetAttr("unit", "GeV"))
		note(root.Link("alias", d))
	}
	if d, err := g.CreateDataset("cube", DatasetSpec{Type: Int32, Dims: []int64{2, 3}, ChunkRows: 4}); note(err) {
		note(d.Append(encode(ramp(60))))
	}
	if d, err := g.CreateDataset("short", DatasetSpec{Type: Bool, ChunkRows: 1 << 20, Filters: Filters{Fletcher32: true}}); note(err) {
		note(d.Append([]byte{1, 0, 1}))
	}
	_, err = g.CreateDataset("empty", DatasetSpec{Type: Float64, ChunkRows: 16, Filters: Filters{Compression: Compression{Deflate, 6}}})
	note(err)
	if d, err := root.CreateDataset("blobs", DatasetSpec{Type: VarBytes, Dims: []int64{1}, ChunkRows: 4, Filters: allFilters}); note(err) {
		note(appendVarLen(d, "", "a\x00b"))
		note(appendVarLen(d, strings.Repeat("x", 60*rows+1), strings.Repeat("y", rows), "", "z"))
	}
	if d, err := root.CreateDataset("words", DatasetSpec{Type: VarString, ChunkRows: 2}); note(err) {
		note(appendVarLen(d, "één", "", "three"))
	}
	for _, d := range []struct {
		name  string
		value any
	}{{"pi", 3.25}, {"title", "Z→μμ"}, {"bins", ramp(rows)}, {"nothing", Array{Int32, []int64{0, 3}, nil}}} {
		_, err := root.WriteDataset(d.name, d.value)
		note(err)
	}
	return errors.Join(errs...)
}

const sampleRows = 5000

func sample(t require.TestingT, rows int) *image {
	return build(t, func(root *GroupWriter) { require.NoError(t, writeSample(root, rows)) })
}

// describe reads everything under an object, as lines that the Python in describeScript also gives.
func describe(o Object, seen map[int64]string) (lines []string, err error) {
	if first, ok := seen[o.Address()]; ok {
		return []string{o.Path() + " is " + first}, nil
	}
	seen[o.Address()] = o.Path()
	for _, name := range sorted(o.AttrNames()) {
		value, err := o.Attr(name)
		if err != nil {
			return nil, err
		}
		lines = append(lines, fmt.Sprintf("%s @%s %s", o.Path(), name, describeValue(value)))
	}
	if d, ok := o.(*Dataset); ok {
		content, err := describeRows(d)
		return append(lines, fmt.Sprintf("%s %v %v %s", o.Path(), d.Type(), d.Shape(), content)), err
	}
	for _, name := range sorted(o.(*Group).Names()) {
		child, err := o.(*Group).Open(name)
		if err != nil {
			return nil, err
		}
		more, err := describe(child, seen)
		if err != nil {
			return nil, err
		}
		lines = append(lines, more...)
	}
	return lines, nil
}

func sorted(names []string) []string { slices.Sort(names); return names }

func digest(b []byte) string { return fmt.Sprintf("%d:%d", len(b), crc32.ChecksumIEEE(b)) }

func describeValue(value any) string {
	switch v := value.(type) {
	case string:
		return describeValue(StringArray{nil, []string{v}})
	case []string:
		return describeValue(StringArray{[]int64{int64(len(v))}, v})
	case StringArray:
		return fmt.Sprintf("string %v %s", v.Shape, digest([]byte(strings.Join(v.Strings, "|"))))
	}
	a, ok := value.(Array)
	if !ok {
		a = must(numbersToArray(value))
	}
	return fmt.Sprintf("%v %v %s", a.Type, a.Shape, digest(a.Data))
}

func describeRows(d *Dataset) (string, error) {
	if d.Rows()*d.RowSize() > 16<<20 {
		return "large", nil
	}
	if d.Type().IsVarLen() {
		elements, err := readVarLen(d, 0, d.Rows())
		return digest([]byte(strings.Join(elements, "|"))), err
	}
	data := make([]byte, d.Rows()*d.RowSize())
	err := d.ReadAt(0, data)
	return digest(data), err
}

const describeScript = `
import sys, zlib, h5py, numpy as np
digest = lambda b: f"{len(b)}:{zlib.crc32(b)}"
shape = lambda x: "[" + " ".join(map(str, x.shape)) + "]"
little = lambda x: x.astype(x.dtype.newbyteorder("<")).tobytes()
seen = {}
def describe_value(v):
    v = np.asarray(v)
    if v.dtype.kind in "OSU":
        return "string", shape(v), digest(b"|".join(e.encode() if isinstance(e, str) else e for e in v.flat))
    return v.dtype.name, shape(v), digest(little(v))
def describe(o, path):
    if o.id in seen:
        return print(path, "is", seen[o.id])
    seen[o.id] = path
    assert len(o.attrs) == len(list(o.attrs))
    for name, v in sorted(o.attrs.items()):
        print(path, "@" + name, *describe_value(v))
    if isinstance(o, h5py.Group):
        for name in sorted(o):
            describe(o[name], path.rstrip("/") + "/" + name)
    elif o.dtype.kind == "O":
        kind = "string" if h5py.check_string_dtype(o.dtype) else "bytes"
        print(path, kind, shape(o), digest(b"|".join(bytes(e) for e in o[...].flat)))
    else:
        kind = f"string[{o.dtype.itemsize}]" if o.dtype.kind == "S" else o.dtype.name
        print(path, kind, shape(o), digest(little(o[...])))
describe(h5py.File(sys.argv[1])["/"], "/")
`

// requireSameAsH5py checks that this package and h5py read the same from a file, and returns it.
func requireSameAsH5py(t *testing.T, path string) []string {
	t.Helper()
	lines, err := describe(rootOf(path), map[int64]string{})
	require.NoError(t, err)
	require.Equal(t, strings.Split(strings.TrimSpace(oracle.Python(t, describeScript, path)), "\n"), lines)
	return lines
}

// h5py runs a script in which f is the file, open for editing.
func h5py(t *testing.T, path, script string) {
	t.Helper()
	oracle.Python(t, "import sys, h5py, numpy as np\nf = h5py.File(sys.argv[1], 'r+')\n"+script+"\nf.close()", path)
}
