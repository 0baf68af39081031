package main

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/tool/provenance"
)

// The macro miniaod.C describes these files. They have the events 1 to 12, 13 to 18 and 19 to 24.
const (
	miniA = testdata + "miniaod_a.root"
	miniB = testdata + "miniaod_b.root"
	miniC = testdata + "miniaod_c.root"

	muons = "patMuons_slimmedMuons__PAT."
)

func converted(t *testing.T, args ...string) string {
	t.Helper()
	out := newOutput(t)
	succeed(t, append([]string{"convert", "-o", out}, args...)...)
	return out
}

type auxiliary struct {
	ID struct {
		Run   int `json:"run_"`
		Lumi  int `json:"luminosityBlock_"`
		Event int `json:"event_"`
	} `json:"id_"`
}

func eventNumbers(t *testing.T, file string) []int {
	return job.Map(valuesOf[auxiliary](t, file, "Events", "EventAuxiliary"), func(a auxiliary) int { return a.ID.Event })
}

func TestProvenanceOfROOTAndOfHDF5(t *testing.T) {
	merged := converted(t, miniA, miniC, "--keep", "patJets*,edmTriggerResults*HLT.", "--missing", "fill", "--layout", "products")
	var products []provenance.Product
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "provenance", merged, "--json")), &products))
	assert.Equal(t, []string{
		"TriggerResultInserter TriggerResults HLT CMSSW_13_0_0", "PATJetSlimmer slimmedJets PAT CMSSW_13_0_3", "PATJetSlimmer slimmedJets PAT CMSSW_14_0_0",
	}, job.Map(products, func(p provenance.Product) string { return p.Module + " " + p.Label + " " + p.Process + " " + p.Release }))
	assert.Regexp(t, `\n  PATMuonSlimmer +slimmedMuons +PAT +CMSSW_13_0_3 +`+muons+`\n`, succeed(t, "provenance", miniA))

	const module = `slimmedJets = cms.EDProducer("PATJetSlimmer",
    cut = cms.string("pt > 10; (a)>"),
    levels = cms.vstring("L1", "L2,3"),
    limits = cms.PSet(
        etaMax = cms.double(2.5),
        hits = cms.vint32(1, -2),
        on = cms.bool(True),
    ),
    src = cms.InputTag("selectedPatJets"),
)
`
	assert.Equal(t, "# process PAT, CMSSW_14_0_0\n"+module, succeed(t, "provenance", miniC, "--config", "slimmedJets:PAT"))
	assert.Equal(t, "# process PAT, CMSSW_13_0_3\n"+module+"\n# process PAT, CMSSW_14_0_0\n"+module,
		succeed(t, "provenance", merged, "--config", "slimmedJets"))
	assert.Contains(t, refused(t, "provenance", miniA, "--config", "slimmedJet"), "did you mean slimmedJets")
	assert.Contains(t, refused(t, "provenance", testdata+"nano.root"), "nano.root: it has no CMS provenance")
}

func TestTriggersFollowTheMenuOfEachEvent(t *testing.T) {
	out := converted(t, miniA, miniB, "--triggers", "--keep", "EventAuxiliary", "--ranks", "2")
	succeed(t, "convert", miniC, "-o", out, "--append", "--triggers", "--keep", "EventAuxiliary", "--verify")
	succeed(t, "verify", miniA, miniB, miniC, out)
	for path, fires := range map[string]func(n int) bool{
		"HLT_IsoMu24":     func(n int) bool { return n%2 == 0 && n <= 18 },
		"HLT_Old":         func(n int) bool { return n%3 == 0 && n <= 6 },
		"HLT_New":         func(n int) bool { return n%5 == 0 && n > 6 },
		"Flag_good":       func(n int) bool { return n%4 != 0 },
		"Flag_good_pRECO": func(int) bool { return true },
	} {
		assert.Equal(t, job.Map(span(1, 25), fires), valuesOf[bool](t, out, "Events", path), path)
	}
	only := succeed(t, "dump", miniA, miniC, "--triggers", "--keep", "HLT_Old", "--entries", "11:13")
	assert.Regexp(t, `^{[^}]*"@entry":11,"HLT_Old":false}\n{[^}]*"@entry":12,"HLT_Old":false}\n$`, only)
}

func TestCutNamesATrigger(t *testing.T) {
	const cut = "(HLT_IsoMu24 || HLT_New) && Flag_good"
	want := []int{2, 6, 10, 14, 15, 18}
	out := converted(t, miniA, miniB, miniC, "--cut", cut, "--keep", "EventAuxiliary")
	assert.Equal(t, want, eventNumbers(t, out))
	assert.NotContains(t, succeed(t, "verify", miniA, miniB, miniC, out), "HLT_")
	assert.Equal(t, want, eventNumbers(t, converted(t, converted(t, miniA, miniB), "--cut", cut)), "a conversion has the names too")
	assert.Contains(t, refused(t, "dump", miniA, "--cut", "HLT_IsoMu25"), "did you mean HLT_IsoMu24")
}

