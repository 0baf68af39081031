package main

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFriendsKeepTheRowsOfTheirEvents(t *testing.T) {
	for _, c := range []struct {
		flags []string
		rows  []int
		note  string
	}{
		{[]string{"--cut", "x > 4"}, span(5, 10), "--cut does"},
		{[]string{"--entries", "2:5", "--keep", "x"}, span(2, 5), "--entries does"},
		{[]string{"--cut", "x > 2", "--entries", ":5", "--ranks", "2"}, span(3, 5), "--cut and --entries do"},
	} {
		output := newOutput(t)
		summary := succeed(t, append([]string{"convert", jobs + "friends.root", "-o", output}, c.flags...)...)
		for tree, product := range map[string]string{"Events": "x", "Weights": "w", "Scores": "score"} {
			assert.Equal(t, c.rows, valuesOf[int](t, output, tree, product), tree)
		}
		for tree, product := range map[string]string{"Indexed": "x", "Unrelated": "u"} {
			assert.Equal(t, span(0, 10), valuesOf[int](t, output, tree, product), tree)
			assert.Contains(t, summary, tree+": 10 events, 1 product\n    left whole: "+c.note+" not apply to it")
		}
		succeed(t, "verify", jobs+"friends.root", output)
	}
	_, stderr, code := command(t, "verify", jobs+"friends.root", released(t, "friends_cut"))
	assert.Equal(t, exitDifferent, code)
	assert.Contains(t, stderr, "Weights: ROOT has 5 entries, HDF5 has 10")
}

func TestFriendsThatWouldSlipAreRefused(t *testing.T) {
	both := []string{"convert", jobs + "short_friend.root", jobs + "friends.root", "-o", newOutput(t), "--missing", "fill"}
	assert.Contains(t, refused(t, append(both, "--tree", "Events,Weights")...), "differ in their entries")
	assert.Contains(t, refused(t, append(both, "--tree", "Events,Scores")...), "its rows would not stay with their events")
}

func TestSummaryNamesTheStepThatLeavesATreeWhole(t *testing.T) {
	summary := func(flags ...string) string {
		return succeed(t, append([]string{"convert", testdata + "nano.root", "-o", newOutput(t)}, flags...)...)
	}
	assert.NotContains(t, summary("--define", "twice = 2 * MET_pt"), "left whole")
	assert.Contains(t, summary("--define", "twice = 2 * MET_pt", "--unique", "event"), "left whole: --unique does not apply")
}

func TestBookkeepingIsNotCutLikeEvents(t *testing.T) {
	output := newOutput(t)
	summary := succeed(t, "convert", jobs+"nominal.root", "-o", output, "--entries", ":3")
	assert.Contains(t, summary, "sumWeights: 10 events, 1 product\n    left whole")
	assert.Equal(t, span(0, 10), valuesOf[int](t, output, "sumWeights", "total"))
	assert.Equal(t, span(0, 3), valuesOf[int](t, output, "shifted", "x"))

	succeed(t, "convert", jobs+"nominal.root", "-o", output, "--force", "--cut", "score < 2")
	assert.Equal(t, span(0, 2), valuesOf[int](t, output, "nominal", "x"))
	assert.Equal(t, span(0, 10), valuesOf[int](t, output, "shifted", "x"))

	succeed(t, "convert", jobs+"event_data.root", "-o", output, "--force", "--keep", "x", "--entries", "8:")
	assert.Equal(t, span(8, 10), valuesOf[int](t, output, "EventData", "x"))
	assert.Equal(t, span(8, 10), valuesOf[int](t, output, "EventTag", "tag"))
	assert.Equal(t, span(0, 12), valuesOf[int](t, output, "##Links", "link"))
}

