package main

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/convert"
	"example.org/root2h5/internal/testing/oracle"
)

// threeSamples returns a directory of inputs with the ids 0 to 29, of which 10 to 19 have a trigger.
func threeSamples(t *testing.T) string {
	dir := t.TempDir()
	for k, fixture := range []string{"plain.root", "trigger.root", "plain.root"} {
		sample(t, dir, fixture, k)
	}
	return dir
}

func TestShuffleIsTheSameHoweverItIsRun(t *testing.T) {
	inputs := threeSamples(t)
	var want []int
	for _, flags := range [][]string{
		{}, {"--threads", "1", "--memory", "64MiB", "--batch", "3"}, {"--ranks", "3"}, {"--store", "npy"},
		{"--layout", "packed", "--serializer", "root"}, {"--compound", "all=id,source_*"},
	} {
		output := filepath.Join(t.TempDir(), "out")
		succeed(t, append([]string{"convert", inputs, "-o", output, "--shuffle", "7", "--verify"}, flags...)...)
		succeed(t, "verify", inputs, output, "--ranks", "2")
		ids := idsOf(t, output)
		if want == nil {
			want = ids
		}
		assert.Equal(t, want, ids, flags)
		files, entries := valuesOf[int](t, output, "Events", "source_file"), valuesOf[int](t, output, "Events", "source_entry")
		for row, fired := range valuesOf[bool](t, output, "Events", "HLT_aaaa") {
			assert.Equal(t, ids[row], 10*files[row]+entries[row])
			assert.Equal(t, files[row] == 1, fired)
		}
	}
	assert.False(t, slices.IsSorted(want))
	assert.Equal(t, span(0, 30), slices.Sorted(slices.Values(want)))

	output := newOutput(t)
	succeed(t, "convert", inputs, "-o", output, "--shuffle", "8")
	assert.NotEqual(t, want, idsOf(t, output))
	more := sample(t, t.TempDir(), "plain.root", 3)
	assert.Contains(t, refused(t, "convert", more, "-o", output, "--append"), "nothing can be appended")
	assert.Contains(t, refused(t, "convert", more, "-o", newOutput(t), "--append", "--shuffle", "1"), "cannot go with --append")
}

func TestShuffleKeepsEveryKindOfValue(t *testing.T) {
	for _, fixture := range []string{"cms_model.root", "containers.root", "pointers_split99.root", "leaves_zlib.root"} {
		shuffled := newOutput(t)
		succeed(t, "convert", testdata+fixture, "-o", shuffled, "--shuffle", "1")
		oracle.Python(t, `
import json, sys
def rows(path): return [json.loads(line) for line in open(path)]
want, got = rows(sys.argv[1]), rows(sys.argv[2])
for row in got: row["@entry"] = row.pop("source_entry")
place = lambda row: (row["@tree"], row["@entry"])
assert got != want and sorted(got, key=place) == sorted(want, key=place)
`, save(t, shuffled+".want", []byte(succeed(t, "dump", testdata+fixture))), save(t, shuffled+".got", []byte(succeed(t, "dump", shuffled))))
	}
}

func TestSplitsAreWrittenFromOnePass(t *testing.T) {
	inputs, dir := threeSamples(t), t.TempDir()
	args := []string{"convert", inputs, "-o", dir + "/{split}.h5", "--split", "train = id % 10 < 7", "--split", "test = id % 10 == 9"}
	summary := succeed(t, args...)
	assert.Regexp(t, `(?s)train.h5.*Events: 21 of 30 events.*test.h5.*Events: 3 of 30 events`, summary)
	assert.Equal(t, []int{9, 19, 29}, idsOf(t, dir+"/test.h5"))
	assert.Equal(t, slices.Concat(span(0, 7), span(10, 17), span(20, 27)), idsOf(t, dir+"/train.h5"))
	assert.NotContains(t, succeed(t, "ls", dir+"/test.h5"), "@split")
	oracle.Python(t, recordInPython+`
assert [s["trees"][0]["rows"] for s in record["runs"][0]["sources"]] == [{"start": i, "end": i + 1} for i in range(3)]
assert record["trees"][0]["absent"]["HLT_aaaa"] == [{"start": 0, "end": 1}, {"start": 2, "end": 3}]`, dir+"/test.h5")
	for _, name := range []string{"train", "test"} {
		succeed(t, "verify", inputs, dir+"/"+name+".h5")
	}
	assert.Contains(t, succeed(t, append(args, "--resume")...), "test.h5 was finished already")

	assert.Contains(t, refused(t, "convert", inputs, "-o", newOutput(t), "--split", "a = id < 3"), "needs {split}")
	empty := t.TempDir()
	assert.Contains(t, refused(t, "convert", inputs, "-o", empty+"/{split}.h5", "--split", "a = id < 5", "--split", "b = id > 3"), "entry 4")
	assert.Empty(t, namesIn(t, empty))
}

func TestFriendsAreSplitAndShuffledWithTheirEvents(t *testing.T) {
	dir := t.TempDir()
	succeed(t, "convert", jobs+"friends.root", "-o", dir+"/{split}.h5", "--cut", "x > 0", "--split", "odd = x % 2 == 1", "--shuffle", "3", "--verify")
	x := valuesOf[int](t, dir+"/odd.h5", "Events", "x")
	assert.ElementsMatch(t, []int{1, 3, 5, 7, 9}, x)
	assert.Equal(t, x, valuesOf[int](t, dir+"/odd.h5", "Weights", "w"))
	assert.Equal(t, span(0, 10), valuesOf[int](t, dir+"/odd.h5", "Unrelated", "u"))
}

func TestShuffleIsResumed(t *testing.T) {
	input, want, output := testdata+"nano.root", newOutput(t), newOutput(t)
	// Such long rows make several blocks.
	flags := []string{"convert", input, "--shuffle", "1", "--keep", "event,Jet_pt", "--pad", "Jet_pt=30000"}
	succeed(t, append(flags, "-o", want)...)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	options := convert.Options{Checkpoint: 1, Shaping: convert.Shaping{Shuffle: new(int64(1)), Pad: []string{"Jet_pt=30000"}}}
	options.Keep = []string{"event,Jet_pt"}
	options.Progress = func(done, total int64) {
		if isWriting := total > 1<<20; isWriting && done > total*3/4 {
			stop()
		}
	}
	_, err := convert.Convert(ctx, []string{input}, output, options)
	require.ErrorAs(t, err, new(convert.ResumableError))
	assert.Contains(t, succeed(t, append(flags, "-o", output, "--resume")...), "resumed")
	succeed(t, "verify", want, output)
}

func TestAtRootLinksTheEventTree(t *testing.T) {
	output := newOutput(t)
	succeed(t, "convert", testdata+"nano.root", "-o", output, "--pad", "Jet_*=2", "--compound", "jets=Jet_*", "--at-root", "--verify")
	oracle.Python(t, recordInPython+`assert f["jets"] == f["Events/jets"] and f["event"] == f["Events/event"] and "genEventSumw" not in f`, output)
}
