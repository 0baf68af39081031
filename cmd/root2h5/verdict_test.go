package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVerifySaysWhatTheOutputLacks(t *testing.T) {
	const merged, same = "dataset_old dataset_new", "the same"
	for _, c := range []struct {
		// note names it in both forms. lacks and recorded are the last lines with the inputs and without.
		inputs, flags, note, lacks, recorded string
	}{
		{"nano", "--tree Events", "not converted: Runs (TTree: not selected)", "1 key, named above as not converted", same},
		{"corners", "", "not converted: unsaved (TDirectory", "1 key, named above as not converted", same},
		{"nano", "--keep Jet_*", "6 ", "Events: 14 products that --keep or --drop left out", "whatever --keep 'Jet_*' left out"},
		{"nano", "--drop Runs/*", "Runs: 1 event, 0 ", "Runs: 3 products that --keep or --drop left out", "whatever --drop 'Runs/*' left out"},
		{"nano", "--entries 30:", "Events: 70 ", "Events: 30 events outside --entries", "whatever --entries 30: left out"},
		{"ragged", "--tree Uneven --entries :6", "Uneven: 6 events", "Uneven: the entries outside --entries of 1 product longer than the tree",
			"whatever --entries 0:6 left out"},
		{"dataset_empty", "--drop event", "Events: 0 events", "Events: 1 product that --keep or --drop left out", "whatever --drop 'event' left out"},
		{"dataset_old", "--cut nJet==2", "the cut kept 3 of 10 events", "Events: 7 events that failed the cut", same},
		{"dataset_old", "--pad Jet_*=1", "3 objects cut off", "Events: 3 objects past the first 1 in the lists of Jet_valid", same},
		{"nano", "--lossy MET_*=bits:4", "lossy, bits:4: MET_pt, MET_phi", "Events: the exact values of 2 lossy products", same},
		{"unclosed", "--recover", "unclosed.root is incomplete", "whatever is incomplete in 1 recovered input", same},
		{"nano unclosed", "--skip-bad-files", "left out: " + testdata + "unclosed.root", "1 input that could not be read", same},
		{"dataset_old dataset_empty", "", "histograms are summed", "each input's own histograms", same},
		{merged, "--tree Events --keep Jet_* --missing drop", "dropped, as some inputs lack them: Jet_tagger",
			"Events: 1 product that only some inputs have", same},
		{merged, "--drop misfit --missing fill", "filled where inputs lack them: HLT_New, HLT_Old, Jet_tagger",
			"Events: 1 product that --keep or --drop left out", "each input's own histograms"},
	} {
		t.Run(c.inputs+" "+c.flags, func(t *testing.T) {
			var inputs []string
			for name := range strings.FieldsSeq(c.inputs) {
				inputs = append(inputs, testdata+name+".root")
			}
			output := filepath.Join(t.TempDir(), "out.h5")
			succeed(t, slices.Concat([]string{"convert", "-o", output}, inputs, strings.Fields(c.flags))...)
			compared, alone := succeed(t, slices.Concat([]string{"verify"}, inputs, []string{output})...), succeed(t, "verify", output)
			assert.Contains(t, compared, ", but not everything\n")
			for text, last := range map[string]string{compared: c.lacks, alone: strings.Replace(c.recorded, same, c.lacks, 1)} {
				assert.Contains(t, text, c.note)
				assert.True(t, strings.HasSuffix(text, "\n  "+last+"\n"), text)
			}
		})
	}
}

func TestVerifySaysWhenNothingIsLacking(t *testing.T) {
	input, output := testdata+"nano.root", filepath.Join(t.TempDir(), "out.h5")
	succeed(t, "convert", input, "-o", output, "--lossy", "MET_pt=zfp:reversible", "--pad", "Jet_*=99", "--set", "label=1")
	assert.Regexp(t, `nano.root\n  Events: 100 events, 20 products\n(?s:.*)added: Jet_valid, label\n(?s:.*)lacks no event, product or key\n$`,
		succeed(t, "verify", input, output))
	assert.Contains(t, succeed(t, "verify", output), "nano.root and lacks no event, product or key\n")
}

func TestVerifyRemembersWhatEarlierRunsLeftOut(t *testing.T) {
	first, second, output := testdata+"dataset_old.root", testdata+"dataset_new.root", filepath.Join(t.TempDir(), "out.h5")
	succeed(t, "convert", first, "-o", output, "--keep", "event", "--entries", ":4")
	succeed(t, "convert", second, "-o", output, "--keep", "event,HLT_New", "--append")
	compared := succeed(t, "verify", first, second, output)
	assert.Contains(t, compared, "Events: 10 of 16 events, 2 of 9 products")
	assert.Contains(t, compared, "Events: 6 events outside --entries\n  Events: 7 products that --keep or --drop left out")
	assert.Contains(t, succeed(t, "verify", output), "whatever --keep 'event' --entries 0:4 --keep 'event,HLT_New' left out")
}