func TestReleasedOutputKeepsItsEventTrees(t *testing.T) {
	const uuidAt = 47
	data := contents(t, jobs+"nominal.root")
	data[uuidAt]++
	second, output := save(t, filepath.Join(t.TempDir(), "second.root"), data), released(t, "nominal_labelled")
	succeed(t, "convert", second, "-o", output, "--append", "--set", "label=2", "--entries", ":3")
	assert.Len(t, valuesOf[int](t, output, "nominal", "label"), 13)
	assert.Len(t, valuesOf[int](t, output, "sumWeights", "label"), 20)
	succeed(t, "verify", jobs+"nominal.root", second, output)
}

func TestEntriesTakeTheBookkeepingOfFilesThatAreRead(t *testing.T) {
	dir := t.TempDir()
	inputs := []string{sample(t, dir, "plain.root", 0), sample(t, dir, "plain.root", 1), sample(t, dir, "plain.root", 2)}
	for entries, want := range map[string]struct {
		ids   []int
		files int
		part  string
	}{
		":10": {span(0, 10), 1, ""}, "10:20": {span(10, 20), 1, ""}, "10:25": {span(10, 25), 2, inputs[2]},
	} {
		output := newOutput(t)
		summary := succeed(t, "convert", dir, "-o", output, "--entries", entries)
		assert.Equal(t, want.ids, idsOf(t, output))
		assert.Len(t, valuesOf[float64](t, output, "Runs", "genEventSumw"), want.files)
		assert.Equal(t, 10*want.files, fillsOf(t, output, "count"))
		assert.Contains(t, summary, "not read, being outside --entries")
		if want.part == "" {
			assert.NotContains(t, summary, "read in part")
		} else {
			assert.Regexp(t, "read in part.*: "+want.part+"\n", summary)
		}
		succeed(t, "verify", dir, output)
	}
}

func TestOnlyWhatAnInputLacksIsFilled(t *testing.T) {
	dir := t.TempDir()
	fired, firedToo, lacking := sample(t, dir, "trigger.root", 0), sample(t, dir, "trigger.root", 1), sample(t, dir, "plain.root", 2)
	const message = "to fill it would hide real values"

	whole, narrow := newOutput(t), newOutput(t)
	succeed(t, "convert", fired, "-o", whole)
	assert.Contains(t, refused(t, "convert", firedToo, "-o", whole, "--append", "--keep", "id"), message)
	assert.Contains(t, refused(t, "convert", firedToo, "-o", whole, "--append", "--drop", "id", "--missing", "fill"), message)
	assert.Contains(t, refused(t, "convert", firedToo, "-o", whole, "--append", "--tree", "Events", "--missing", "fill"), "the same --tree")
	succeed(t, "convert", fired, "-o", narrow, "--keep", "id")
	for _, output := range []string{narrow, released(t, "trigger_kept_id")} {
		assert.Contains(t, refused(t, "convert", firedToo, "-o", output, "--append"), message)
		succeed(t, "convert", firedToo, "-o", output, "--append", "--keep", "id")
	}

	succeed(t, "convert", lacking, "-o", narrow, "--keep", "id", "--force")
	succeed(t, "convert", fired, "-o", narrow, "--append")
	assert.Equal(t, slices.Concat(make([]bool, 10), slices.Repeat([]bool{true}, 10)), valuesOf[bool](t, narrow, "Events", "HLT_aaaa"))
}

func TestAppendsDoAsOneRunDoes(t *testing.T) {
	dir := t.TempDir()
	fired, lacking, noRuns := sample(t, dir, "trigger.root", 0), sample(t, dir, "plain.root", 1), sample(t, dir, "no_runs.root", 2)
	for _, flags := range [][]string{
		{"--keep", "id,HLT_aaaa"}, {"--drop", "HLT_aaaa"}, {"--keep", "id", "--cut", "HLT_aaaa || id > 15"},
	} {
		once, twice := newOutput(t), newOutput(t)
		succeed(t, append([]string{"convert", fired, lacking, "-o", once}, flags...)...)
		succeed(t, append([]string{"convert", fired, "-o", twice}, flags...)...)
		succeed(t, append([]string{"convert", lacking, "-o", twice, "--append"}, flags...)...)
		assert.Equal(t, succeed(t, "dump", once, "--tree", "*"), succeed(t, "dump", twice, "--tree", "*"))
		succeed(t, "verify", fired, lacking, twice)
	}

	output := newOutput(t)
	succeed(t, "convert", noRuns, "-o", output)
	assert.Regexp(t, "2.root, which is in .* has no tree Runs", refused(t, "convert", lacking, "-o", output, "--append"))
	assert.Contains(t, refused(t, "convert", fired, "-o", output, "--append", "--keep", "id,HLT_typo"), "matches nothing")
}

