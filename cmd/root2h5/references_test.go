package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/job"
)

// defined returns the value of an expression in each event of some inputs, after some other flags.
func defined[T any](t *testing.T, expression string, args ...string) []T {
	t.Helper()
	out := converted(t, slices.Concat(args, []string{"--define", "x = " + expression, "--keep", "x", "--verify"})...)
	return valuesOf[T](t, out, "Events", "x")
}

// forJets returns a value for each jet of the events from 1 to last, as miniaod.C numbers them.
func forJets[T any](last int, of func(n, jet int) T) [][]T {
	return job.Map(span(1, last+1), func(n int) []T {
		jets := []T{}
		for jet := range n % 4 {
			jets = append(jets, of(n, jet))
		}
		return jets
	})
}

func TestFollowGoesThroughEachFilesTables(t *testing.T) {
	const constituents = "float16(follow(slimmedJets.dau).packedPt_)"
	want := forJets(24, func(n, jet int) []float64 { return []float64{float64(n+jet) + 0.5, float64(n + jet)} })
	assert.Equal(t, want, defined[[][]float64](t, constituents, miniA, miniB, miniC, "--ranks", "2"))
	merged := converted(t, miniA, miniB, "--cut", "EventAuxiliary.id_.event_ > 2")
	assert.Equal(t, want[2:18], defined[[][]float64](t, constituents, merged), "the inputs of a conversion number their products differently")

	assert.Equal(t, slices.Concat(want[:12]...),
		defined[[]float64](t, `float16(follow(Jet.dau, "packedPFCandidates").packedPt_)`, miniA, "--define", "Jet = slimmedJets",
			"--sort", "packedPFCandidates by -packedPFCandidates.packedPt_", "--rows", "Jet"), "earlier steps do not move the targets")
}

func TestFollowTakesEveryKindOfReference(t *testing.T) {
	assert.Equal(t, slices.Repeat([][][]int{{{211, 22}}}, 12), defined[[][]int](t, "follow(slimmedSecondaryVertices.dau).pdgId_", miniA), "two targets")
	assert.Equal(t, forJets(12, func(n, _ int) []int { return [][]int{{}, {10 * n}, {10*n + 1, 10 * n}}[n%3] }),
		defined[[][]int](t, "follow(slimmedJets.muons_).pt_", miniA), "RefVector")
	assert.Equal(t, forJets(12, func(n, jet int) int { return []int{100*n + jet, -1}[jet%2] }),
		defined[[]int](t, "where(isAvailable(slimmedJets.genJetFwdRef_), follow(slimmedJets.genJetFwdRef_).pt_, -1)", miniA), "FwdRef")
	assert.Equal(t, make([]bool, 12), defined[bool](t, "any(isAvailable(slimmedMuons.innerTrack_))", miniA), "a product that was dropped")
	assert.Equal(t, []int{1, 5, 9}, eventNumbers(t, converted(t, miniA, "--cut", "any(follow(slimmedJets.genJetFwdRef_).pt_ > 0)")))
}

func TestFollowSaysWhatIsWrong(t *testing.T) {
	for expression, message := range map[string]string{
		"follow(slimmedJets.genJetFwdRef_).pt_":       "entry 1: character 5: a reference is null",
		"follow(slimmedMuons.innerTrack_)":            "none of these references points to a product of the file",
		"follow(slimmedMuons.pfIsolationR04_)":        "this is not an edm::Ref",
		"follow(slimmedMuons.pt_)":                    "takes a reference, not a list of floats",
		`follow(slimmedJets.dau, "lostTrack")`:        "did you mean lostTracks",
		`follow(slimmedJets.dau, "TriggerResults")`:   "is not a list",
		`follow(slimmedJets.dau, packedPFCandidates)`: "a label in quotes",
	} {
		assert.Contains(t, refused(t, "convert", miniA, "-o", newOutput(t), "--define", "x = "+expression), message)
	}
	assert.Contains(t, refused(t, "dump", converted(t, miniA, "--keep", "pat*"), "--define", "x = follow(slimmedJets.dau)"), "BranchListIndexes")
	assert.Contains(t, refused(t, "dump", testdata+"nano.root", "--define", "x = follow(Jet)"), "CMS EDM file")
}

func TestMiniAODRecipe(t *testing.T) {
	out := converted(t, miniA, miniB, miniC, "--triggers", "--recipe", "../../recipes/miniaod.yaml")
	succeed(t, "verify", miniA, miniB, miniC, out)
	assert.Equal(t, span(1, 25), valuesOf[int](t, out, "Events", "event"))
	assert.Len(t, valuesOf[bool](t, out, "Events", "HLT_IsoMu24"), 24)
	lists := func(name string) [][]float64 { return valuesOf[[]float64](t, out, "Events", name) }
	for name, want := range map[string][]float64{
		"Muon_pt": {230, 231}, "Muon_eta": {0.5, 0.5}, "Muon_phi": {-1, -1}, "Muon_mass": {0.125, 0.125}, "Muon_charge": {-1, -1},
		"Muon_pfRelIso04_all": {4. / 230, 4. / 231},
	} {
		assert.InDeltaSlice(t, want, lists(name)[22], 1e-6, name)
	}
	for name, want := range map[string][]float64{
		"PFCands_pt": {1, 1.5, 2}, "PFCands_eta": {-48000. / 32767, -30000. / 32767, -12000. / 32767},
		"PFCands_phi": {-3200. / 32767, -960. / 32767, 1280. / 32767}, "PFCands_charge": {0, -1, 0}, "PFCands_dz": {0.04, 0.04, 0.04},
	} {
		assert.InDeltaSlice(t, want, lists(name)[0], 1e-6, name)
	}
	assert.Equal(t, []float64{2, 2, 2}, lists("Jet_nConstituents")[2])
	const correction = 1.25
	corrected := slices.Concat(lists("Jet_pt")...)
	require.Len(t, corrected, 36)
	assert.InEpsilonSlice(t, corrected, job.Map(slices.Concat(lists("Jet_rawPt")...), func(pt float64) float64 { return correction * pt }), 1e-6)
}
