package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	// Event i of these has i % 3 jets, each of pt i. The sums of weights are 10, 30 and 0.
	tenEvents = testdata + "dataset_old.root"
	sixEvents = testdata + "dataset_new.root"
	noEvents  = testdata + "dataset_empty.root"
	// These have the events from 1000 to 1299, and from 1200 to 1499.
	dataA = testdata + "samples/data/a.root"
	dataB = testdata + "samples/data/b.root"
)

func eventsOf[T any](t *testing.T, file, product string) []T {
	return valuesOf[T](t, file, "Events", product)
}

// writeText writes a file in a directory, and returns its path.
func writeText(t *testing.T, dir, name, text string) string {
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	return filepath.Join(dir, name)
}

func TestStepsRunInOrder(t *testing.T) {
	steps := []string{"--define", "before = nJet", "--select", "Jet where Jet_muonIdx > 0", "--cut", "nJet > 0", "--define", "HT = sum(Jet_pt)"}
	for name, flags := range map[string][]string{
		"columns": nil, "ranks": {"--ranks", "3"}, "packed": {"--layout", "packed"}, "npy": {"--store", "npy"}, "checkpoints": {"--checkpoint", "1ns"},
	} {
		out := filepath.Join(t.TempDir(), "out")
		args := slices.Concat([]string{"convert", tenEvents, noEvents, sixEvents, "-o", out, "--keep", "before,HT,nJet,Jet_pt"}, steps, flags)
		assert.Regexp(t, `16  select .*\n +5  cut nJet > 0`, succeed(t, args...), name)
		assert.Equal(t, []int{2, 5, 8, 2, 5}, eventsOf[int](t, out, "HT"))
		assert.Equal(t, []int{2, 5, 8, 2, 5}, eventsOf[int](t, out, "source_entry"))
		assert.Equal(t, []int{2, 2, 2, 2, 2}, eventsOf[int](t, out, "before"))
		assert.Equal(t, []int{1, 1, 1, 1, 1}, eventsOf[int](t, out, "nJet"))
		assert.Contains(t, succeed(t, "verify", tenEvents, noEvents, sixEvents, out), "the items that --select left out")
		assert.Regexp(t, `16  select .*\n +5  cut nJet > 0`, succeed(t, "verify", out), "the record has the cut flow")
	}
}

func TestRowsAreTraced(t *testing.T) {
	out := newOutput(t)
	assert.Contains(t, succeed(t, "convert", sixEvents, "-o", out, "--rows", "Jet", "--keep", "event"), "6 rows from 6 events")
	assert.Equal(t, []int{201, 202, 202, 204, 205, 205}, eventsOf[int](t, out, "event"))
	assert.Equal(t, []int{1, 2, 2, 4, 5, 5}, eventsOf[int](t, out, "source_entry"))
	assert.Equal(t, []int{0, 0, 1, 0, 0, 1}, eventsOf[int](t, out, "Jet_position"))
	again := converted(t, out, "--cut", "Jet_position == 1", "--define", "twice = 2 * event")
	assert.Equal(t, []int{2, 5}, eventsOf[int](t, again, "source_entry"))
	succeed(t, "verify", out, again)
}

func TestFriendsFollowRows(t *testing.T) {
	out := converted(t, testdata+"jobs/friends.root", "--cut", "x < 3", "--define", "Item_n = range(0, x)", "--rows", "Item", "--verify")
	assert.Equal(t, []int{1, 2, 2}, eventsOf[int](t, out, "x"))
	assert.Equal(t, []int{1, 2, 2}, valuesOf[int](t, out, "Weights", "w"))
	assert.Len(t, valuesOf[int](t, out, "Unrelated", "u"), 10)
}

func TestStepsTakeAMissingTriggerForFalse(t *testing.T) {
	out := converted(t, tenEvents, sixEvents, "--define", "MC_n = where(HLT_New, 1, 0)", "--cut", "MC_n > 0", "--keep", "event")
	assert.Equal(t, span(200, 206), eventsOf[int](t, out, "event"))
	assert.Contains(t, refused(t, "dump", tenEvents, sixEvents, "--define", "x = HLT_Nwe", "--keep", "x"), `"HLT_Nwe" matches nothing`)
}

