package arrowio_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/batch"
	"example.org/root2h5/connector/arrowio"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/internal/testing/oracle"
	_ "example.org/root2h5/internal/testing/seeded"
	"example.org/root2h5/schema"
)

func rowsAtATime(rows int64) arrowio.Options {
	return arrowio.Options{Batch: batch.Options{Events: rows}}
}

func TestRoundTripIsExact(t *testing.T) {
	for _, options := range []arrowio.Options{{}, rowsAtATime(1), {BinaryStrings: true}} {
		requireReadsAs(t, awkward(), stream(t, awkward(), options))
	}
	rapid.Check(t, func(t *rapid.T) {
		source := eventstest.Tree(t)
		requireReadsAs(t, source, stream(t, source, rowsAtATime(rapid.Int64Range(0, 9).Draw(t, "rows"))))
	})
}

// writeBoth writes NAME.arrows and NAME.parquet, each in several parts.
func writeBoth(t *testing.T, name string, source events.Source) {
	options := rowsAtATime(source.Schema().Entries/3 + 1)
	require.NoError(t, os.WriteFile(name+".arrows", stream(t, source, options), 0o600))
	var out bytes.Buffer
	require.NoError(t, arrowio.WriteParquet(t.Context(), &out, source, arrowio.ParquetOptions{Options: options, RowGroupBytes: 2000}))
	require.NoError(t, os.WriteFile(name+".parquet", out.Bytes(), 0o600))
}

// throughPyarrow has pyarrow check and rewrite both forms of each tree, which must then read as the tree.
func throughPyarrow(t *testing.T, dir string, trees map[string]*eventstest.Source, more string) string {
	for name, source := range trees {
		if len(source.Columns) == 0 {
			delete(trees, name)
			continue
		}
		writeBoth(t, filepath.Join(dir, name), source)
	}
	printed := pyarrow(t, `
import glob, os
os.chdir(sys.argv[1])
for name in glob.glob("*.arrows") + glob.glob("*.parquet"):
    print(name, file=sys.stderr)
    table = pa.ipc.open_stream(name.replace(".parquet", ".arrows")).read_all()
    table.validate(full=True)
    if name.endswith(".parquet"):
        stored = pq.ParquetFile(name).read()
        stored.validate(full=True)
        assert [f.metadata for f in stored.schema] == [f.metadata for f in table.schema]
        # Only a fixed array behind a null has another type.
        columns = [c if c.type == f.type else pa.array(c.to_pylist(), f.type) for c, f in zip(stored.columns, table.schema)]
        table = pa.Table.from_arrays(columns, schema=table.schema.with_metadata(stored.schema.metadata))
    with pa.ipc.new_file(name + ".back", table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as out:
        out.write_table(table, max_chunksize=len(table) // 2 + 1)
`+more, dir)
	for name, source := range trees {
		for _, suffix := range []string{".arrows.back", ".parquet.back"} {
			t.Run(name+suffix, func(t *testing.T) {
				data, err := os.ReadFile(filepath.Join(dir, name+suffix))
				require.NoError(t, err)
				requireReadsAs(t, source, data)
			})
		}
	}
	return printed
}

// failing fails at its last entry.
type failing struct{ events.Source }

func (s failing) NewReader(products []int) events.Reader {
	return failingReader{s.Source.NewReader(products), s.Schema().Entries}
}

type failingReader struct {
	events.Reader
	entries int64
}

var errRead = errors.New("the disk has gone")

func (r failingReader) Read(b *events.Batch) error {
	if b.End == r.entries {
		return errRead
	}
	return r.Reader.Read(b)
}

func counting(entries int) *eventstest.Source {
	s := eventstest.NewSource("Events", int64(entries))
	numbers := make(values, entries)
	for i := range numbers {
		numbers[i] = i
	}
	s.Add("n", integer, numbers...)
	return s
}

