package layout_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

const prelude = `
import h5py, json, msgpack, numpy as np, sys
f = h5py.File(sys.argv[1], "r")
def same(got, want): assert got == want, (got, want)
`

func TestH5pyReadsColumns(t *testing.T) {
	oracle.Python(t, prelude+`
t = f["Events"]
def holds(path, dtype, values):
    same((t[path].dtype, t[path][...].tolist(), t[path].maxshape[0]), (np.dtype(dtype), values, None))
def typed(path, datatype): same(t[path].attrs["datatype"], datatype)

same(dict(f.attrs), {"root2h5_format": 1})
same((t.attrs["entries"], t.attrs["title"]), (3, "all events"))
typed(".", "table{event,Jet_pt,Jet_eta,vertex,cov,label,tracks.,marks,linked,blob}")
same(dict(t["event"].attrs), {"datatype": "array<1>{real}", "cpp_type": "ULong64_t", "title": "100% %00%FF"})
holds("event", "u8", [1, 2, 2**64 - 1])
same((t["event"].compression, t["event"].shuffle, t["event"].fletcher32), ("gzip", True, False))

typed("Jet_pt", "array<1>{array<1>{real}}")
holds("Jet_pt/cumulative_length", "i8", [2, 2, 3])
holds("Jet_pt/flattened_data", "f4", [50, 30.5, 20])
same(t["Jet_pt/cumulative_length"], t["Jet_eta/cumulative_length"])
typed("vertex", "array_of_equalsized_arrays<1,1>{real}")
holds("vertex", "f8", [[1, 2], [3, 4], [5, 6]])
typed("cov", "array<3>{real}")
holds("cov", "i1", [[[1, 2]], [[3, 4]], [[5, -6]]])
same(t["label"].attrs["string"], True)
holds("label/flattened_data", "u1", list(b"mua\xff"))

typed("tracks.", "table{pt,hits}")
typed("tracks./hits/ok", "array<1>{array<1>{array<1>{bool}}}")
holds("tracks./hits/ok/flattened_data/flattened_data", "?", [True, False, True])
holds("tracks./hits/id/flattened_data/cumulative_length", "i8", [2, 2, 3])
same(t["tracks./pt/cumulative_length"], t["tracks./hits/id/cumulative_length"])
same(t["tracks./hits/ok/flattened_data/cumulative_length"], t["tracks./hits/id/flattened_data/cumulative_length"])
assert t["tracks./pt/cumulative_length"] != t["Jet_pt/cumulative_length"]

holds("marks/cumulative_length", "i8", [1, 1, 3])
typed("linked", "table{id,ok,id~2,raw}")
holds("linked/id/flattened_data", "i2", [1])
same((t["linked/raw"].attrs["opaque"], t["blob"].attrs["opaque"]), ("no streamer", "unknown class"))
`, save(t, write(t, layout.Options{Compression: layout.DefaultCompression}, 2, sample())))
}

func TestH5pyReadsProducts(t *testing.T) {
	oracle.Python(t, prelude+`
t = f["Events"]
def holds(name, values):
    same((t[name].shape, t[name].maxshape, h5py.check_vlen_dtype(t[name].dtype)), ((3, 1), (None, 1), np.uint8))
    same([msgpack.unpackb(t[name][i, 0].tobytes()) for i in range(3)], values)

same((t.attrs["entries"], t["event"].attrs["cpp_type"], t["event"].compression), (3, "ULong64_t", None))
holds("event", [1, 2, 2**64 - 1])
holds("Jet_eta", [[1, -1], [], [0.25]])
holds("cov", [[[1, 2]], [[3, 4]], [[5, -6]]])
holds("label", ["mu", "", b"a\xff"])
holds("tracks.", [
    {"pt": [1.5, 2.5], "hits": {"id": [[7, 8], []], "ok": [[True, False], []]}},
    {"pt": [], "hits": {"id": [], "ok": []}},
    {"pt": [4], "hits": {"id": [[9]], "ok": [[True]]}}])
holds("blob", [b"\0\1", b"", b"z"])
same({name: d.attrs["opaque"] for name, d in t.items() if "opaque" in d.attrs},
     {"linked": "raw: no streamer", "blob": "unknown class"})
`, save(t, write(t, layout.Options{Layout: layout.Products}, 2, sample())))
}

