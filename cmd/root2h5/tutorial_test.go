//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

// tutorialChecks compares what the page's code reads with uproot's reading of the input, and with plain h5py's.
const tutorialChecks = physicsInPython + `
import sys, uproot
from tutorial import *

def read(folder):
    return ak.concatenate([uproot.open(f"{folder}/{name}.root")["Events"].arrays() for name in "ab"])

def collection(events, name):
    return ak.zip({field[len(name) + 1:]: events[field] for field in events.fields if field.startswith(name + "_")})

def stored(path, tree, *keys):
    with h5py.File(path) as file:
        order = np.lexsort([file[tree][key][:] for key in keys])
        return {name: node[:][order] for name, node in file[tree].items() if isinstance(node, h5py.Dataset)}

ttbar, data = read("ttbar"), read("data")
ttbar["weight"] = 831.76 * ak.values_astype(ttbar.genWeight, float) / ak.sum(ttbar.genWeight)
golden = json.load(open("golden.json"))
data = data[[any(a <= block <= b for a, b in golden.get(str(run), [])) for run, block in zip(data.run, data.luminosityBlock)]]
data = data[np.unique(data.event.to_numpy(), return_index=True)[1]]
data["weight"] = 1.0
got = stored("events.h5", "Events", "event")
for label, events in (1, ttbar), (0, data):
    jets, muons = collection(events, "Jet"), collection(events, "Muon")
    jets = jets[(jets.pt > 30) & (nearest(jets, muons) > 0.4)]
    jets = jets[ak.argsort(-jets.pt, stable=True)]
    passes = (ak.num(jets) >= 1) & (ak.num(muons) >= 2)
    own = got["label"] == label
    close(got["event"][own], events.event[passes])
    close(got["weight"][own], events.weight[passes])
    close(got["Jet_eta"][own], pad(jets.eta[passes], 6, np.nan))
    close(got["mll"][own], pair_mass(muons[passes]))

want = {"train": [], "test": []}
for event in ttbar.tolist():
    for j, (pt, eta) in enumerate(zip(event["Jet_pt"], event["Jet_eta"])):
        own = [event["PFCands_pt"][c] for c, jet in zip(event["JetPFCands_pFCandsIdx"], event["JetPFCands_jetIdx"]) if jet == j]
        if pt > 20 and abs(eta) < 2.5:
            want["train" if event["event"] % 10 < 8 else "test"].append([np.log(c / pt) for c in sorted(own, reverse=True)])
for split, rows in want.items():
    close(stored(f"jets_{split}.h5", "Events", "Jet_position", "event")["Cand_logptrel"], pad(ak.Array(rows), 40, 0))

batches = list(Batches("jets_train.h5", "jets_train.json", size=100))
scaled = np.concatenate([batch["x"][batch["valid"]] for batch in batches])
assert np.allclose(scaled.mean(axis=0), 0, atol=1e-3) and np.allclose(scaled.std(axis=0), 1, atol=1e-3)

def plain(node, i):
    if isinstance(node, h5py.Dataset):
        return node[i].tolist()
    if "cumulative_length" not in node:
        return {name: plain(member, i) for name, member in node.items()}
    ends, items = node["cumulative_length"], node["flattened_data"]
    row = [plain(items, j) for j in range(ends[i - 1] if i else 0, ends[i])]
    return bytes(row).decode(errors="surrogateescape") if "string" in node.attrs else row

for path in sys.argv[1:]:
    for tree in h5py.File(path).values():
        if tree.attrs.get("entries", 0) >= 4:
            assert repr(to_awkward(tree, 2, 4).tolist()) == repr([plain(tree, 2), plain(tree, 3)]), tree.name
            print("compared")
`

func TestTutorial(t *testing.T) {
	python, code := oracle.AwkwardPython(t), map[string]string{}
	for _, block := range codeBlock.FindAllStringSubmatch(readPage(t, "docs/tutorial.md"), -1) {
		code[block[1]] += block[2]
	}
	for _, name := range []string{"recipes/jets.yaml", "recipes/signal_background.yaml"} {
		assert.Contains(t, code["text"], regexp.MustCompile(`^(#.*\n)*`).ReplaceAllString(readPage(t, name), ""))
	}
	picture := readPage(t, "docs/tutorial.svg")
	require.NoError(t, os.Symlink(filepath.Join(enterWorkshop(t), "recipes"), "recipes"))

	oracle.Run(t, "sh", "-ec", code["sh"])
	t.Chdir("try")
	assert.Equal(t, picture, string(contents(t, "jets.svg")), "docs/tutorial.svg is not current")
	require.NoError(t, os.WriteFile("tutorial.py", []byte(code["python"]), 0o600))
	assert.Contains(t, oracle.Run(t, python, "tutorial.py"), "(128, 40, 4)")
	others := []string{"containers.h5", "cms_model.h5", "pointers_split0.h5"}
	for _, name := range others {
		succeed(t, "convert", "../testdata/"+strings.TrimSuffix(name, ".h5")+".root")
	}
	assert.GreaterOrEqual(t, strings.Count(oracle.Awkward(t, tutorialChecks, others...), "compared"), len(others))
}