func TestMistakesNameTheirStep(t *testing.T) {
	for want, flags := range map[string][]string{
		`step 2, define "x = Jet_ptt": character 5:`:                        {"--cut", "nJet > 0", "--define", "x = Jet_ptt"},
		`dataset_old.root: Events: step 1, define "x = Jet_pt[1]": entry 0`: {"--define", "x = Jet_pt[1]"},
		`step 1, unique "Jet_pt": Jet_pt is list<float32>`:                  {"--unique", "Jet_pt"},
		`entry 2 fits both`:                   {"--rows", "Jet", "--split", "a = Jet_position > 0", "--split", "b = true"},
		`--split "a = evnt > 1": character 5`: {"--split", "a = evnt > 1"},
		"want NAME = EXPR":                    {"--split", "event == 1"},
	} {
		out := newOutput(t)
		if slices.Contains(flags, "--split") {
			out += "{split}"
		}
		assert.Contains(t, refused(t, append([]string{"convert", tenEvents, "-o", out}, flags...)...), want)
	}
}

func TestUniqueCountsInputsAndAppends(t *testing.T) {
	const key = "run,luminosityBlock,event"
	for _, ranks := range []string{"1", "3"} {
		assert.Equal(t, span(1000, 1500), eventsOf[int](t, converted(t, dataA, dataB, "--unique", key, "--ranks", ranks), "event"))
	}
	out := converted(t, dataA, "--unique", key)
	succeed(t, "convert", dataB, "-o", out, "--append", "--unique", key, "--ranks", "2")
	assert.Equal(t, span(1000, 1500), eventsOf[int](t, out, "event"))
	succeed(t, "verify", dataA, dataB, out)

	out = converted(t, dataA, "--unique", key, "--keep", "nJet")
	assert.Contains(t, refused(t, "convert", dataB, "-o", out, "--append", "--unique", key, "--keep", "nJet"), "cannot go with --append")
}

func TestLumiMaskIsRecorded(t *testing.T) {
	golden := writeText(t, t.TempDir(), "golden.json", "\ufeff{\"315262\": [[2, 2]],\r\n\"315262\": [[4.0, \"4\"]]}")
	out := converted(t, dataA, "--lumi-mask", golden)
	require.NoError(t, os.Remove(golden))
	succeed(t, "verify", dataA, out)
	assert.Equal(t, slices.Concat(span(1020, 1040), span(1060, 1080)), eventsOf[int](t, out, "event"))
	for _, text := range []string{"", "[]", "{}", `{"1": [[2, 1]]}`, `{"1": [[1]]}`, `{"1": [[null, 2]]}`,
		`{"1": [1, 2]}`, `{"x": []}`, `{"1": [[1, 2]]`, `{"1": [[1, 2]]} {}`} {
		assert.Contains(t, refused(t, "dump", dataA, "--lumi-mask", writeText(t, t.TempDir(), "golden.json", text)), "line 1: ", text)
	}
}

func TestTotalIsOverTheFilesThatAreRead(t *testing.T) {
	total := []string{"--define", "sum = total(Runs.genEventSumw)", "--keep", "sum"}
	sumOf := func(args ...string) int { return eventsOf[int](t, converted(t, append(args, total...)...), "sum")[0] }
	assert.Equal(t, 40, sumOf(tenEvents, noEvents, sixEvents, "--ranks", "2", "--verify"))
	assert.Equal(t, 30, sumOf(tenEvents, sixEvents, "--entries", "10:"))
	assert.Equal(t, 10, sumOf(tenEvents, writeText(t, t.TempDir(), "bad.root", "root"), "--skip-bad-files"))
	assert.Equal(t, 40, sumOf(converted(t, tenEvents, sixEvents, "--keep", "event", "--cut", "nJet > 1")))
	older, newer := testdata+"samples/older_ttbar.root", testdata+"samples/ttbar/a.root"
	both := valuesOf[int](t, older, "Runs", "genEventSumw_")[0] + valuesOf[int](t, newer, "Runs", "genEventSumw")[0]
	assert.Equal(t, both, sumOf(older, newer))
	assert.Equal(t, both, sumOf(converted(t, older, newer, "--missing", "fill")))

	refusal := func(args ...string) string { return refused(t, slices.Concat([]string{"convert"}, args, total)...) }
	assert.Contains(t, refusal(tenEvents, sixEvents, "--entries", ":12", "-o", newOutput(t)), "--entries takes only some")
	assert.Contains(t, refusal(converted(t, tenEvents, "--entries", ":5"), "-o", newOutput(t)), "--entries has left out")
	assert.Contains(t, refusal(dataA, "-o", newOutput(t)), "total(Runs.genEventSumw)")
	assert.Contains(t, refusal(sixEvents, "--append", "-o", converted(t, append(total, tenEvents)...)), "cannot go with --append")
}

