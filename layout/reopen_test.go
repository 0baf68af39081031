package layout_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/testing/layouttest"
	"example.org/root2h5/internal/testing/oracle"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

func reopen(t require.TestingT, disk *layouttest.Disk) *layout.Writer {
	w, err := layout.Reopen(disk, disk.Size(), layout.Options{})
	require.NoError(t, err)
	return w
}

func extend(disk *layouttest.Disk, trees ...*eventstest.Source) error {
	w, err := layout.Reopen(disk, disk.Size(), layout.Options{Layout: layout.Products, Compression: hdf5io.Compression{Codec: hdf5io.Deflate, Level: 7}, ChunkBytes: 64})
	if err != nil {
		return err
	}
	return layouttest.Write(w, trees...)
}

// inSteps writes the entries of a tree between each two bounds, and closes the file after each.
func inSteps(t require.TestingT, options layout.Options, tree *eventstest.Source, bounds ...int64) []byte {
	disk := layouttest.NewDisk(layouttest.File(t, options, layouttest.Slice(tree, 0, bounds[1])))
	for i := 2; i < len(bounds); i++ {
		require.NoError(t, extend(disk, layouttest.Slice(tree, bounds[i-1], bounds[i])))
	}
	return disk.Bytes()
}

func TestContinuedFileEqualsOneWrittenAtOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tree, options := layouttest.Tree(t), layouttest.Options(t)
		options.EventTree = tree.Tree.Path
		bounds := layouttest.Bounds(t, tree.Tree, rapid.IntRange(2, 5).Draw(t, "steps"))
		layouttest.RequireSame(t, layouttest.File(t, options, tree), inSteps(t, options, tree, bounds...))
	})
}

func TestLibhdf5ReadsContinuedFiles(t *testing.T) {
	for deflate, l := range layouts {
		options, tree := layout.Options{Layout: l, Compression: []hdf5io.Compression{layout.DefaultCompression, {}}[deflate%2], ChunkBytes: 64}, layouttest.Nano(1, 100)
		layouttest.RequireSameInLibhdf5(t, layouttest.File(t, options, tree), inSteps(t, options, tree, 0, 0, 1, 16, 17, 64, 100))
	}
}

func at(tree *eventstest.Source, path ...string) *eventstest.Source {
	tree.Tree.Path = path
	return tree
}

func parameter(value *schema.Type, of any, path ...string) *events.Object {
	return &events.Object{Path: path, Class: "TParameter", Value: eventstest.ColumnOf(value, of)}
}

func TestReopenAddsReplacesAndKeeps(t *testing.T) {
	number := schema.Of(schema.Int32)
	record := schema.RecordOf("", field("a", number), field("b", schema.ListOf(schema.Of(schema.String))))
	fill := func(w *layout.Writer, meta map[string]string, objects []*events.Object, trees ...*eventstest.Source) {
		for name, text := range meta {
			w.SetMeta(name, []byte(text))
		}
		for _, o := range objects {
			require.NoError(t, w.AddObject(o))
		}
		require.NoError(t, layouttest.Write(w, trees...))
	}
	kept, added := parameter(record, values{1, values{"x", ""}}, "d/1", "kept"), parameter(number, 4, "d/1", "added")
	replaced, replacement := parameter(record, values{2, values{}}, "d/1", "p"), parameter(number, 3, "d/1", "p")
	for _, l := range layouts {
		options := layout.Options{Layout: l, Compression: hdf5io.Compression{Codec: hdf5io.Deflate, Level: 3}}
		var want, got layouttest.Disk
		fill(layout.NewWriter(&want, options), map[string]string{"a": "1", "b": "3", "c": "4"}, []*events.Object{replacement, kept, added},
			at(sample(), "d/1", "T"), at(sample(), "Runs"), at(sample(), "d/1", "New"), at(wide(1, 5), "d/1", "Wide"))

		fill(layout.NewWriter(&got, options), map[string]string{"a": "1", "b": "2"}, []*events.Object{replaced, kept},
			at(layouttest.Slice(sample(), 0, 1), "d/1", "T"), at(sample(), "Runs"))
		fill(reopen(t, &got), map[string]string{"b": "3", "c": "4"}, []*events.Object{added, replacement},
			at(sample(), "d/1", "New"), at(layouttest.Slice(sample(), 1, 3), "d/1", "T"), at(wide(1, 5), "d/1", "Wide"))
		layouttest.RequireSame(t, want.Bytes(), got.Bytes())
	}
}