func TestTriggersAreNeverMadeUp(t *testing.T) {
	with := converted(t, miniA, "--triggers")
	assert.Contains(t, refused(t, "convert", miniB, "-o", with, "--append", "--missing", "fill"), "comes from --triggers")
	without := converted(t, miniA, "--tree", "Events")
	assert.Contains(t, refused(t, "convert", miniB, "-o", without, "--append", "--tree", "Events", "--triggers"), "comes from --triggers")
	assert.Contains(t, refused(t, "dump", without, miniB, "--cut", "HLT_New"), "not in the tree ParameterSets")
	assert.Contains(t, refused(t, "dump", testdata+"cms_model.root", "--triggers"), "not in the tree ParameterSets")
	assert.Contains(t, refused(t, "dump", testdata+"late.root", "--triggers"), "no other trigger path")
}

type indexIntoFile struct {
	Entries []struct {
		RunOrder int `json:"orderPHIDRun_"`
		Entry    int `json:"entry_"`
		Run      int `json:"run_"`
		Lumi     int `json:"lumi_"`
		Begin    int `json:"beginEvents_"`
		End      int `json:"endEvents_"`
	} `json:"runOrLumiEntries_"`
}

// assertTrueIndex checks that the index leads to every run, luminosity block and event, and that each is what it says.
func assertTrueIndex(t *testing.T, file string) {
	t.Helper()
	events := valuesOf[auxiliary](t, file, "Events", "EventAuxiliary")
	lumis := valuesOf[auxiliary](t, file, "LuminosityBlocks", "LuminosityBlockAuxiliary")
	runs := valuesOf[auxiliary](t, file, "Runs", "RunAuxiliary")
	next := 0
	for _, index := range valuesOf[indexIntoFile](t, file, "MetaData", "IndexIntoFile") {
		for _, e := range index.Entries {
			assert.Equal(t, e.Run, runs[e.RunOrder].ID.Run)
			if e.Lumi == 0 {
				assert.Equal(t, e.RunOrder, e.Entry)
				continue
			}
			assert.Equal(t, []int{e.Run, e.Lumi}, []int{lumis[e.Entry].ID.Run, lumis[e.Entry].ID.Lumi})
			if e.Begin == -1 && e.End == -1 {
				continue
			}
			require.Equal(t, next, e.Begin)
			require.Less(t, e.Begin, e.End)
			for _, event := range events[e.Begin:e.End] {
				assert.Equal(t, []int{e.Run, e.Lumi}, []int{event.ID.Run, event.ID.Lumi})
			}
			next = e.End
		}
	}
	assert.Len(t, events, next)
}

func setsOf(t *testing.T, files ...string) (sets []string) {
	for _, file := range files {
		for _, set := range valuesOf[json.RawMessage](t, file, "ParameterSets", "IdToParameterSetsBlobs") {
			sets = append(sets, string(set))
		}
	}
	slices.Sort(sets)
	return sets
}

func assertTrueParentage(t *testing.T, file string) {
	t.Helper()
	type origin struct {
		Branch int `json:"branchID_"`
		Row    int `json:"parentageIDIndex_"`
	}
	parents := valuesOf[json.RawMessage](t, file, "Parentage", "Description")
	assert.Len(t, parents, 3)
	numbers := eventNumbers(t, file)
	for i, origins := range valuesOf[[]origin](t, file, "Events", "EventProductProvenance") {
		ofMuons := `{"parents_":[{"id_":7},{"id_":8}]}`
		if numbers[i] > 12 {
			ofMuons = `{"parents_":[{"id_":9}]}`
		}
		assert.JSONEq(t, `{"parents_":[{"id_":7}]}`, string(parents[origins[0].Row]))
		assert.JSONEq(t, ofMuons, string(parents[origins[1].Row]))
	}
}