func TestGlobsReachMembers(t *testing.T) {
	const delphes = testdata + "samples/delphes.root"
	jetOf := func(flags ...string) (jet map[string][]*float64) {
		out := converted(t, append([]string{delphes, "--entries", "1:2", "--verify"}, flags...)...)
		require.NoError(t, json.Unmarshal(valuesOf[json.RawMessage](t, out, "Delphes", "Jet")[0], &jet))
		return jet
	}
	jet := jetOf("--keep", "Jet.{PT,Eta,Phi}", "--drop", "Jet.Phi", "--pad", "Jet.PT=3", "--fill", "Jet.PT=-1")
	assert.Len(t, jet, 2)
	assert.Len(t, jet["Eta"], 1)
	assert.Equal(t, []*float64{new(-1.0), new(-1.0)}, jet["PT"][1:])
	assert.Contains(t, refused(t, "dump", delphes, "--keep", "Jet.PTT"), "matches nothing")
}

func TestARecordWithAnUnknownStepNeedsANewerVersion(t *testing.T) {
	out := converted(t, tenEvents, "--define", "x = 1")
	editRecord(t, out, func(record map[string]any) {
		record["runs"].([]any)[0].(map[string]any)["shaping"] = map[string]any{"steps": []any{map[string]any{"kind": "pair"}}}
	})
	assert.Contains(t, refused(t, "verify", tenEvents, out), `the step "pair", which needs a newer root2h5`)
}

// besideSamples writes a recipe in a directory that has old.root and new.root.
func besideSamples(t *testing.T, text string) string {
	dir := t.TempDir()
	writeText(t, dir, "old.root", string(contents(t, tenEvents)))
	writeText(t, dir, "new.root", string(contents(t, sixEvents)))
	return writeText(t, dir, "recipe.yaml", text)
}

func TestRecipeFile(t *testing.T) {
	recipe := besideSamples(t, `
samples:
  - &simulated
    files: old.root
    set: {label: 1, xsec: 20, era: "2018"}
    steps: [define: weight = xsec / total(Runs.genEventSumw)]
  - <<: *simulated
    name: second
    files: [n*.root]
    set: [label=0, era="2017"]
    steps:
      - cut: "!(event % 2 == 0)"
      - define: {weight: 1.0}
steps:
  - cut: >
      nJet >
      1
keep: [event, weight]
verify: yes
output: out.h5
`)
	out := filepath.Join(filepath.Dir(recipe), "out.h5")
	assert.Regexp(t, `(?s)verified.*cut flow of old.root:.* 3  cut nJet > 1.*cut flow of second:.* 1  cut nJet > 1`, succeed(t, "convert", "--recipe", recipe))
	assert.Equal(t, []int{102, 105, 108, 205}, eventsOf[int](t, out, "event"))
	assert.Equal(t, []int{2, 2, 2, 1}, eventsOf[int](t, out, "weight"))
	assert.Equal(t, []int{1, 1, 1, 0}, eventsOf[int](t, out, "label"))
	assert.Equal(t, []string{"2018", "2018", "2018", "2017"}, eventsOf[string](t, out, "era"))
	assert.NotContains(t, succeed(t, "ls", out), "xsec")
	succeed(t, "verify", "--recipe", recipe, out)
	assert.Contains(t, succeed(t, "convert", "--recipe", recipe, "--resume"), "finished already")
	assert.Equal(t, 2, strings.Count(succeed(t, "dump", "--recipe", recipe, "--cut", "event > 105"), "\n"))
	succeed(t, "plot", "--recipe", recipe, "event", "--weight", "weight")
	other := newOutput(t)
	succeed(t, "convert", "-o", other, "--recipe", recipe)
	assert.FileExists(t, other)
	assert.Contains(t, refused(t, "dump", "--recipe", recipe, tenEvents), "name all the inputs")
}

func TestMistakesInARecipeFileNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"files: old.root\nkepp: x":                         `recipe.yaml:2: there is no key "kepp" here; did you mean keep?`,
		"steps:\n- cut: true\n- defne: x = 1":              `recipe.yaml:3: there is no key "defne" here; did you mean define?`,
		"samples:\n- file: old.root":                       `recipe.yaml:2: there is no key "file" here; did you mean files?`,
		"files: old.root\nsteps:\n- cut: true\n- cut: nJt": `recipe.yaml:4: step 2, cut "nJt": character 1`,
		"cut: ! HLT_Old":                                   "recipe.yaml:1: cut: put quotes around",
		"cut: !HLT_Old":                                    "recipe.yaml:1: cut: put quotes around",
		"cut: a\ncut: b":                                   `recipe.yaml:2: a recipe has the key "cut" twice`,
		"keep:":                                            "recipe.yaml:1: keep has no value",
		"a: b\nkeep: [Jet_{pt,eta}]":                       "has braces inside",
		"shuffle: yes":                                     "recipe.yaml:1: shuffle: \"yes\": want a whole number",
		"steps:\n- cut nJet > 1":                           "recipe.yaml:2: a step is written as KEY: VALUE",
		"# nothing":                                        "is empty",
		// The second sample is checked before the first is read.
		"samples:\n- {files: old.root, cut: 1 % nJet == 0}\n- {files: new.root, cut: nJt}": `recipe.yaml:3: step 1, cut "nJt"`,
	} {
		assert.Contains(t, refused(t, "convert", "--recipe", besideSamples(t, text), "-o", newOutput(t)), want, text)
	}
}

func TestPaddingIsCountedAlikeInAShuffle(t *testing.T) {
	for _, flags := range [][]string{nil, {"--shuffle", "1", "--verify"}, {"--shuffle", "1", "--ranks", "2"}} {
		out := newOutput(t)
		args := append([]string{"convert", tenEvents, sixEvents, "-o", out, "--sort", "Jet by Jet_pt", "--keep", "Jet_pt", "--pad", "Jet_pt=1"}, flags...)
		assert.Contains(t, succeed(t, args...), "5 objects cut off")
		assert.Contains(t, succeed(t, "verify", out), "5 objects cut off")
		assert.Contains(t, succeed(t, "verify", tenEvents, sixEvents, out), "5 objects cut off")
	}
}

func TestAMaskIsNotFilledOverRealItems(t *testing.T) {
	// All jets of the six events are soft, so only there do the two lists share a mask.
	flags := []string{"--define", "Jet_soft = Jet_pt[Jet_pt < 7]", "--keep", "Jet_pt,Jet_soft", "--pad", "Jet_*=2", "--missing", "fill"}
	assert.Contains(t, refused(t, append([]string{"convert", sixEvents, tenEvents, "-o", newOutput(t)}, flags...)...), "Jet_valid is the mask of Jet_pt")
	out := converted(t, append([]string{sixEvents}, flags...)...)
	assert.Contains(t, refused(t, append([]string{"convert", tenEvents, "-o", out, "--append"}, flags...)...), "Jet_pt_valid is the mask of Jet_pt")
}

func TestStepsOnInputsWithoutEvents(t *testing.T) {
	flags := []string{"--define", "HT = sum(Jet_pt)", "--cut", "HT > 4", "--keep", "HT", "--append"}
	out := converted(t, append([]string{noEvents}, flags...)...)
	succeed(t, append([]string{"convert", sixEvents, "-o", out}, flags...)...)
	assert.Equal(t, []int{10}, eventsOf[int](t, out, "HT"))
	succeed(t, "verify", noEvents, sixEvents, out)
}