func TestOnlyTheSameProductsContinue(t *testing.T) {
	old := layouttest.File(t, layout.Options{}, sample())
	for want, change := range map[string]func(*schema.Tree){
		`product 0 is "event", not "run"`: func(s *schema.Tree) { s.Products[0].Name = "run" },
		`"event" is uint64, not int64`:    func(s *schema.Tree) { s.Products[0].Type = schema.Of(schema.Int64) },
		"it has 10 products, not 9":       func(s *schema.Tree) { s.Products = s.Products[:9] },
		"other counters":                  func(s *schema.Tree) { s.Products[1].Counter = "" },
	} {
		disk, tree := layouttest.NewDisk(old), sample().Tree
		change(tree)
		w := reopen(t, disk)
		_, err := w.AddTree(tree)
		require.ErrorContains(t, err, want)
		require.Error(t, w.Close())
		require.Equal(t, old, disk.Bytes())
	}
}

func TestAnyCrashOrFailureLeavesOldOrNew(t *testing.T) {
	for _, l := range layouts {
		options, rest := layout.Options{Layout: l, Compression: layout.DefaultCompression, ChunkBytes: 16}, layouttest.Slice(sample(), 1, 3)
		old := layouttest.File(t, options, layouttest.Slice(sample(), 0, 1))
		before, after := layouttest.Content(t, old), layouttest.Content(t, layouttest.File(t, options, sample()))
		outcomes := map[bool]int{}
		requireOldOrNew := func(file []byte) {
			const superblock = 48
			require.Equal(t, old[superblock:], file[superblock:len(old)])
			isOld := bytes.HasPrefix(file, old)
			if outcomes[isOld]++; !isOld {
				require.Equal(t, after, layouttest.Content(t, file))
			} else if outcomes[isOld]%16 == 0 {
				require.Equal(t, before, layouttest.Content(t, file))
				again := layouttest.NewDisk(file)
				require.NoError(t, extend(again, rest))
				require.Equal(t, after, layouttest.Content(t, again.Bytes()))
			}
		}
		for n := 1; ; n++ {
			disk := layouttest.NewDisk(old)
			disk.FailAt = n
			err := extend(disk, rest)
			requireOldOrNew(disk.Bytes())
			if err != nil {
				require.ErrorIs(t, err, layouttest.ErrInjected)
				continue
			}
			require.Equal(t, map[bool]int{true: n - 2, false: 2}, outcomes, "only the last sync fails after the change")
			var last []byte
			for last = range disk.Crashes() {
				requireOldOrNew(last)
			}
			require.Equal(t, disk.Bytes(), last, "all is synced")
			break
		}
	}
}

// bytesTree has one product, whose chunks of 1,000 bytes are easy to find when they are not compressed.
func bytesTree(text string) *eventstest.Source {
	s := eventstest.NewSource("Events", int64(len(text)))
	s.Add("b", schema.Of(schema.Uint8)).Entries = int64(len(text))
	copy(s.Columns[0].Grow(len(text)), text)
	return s
}

// unreadable is a disk with a bad byte.
type unreadable struct {
	*layouttest.Disk
	at int64
}

func (u unreadable) ReadAt(p []byte, offset int64) (int, error) {
	if offset <= u.at && u.at < offset+int64(len(p)) {
		return 0, iotest.ErrTimeout
	}
	return u.Disk.ReadAt(p, offset)
}

func TestOnlyThePartialChunkIsRead(t *testing.T) {
	full, partial := string(bytes.Repeat([]byte("full"), 250)), "partial"
	old := layouttest.File(t, layout.Options{ChunkBytes: 1000}, bytesTree(full+partial))
	for text, want := range map[string]error{full: nil, partial: iotest.ErrTimeout} {
		disk := layouttest.NewDisk(old)
		w, err := layout.Reopen(unreadable{disk, int64(bytes.Index(old, []byte(text)) + 500)}, disk.Size(), layout.Options{})
		require.NoError(t, err)
		require.ErrorIs(t, layouttest.Write(w, bytesTree("more")), want)
		assert.Equal(t, 1, bytes.Count(disk.Bytes(), []byte(full)))
	}
	damaged := layouttest.NewDisk(bytes.Replace(old, []byte(partial), []byte("martial"), 1))
	require.ErrorIs(t, extend(damaged, bytesTree("more")), hdf5io.ErrMalformed)
}