func TestPyarrowReadsBothForms(t *testing.T) {
	dir := t.TempDir()
	trees := fixtures(t, "nano", "ragged", "late", "pointers_split99")
	trees["awkward"] = awkward()
	for seed := range 20 {
		trees[fmt.Sprint("random", seed)] = rapid.Custom(eventstest.Tree).Example(seed)
	}
	var cut bytes.Buffer
	require.ErrorIs(t, arrowio.Write(t.Context(), &cut, failing{counting(3)}, rowsAtATime(1)), errRead)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "cut"), cut.Bytes(), 0o600))

	printed := throughPyarrow(t, dir, trees, `
table = pa.ipc.open_stream("awkward.arrows").read_all()
assert table.to_pylist() == pq.read_table("awkward.parquet").to_pylist()
for name, column in table.to_pydict().items():
    print(name, ascii(column))
print(table.schema.field("cov").type)
try:
    pa.ipc.open_stream("cut").read_all()
except pa.ArrowInvalid:
    print("cut short")
`)
	assert.Equal(t, `jets [[{'pt': 1.5, 'pt~2': 'b'}, {'pt': 2.0, 'pt~2': None}], [], [{'pt': 3.0, 'pt~2': ''}], None]
jets~2 [[True, False], [], [True], None]
cov [[[1], [-2]], [[3], [4]], [[5], [6]], None]
text ['\xe9', '', 'a', None]
halves%FF [b'\xc3', b'\xa9', b'', None]
raw [b'a', b'', b'b', None]
nothing [[None], [None], [None], []]
maybe nothing [[None], [], [], None]
twice [[1], [None], [], None]
fewer [[None], [9223372036854775808], [], []]
more [1, 2, 3, 2147483648]
no array [[None], [[1, 2]], [None], []]
fixed_size_list<item: fixed_size_list<item: int8 not null>[1] not null>[2]
cut short
`, printed)
}

func TestPyarrowReadsEveryFixture(t *testing.T) {
	oracle.Slow(t)
	trees := fixtures(t, "*", "rntuple/*", "random/*")
	assert.Greater(t, len(trees), 80)
	throughPyarrow(t, t.TempDir(), trees, "")
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	d.room -= len(p)
	if d.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func TestFailuresAreReported(t *testing.T) {
	parquet := arrowio.ParquetOptions{Options: rowsAtATime(1000), Compression: "none", RowGroupBytes: 1}
	for _, room := range []int{0, 5000, 19_000} {
		require.Error(t, arrowio.Write(t.Context(), &fullDisk{room}, counting(5000), parquet.Options))
		require.Error(t, arrowio.WriteParquet(t.Context(), &fullDisk{room}, counting(5000), parquet))
	}
	var out bytes.Buffer
	require.ErrorIs(t, arrowio.WriteParquet(t.Context(), &out, failing{counting(5000)}, parquet), errRead)
	assert.False(t, bytes.HasSuffix(out.Bytes(), []byte("PAR1")))

	overfull := eventstest.NewSource("Events", 1)
	overfull.Add("x", schema.OptionalOf(integer), values{1, 2})
	const why = `product "x": an optional has more than one value`
	require.EqualError(t, arrowio.Write(t.Context(), io.Discard, overfull, arrowio.Options{}), why)
	require.EqualError(t, arrowio.WriteParquet(t.Context(), io.Discard, overfull, parquet), why)

	deep := eventstest.NewSource("Deep", 0)
	nested := deep.Add("x", integer)
	for range 64 {
		nested.Type = schema.ListOf(nested.Type)
	}
	require.ErrorContains(t, arrowio.Write(t.Context(), io.Discard, deep, arrowio.Options{}), "nested more than 64 deep")
	require.ErrorContains(t, arrowio.WriteParquet(t.Context(), io.Discard, eventstest.NewSource("Bare", 1), parquet), "needs a column")
	require.ErrorContains(t, arrowio.WriteParquet(t.Context(), io.Discard, counting(1), arrowio.ParquetOptions{Compression: "xz"}), `"xz"`)
}
