//go:build unix

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.org/root2h5/internal/testing/oracle"
)

// tutorialChecks compares what the page's code reads with uproot's reading of the input, and with plain h5py's.
const tutorialChecks = `
import sys, uproot
from tutorial import *

source = uproot.open("testdata/nano.root")["Events"].arrays()
source["label"] = np.arange(100) < 50
kept = source[(source.nJet >= 2) & (source.MET_pt > 20)]
kept = kept[np.argsort(kept.MET_pt)]
batches = list(Batches("train.h5", size=16, slices=4))
got = {name: np.concatenate([b[name] for b in batches]) for name in batches[0]}
got = {name: values[np.argsort(got["met"])] for name, values in got.items()}
assert got["met"].tolist() == kept.MET_pt.tolist() and got["label"].tolist() == kept.label.tolist()
assert got["jets"][..., 1].tolist() == ak.fill_none(ak.pad_none(kept.Jet_eta, 6, clip=True), 0).tolist()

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
	enterWorkshop(t)
	require.NoError(t, os.WriteFile("tutorial.py", []byte(code["python"]), 0o600))

	oracle.Run(t, "sh", "-ec", code["sh"])
	assert.Contains(t, oracle.Run(t, python, "tutorial.py"), "(16, 6, 4)")
	others := []string{"containers.h5", "cms_model.h5", "pointers_split0.h5"}
	for _, name := range others {
		succeed(t, "convert", "testdata/"+strings.TrimSuffix(name, ".h5")+".root")
	}
	assert.GreaterOrEqual(t, strings.Count(oracle.Awkward(t, tutorialChecks, others...), "compared"), len(others))
}