func TestReopenKeepsAddedAttributes(t *testing.T) {
	for _, l := range layouts {
		disk := layouttest.NewDisk(edit(t, l, `
for o in f, t, t["event"], t["Jet_pt"], f["dir"], f["_root2h5"]:
    o.attrs["note"], o.attrs["scale"], o.attrs["tag"] = "mine" * 500, np.arange(3, dtype=">f4"), np.bytes_("fixed")
f["_root2h5"].create_group("mine").attrs["n"] = 1`)[0])
		require.NoError(t, extend(disk, sample()))
		require.NoError(t, extend(disk, sample()))
		_, err := check(disk.Bytes(), layout.ReadOptions{})
		require.NoError(t, err)
		oracle.Python(t, prelude+`
t = f["Events"]
same((t.attrs["entries"], len(t.get("event_sz", t["event"])), f["_root2h5/mine"].attrs["n"]), (9, 9, 1))
for o in f, t, t["event"], t["Jet_pt"], f["dir"], f["_root2h5"]:
    same((o.attrs["note"], o.attrs["scale"].tolist(), o.attrs["tag"]), ("mine" * 500, [0, 1, 2], b"fixed"))
`, save(t, disk.Bytes()))
	}
}

func TestReopenRefusesWhatItWouldLose(t *testing.T) {
	cases := []struct {
		line, text string
		kind       error
	}{
		{`f["mine"] = [1, 2]`, `"mine" was added`, layout.ErrAltered},
		{`t["event"].resize(2, 0)`, "2 rows", layout.ErrAltered},
		{`t["event"][2] = 5`, "/Events/event", layout.ErrChecksum},
		{`f["_root2h5/catalog"].attrs["note"] = 1`, `"note" was added`, layout.ErrAltered},
		{`f["_root2h5/checksums/0"].attrs["note"] = 1`, `"note" was added`, layout.ErrAltered},
		{`f["_root2h5/mine"] = [1, 2]`, "/_root2h5/mine", errors.ErrUnsupported},
		{`f["_root2h5/mine"] = h5py.SoftLink("/Events")`, "/_root2h5/mine", errors.ErrUnsupported},
		{`t.attrs["to"] = t["event"].ref`, "attribute to", errors.ErrUnsupported},
		{`t["event"].attrs["big"] = np.zeros(9000)`, "64 KiB", errors.ErrUnsupported},
		{`h5py.h5o.set_comment(t["event"].id, b"mine")`, "/Events/event", errors.ErrUnsupported},
	}
	var lines []string
	for _, c := range cases {
		lines = append(lines, c.line)
	}
	for i, file := range edit(t, layout.Columns, lines...) {
		disk := layouttest.NewDisk(file)
		err := extend(disk, sample())
		require.ErrorIs(t, err, cases[i].kind, lines[i])
		require.ErrorContains(t, err, cases[i].text)
		require.Equal(t, file, disk.Bytes())
	}
}

// BenchmarkCheckpoint reopens a file of 2,700 products, continues its tree by one entry and closes it.
func BenchmarkCheckpoint(b *testing.B) {
	tree := layouttest.Nano(54, 2000)
	for _, c := range []struct {
		name       string
		layout     layout.Layout
		chunkBytes int64
	}{{"columns", layout.Columns, 0}, {"products", layout.Products, 0}, {"a million chunks", layout.Columns, 36}} {
		b.Run(c.name, func(b *testing.B) {
			options := layout.Options{Layout: c.layout, Compression: layout.DefaultCompression, ChunkBytes: c.chunkBytes}
			file, err := os.Create(b.TempDir() + "/events.h5")
			require.NoError(b, err)
			defer file.Close()
			size := func() int64 {
				size, err := file.Seek(0, io.SeekEnd)
				require.NoError(b, err)
				return size
			}
			require.NoError(b, layouttest.Write(layout.NewWriter(file, options), tree))
			require.NoError(b, file.Sync())
			first, entry := size(), layouttest.Slice(tree, 1999, math.MaxInt64)
			for b.Loop() {
				w, err := layout.Reopen(file, size(), options)
				require.NoError(b, err)
				require.NoError(b, layouttest.Write(w, entry))
			}
			b.ReportMetric(float64(size()-first)/1e6/float64(b.N), "dead-MB/op")
		})
	}
}