func TestNames(t *testing.T) {
	number := schema.Of(schema.Int8)
	awkward := eventstest.NewSource("_root2h5", 1)
	for _, name := range []string{"", "", ".", "..", "a/b,{c}~%", "µ [0]", "\x00\x1b\u009b\xff", "a", "a", "a~2"} {
		awkward.Add(name, number, 1)
	}
	awkward.Add("r", schema.RecordOf("", field("cumulative_length", number), field("flattened_data", number)), values{1, 2})
	at := func(path ...string) *eventstest.Source { return &eventstest.Source{Tree: &schema.Tree{Path: path}} }

	oracle.Python(t, prelude+`
same(sorted(f), ["%5Froot2h5", "_root2h5", "dir", "dir~2"])
same(sorted(f["dir"]), ["T", "_root2h5", "a%2Fb"])
same((f["dir/a%2Fb/T"].attrs["entries"], "entries" in f["dir"].attrs, "entries" in f["dir~2"].attrs), (0, False, True))
t = f["%5Froot2h5"]
links = ["~1", "~2", "%2E", "..", "a%2Fb%2C%7Bc%7D%7E%25", "\u00b5 [0]", "%00%1B%C2%9B%FF", "a", "a~2", "a%7E2", "r"]
same((sorted(t), t.attrs["datatype"]), (sorted(links), "table{" + ",".join(links) + "}"))
same(sorted(t["r"]), ["%63umulative_length", "%66lattened_data"])
`, save(t, write(t, layout.Options{}, 1,
		awkward, at("dir", "T"), at("dir", "a/b", "T"), at("dir", "_root2h5"), at("dir"))))
}

func randomTrees() (trees []*eventstest.Source) {
	for seed := range 12 {
		trees = append(trees, rapid.Custom(eventstest.Tree).Example(seed))
	}
	return eventstest.WithDistinctPaths(trees)
}

// The specification has Python that reads a file and checks it. It must work as it is printed, after h5repack too.
func TestSpecificationsCode(t *testing.T) {
	page, err := os.ReadFile("../docs/format.md")
	require.NoError(t, err)
	var code strings.Builder
	for _, block := range regexp.MustCompile("(?s)```python\n(.*?)```").FindAllSubmatch(page, -1) {
		code.Write(block[1])
	}
	for _, l := range layouts {
		data := write(t, layout.Options{Layout: l, Compression: layout.DefaultCompression, ChunkBytes: 64}, 5, append(randomTrees(), sample())...)
		path := save(t, data)
		oracle.Run(t, "h5repack", "--filter=GZIP=6", path, path+".repacked")
		oracle.Python(t, code.String()+prelude+`
check(f)
check(h5py.File(sys.argv[1] + ".repacked", "r"))
same(source_name("a%2Fb%FF~2"), b"a/b\xff")
read = value if "datatype" in f["Events"].attrs else packed if "marks_sz" in f["Events"] else product
same(read(f["Events/tracks."], 0), {"pt": [1.5, 2.5], "hits": {"id": [[7, 8], []], "ok": [[True, False], []]}})
same(read(f["Events/marks"], 2), [{}, {}])
`, path)
	}
}

func TestH5dumpAccepts(t *testing.T) {
	for _, l := range layouts {
		for _, compression := range []hdf5io.Compression{{}, layout.DefaultCompression} {
			data := write(t, layout.Options{Layout: l, Compression: compression, ChunkBytes: 64}, 5, append(randomTrees(), sample())...)
			require.Contains(t, oracle.Run(t, "h5dump", save(t, data)), `GROUP "Events"`)
		}
	}
}

func TestUnrulyNamesStayText(t *testing.T) {
	long := strings.Repeat("n", 60000)
	source := eventstest.NewSource("..", 1)
	for i, name := range []string{"../x", "/y", "\x1b]0;x\a\x1b[2J\n", "CON", "pt", "PT", long} {
		source.Add(name, schema.Of(schema.Int8), i)
	}
	var args []string
	for _, l := range layouts {
		data := write(t, layout.Options{Layout: l}, 1, source)
		got, err := check(data, layout.ReadOptions{})
		require.NoError(t, err)
		require.Equal(t, source.Tree, got[0].Tree)
		eventstest.RequireEqual(t, source.Columns, got[0].Columns)
		args = append(args, save(t, data))
	}
	oracle.Python(t, prelude+`
for f in map(h5py.File, sys.argv[1:]):
    same(sorted(f), ["..", "_root2h5"])
    links = ["..%2Fx", "%2Fy", "%1B]0;x%07%1B[2J%0A", "CON", "pt", "PT", "n" * 60000]
    same({link.removesuffix("_sz") for link in f[".."]}, set(links))
    same([np.ravel(f[".."][link][0]).tolist()[0] for link in links], list(range(7)))
`, args...)

	source.Add(strings.Repeat("/", 30000), schema.Of(schema.Int8), 0)
	err := writeTree(layout.NewWriter(new(image), layout.Options{}), source, 1)
	require.ErrorContains(t, err, "over 65000 bytes long")
	require.Less(t, len(err.Error()), 300)
}