func TestBookkeepingStaysTrue(t *testing.T) {
	allSets := slices.Compact(setsOf(t, miniA, miniB, miniC))
	keep := []string{"--keep", "Event*"}
	cut := append([]string{"--cut", "EventAuxiliary.id_.event_ % 7 > 2"}, keep...)
	check := func(t *testing.T, out string, inputs ...string) {
		assertTrueIndex(t, out)
		assertTrueParentage(t, out)
		assert.Equal(t, allSets, setsOf(t, out))
		assert.NotRegexp(t, "(ParameterSets|Parentage): .*(cut|outside)", succeed(t, slices.Concat([]string{"verify"}, inputs, []string{out})...))
		assert.NotRegexp(t, "(ParameterSets|Parentage): .*(cut|outside)", succeed(t, "verify", out))
	}
	for name, flags := range map[string][]string{
		"merged":  append([]string{"--store", "hdf5", "--verify"}, keep...),
		"cut":     append([]string{"--ranks", "3", "--checkpoint", "1ns"}, cut...),
		"entries": append([]string{"--entries", "4:20"}, keep...),
	} {
		t.Run(name, func(t *testing.T) { check(t, converted(t, append(flags, miniA, miniB, miniC)...), miniA, miniB, miniC) })
	}
	t.Run("appended", func(t *testing.T) {
		out := converted(t, append(cut, miniA)...)
		assertTrueIndex(t, out)
		assert.Contains(t, succeed(t, append([]string{"convert", miniB, "-o", out, "--append", "--ranks", "2"}, cut...)...), "stored once: ")
		succeed(t, append([]string{"convert", miniC, "-o", out, "--append", "--resume"}, cut...)...)
		check(t, out, miniA, miniB, miniC)
		assert.Contains(t, refused(t, append([]string{"convert", miniB, "-o", out, "--append"}, cut...)...), "counted twice")
	})
	t.Run("conversions", func(t *testing.T) {
		first := converted(t, append(keep, miniC)...)
		second := converted(t, append(keep, miniA, miniB)...)
		check(t, converted(t, append(cut, first, second)...), first, second)
	})
}

// A cut leaves some classes unseen, so these outputs have the types that the first release's way of looking gave them.
func TestFirstReleaseKeepsTheTypesOfItsPointers(t *testing.T) {
	for _, name := range []string{"pointees_start", "pointees_middle"} {
		assert.Contains(t, succeed(t, "verify", testdata+"pointees.root", released(t, name)), "holds the same values")
	}
}

func TestFirstReleaseKeepsItsBookkeeping(t *testing.T) {
	out := released(t, "miniaod")
	succeed(t, "verify", miniA, miniB, out)
	succeed(t, "convert", miniC, "-o", out, "--append", "--cut", "EventAuxiliary.id_.event_ > 4", "--keep", "EventAux*,EventProd*")
	succeed(t, "verify", miniA, miniB, miniC, out)
	assert.Equal(t, setsOf(t, miniA, miniB, miniC), setsOf(t, out))
}

func TestMissingAppliesToMembers(t *testing.T) {
	// The old release has pt_, and the new one m_state.
	type product struct{ Obj []map[string]any }
	muonsOf := func(file string) []product { return valuesOf[product](t, file, "Events", muons) }
	assert.Contains(t, refused(t, "dump", miniB, miniC, "--keep", muons), "only one has the member obj/qx3_; --missing fill or")

	filled := converted(t, miniB, "--keep", muons)
	summary := succeed(t, "convert", miniC, "-o", filled, "--append", "--keep", muons, "--missing", "fill", "--fill", "-9")
	assert.Contains(t, summary, "filled where inputs lack them: "+muons+"/obj/eta_")
	succeed(t, "verify", miniB, miniC, filled)
	rows := muonsOf(filled)
	assert.EqualValues(t, 130, rows[0].Obj[0]["pt_"])
	assert.EqualValues(t, -9, rows[0].Obj[0]["m_state"].(map[string]any)["pdgId_"])
	assert.EqualValues(t, -9, rows[6].Obj[0]["pt_"])
	assert.EqualValues(t, 13, rows[6].Obj[0]["m_state"].(map[string]any)["pdgId_"])
	assert.Contains(t, string(storedText(t, filled)), `"`+muons+`/obj/pt_":[{"start":6,"end":12}]`)

	dropped := filepath.Join(t.TempDir(), "dropped.h5")
	succeed(t, "convert", miniB, miniC, "-o", dropped, "--keep", muons, "--missing", "drop")
	assert.Contains(t, succeed(t, "verify", miniB, miniC, dropped), "7 members that only some inputs have")
	assert.Len(t, muonsOf(dropped)[6].Obj[0], 3)
	assert.Contains(t, refused(t, "convert", miniA, "-o", dropped, "--append", "--keep", muons, "--missing", "fill"), "hide real values")
	succeed(t, "convert", miniA, "-o", dropped, "--append", "--keep", muons, "--missing", "drop")
	succeed(t, "verify", miniB, miniC, miniA, dropped)
	whole := converted(t, miniB, "--keep", muons)
	assert.Contains(t, refused(t, "convert", miniC, "-o", whole, "--append", "--keep", muons, "--missing", "drop"), "would lose")
}