func TestAnAppendCountsTheEventsOfAllRuns(t *testing.T) {
	dir, output := t.TempDir(), newOutput(t)
	succeed(t, "convert", sample(t, dir, "plain.root", 0), "-o", output, "--cut", "id % 10 < 8")
	summary := succeed(t, "convert", sample(t, dir, "plain.root", 1), "-o", output, "--cut", "id % 10 < 8", "--append")
	assert.Contains(t, summary, "Events: 16 of 20 events")
}

func TestListOfGlobsMayHoldBraces(t *testing.T) {
	line := succeed(t, "dump", testdata+"nano.root", "--keep", "event,Jet_{pt,eta}", "--entries", ":1")
	assert.Regexp(t, `^{"@tree":"Events","@entry":0,"event":\d+,"Jet_pt":\[[^"]*\],"Jet_eta":\[[^"]*\]}\n$`, line)
}

func TestOutputNameMustNotPromiseAnotherFormat(t *testing.T) {
	dir := t.TempDir()
	for _, args := range [][]string{
		{"convert", "-o", dir + "/x.parquet"}, {"convert", "-o", dir + "/x.CSV"}, {"convert", "-o", dir + "/x.h5", "--store", "npy"},
		{"export", "-o", dir + "/x.csv"},
	} {
		assert.Contains(t, refused(t, append(args, jobs+"plain.root")...), "does not write")
	}
	assert.Empty(t, namesIn(t, dir))
	succeed(t, "convert", jobs+"plain.root", "-o", dir+"/x.lh5")
}

func TestSummaryCountsWhatADirectoryHasBesides(t *testing.T) {
	dir := t.TempDir()
	sample(t, dir, "plain.root", 0)
	save(t, filepath.Join(dir, "x.rntpl"), contents(t, jobs+"plain.root"))
	save(t, filepath.Join(dir, "log.txt"), []byte("root wrote these"))
	summary := succeed(t, "convert", dir, "-o", newOutput(t))
	assert.Contains(t, summary, "Events: 20 events")
	assert.Regexp(t, "passed over 1 file.*log.txt", summary)
}

func TestConstantsWidenWhileTheyAreExact(t *testing.T) {
	dir, output := t.TempDir(), newOutput(t)
	inputs := []string{sample(t, dir, "plain.root", 0), sample(t, dir, "plain.root", 1), sample(t, dir, "plain.root", 2)}
	for i, value := range []string{"6077", "0.5", "-3"} {
		succeed(t, "convert", inputs[i], "-o", output, "--append", "--set", "xsec="+value)
	}
	assert.Equal(t, []float64{6077, 0.5, -3}, slices.Compact(valuesOf[float64](t, output, "Events", "xsec")))
	succeed(t, "verify", dir, output)
	inexact := sample(t, t.TempDir(), "plain.root", 3)
	assert.Contains(t, refused(t, "convert", inexact, "-o", output, "--append", "--set", "xsec=9007199254740993"), "does not fit in float64")
}

func TestFormulaIsNotStoredAsText(t *testing.T) {
	output := newOutput(t)
	for _, setting := range []string{"HT=sum(Jet_pt)", "w=831.76/1e6", "half=id/2"} {
		assert.Contains(t, refused(t, "convert", jobs+"plain.root", "-o", output, "--set", setting), "looks like a formula")
	}
	succeed(t, "convert", jobs+"plain.root", "-o", output, "--set", `w="831.76/1e6"`)
	assert.Equal(t, "831.76/1e6", valuesOf[string](t, output, "Events", "w")[0])
}
