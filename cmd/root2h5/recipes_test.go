package main

import (
	"path/filepath"
	"testing"

	"example.org/root2h5/internal/testing/oracle"
)

// physicsInPython has what the checks of the shipped recipes share.
const physicsInPython = `
import sys, awkward as ak, h5py, numpy as np, uproot

def close(got, want):
    want = ak.to_numpy(want)
    assert got.shape == want.shape and len(got) > 0 and np.allclose(got, want, 1e-4, 1e-5, equal_nan=True), (got, want)

def pad(lists, length, fill):
    return ak.fill_none(ak.pad_none(lists, length, clip=True), fill)

def distance(a, b):
    return np.hypot(a.eta - b.eta, (a.phi - b.phi + np.pi) % (2 * np.pi) - np.pi)

def nearest(items, others):
    return ak.fill_none(ak.min(distance(*ak.unzip(ak.cartesian([items, others], nested=True))), axis=2), np.inf)

def pair_mass(items):
    pt, eta, phi, mass = (ak.to_numpy(items[name][:, :2]).astype(float) for name in ("pt", "eta", "phi", "mass"))
    momentum = np.stack([pt * np.cos(phi), pt * np.sin(phi), pt * np.sinh(eta)])
    energy = np.sqrt((momentum ** 2).sum(axis=0) + mass ** 2)
    return np.sqrt(energy.sum(axis=1) ** 2 - (momentum.sum(axis=2) ** 2).sum(axis=0))
`

// workedChecks takes the input and the output of the recipes for Delphes, EDM4hep and PHYSLITE.
const workedChecks = physicsInPython + `
def records(tree, pattern, **members):
    return ak.zip({name: tree[pattern % member].array() for name, member in members.items()})

tree, got = uproot.open(sys.argv[1])["Delphes"], h5py.File(sys.argv[2])["Delphes"]
jets = records(tree, "Jet/Jet.%s", pt="PT", eta="Eta", phi="Phi", mass="Mass", tag="BTag")
jets = jets[(jets.pt > 25) & (abs(jets.eta) < 2.5)]
jets = jets[ak.argsort(-jets.pt, stable=True)]
passes = ak.num(jets) >= 2
assert sorted(got["Jet"]) == ["BTag", "Eta", "Mass", "PT", "Phi"]
close(got["Jet/PT"][:], pad(jets.pt[passes], 4, np.nan))
close(got["Jet/BTag"][:], pad(jets.tag[passes], 4, 0))
close(got["Jet_size"][:], ak.num(jets[passes]))
close(got["mjj"][:], pair_mass(jets[passes]))
close(got["weight"][:], tree["Event/Event.Weight"].array()[passes, 0])

def particles(name, **more):
    p = records(tree, f"{name}/{name}.%s", energy="energy", x="momentum.x", y="momentum.y", z="momentum.z", **more)
    p["eta"], p["phi"] = np.arcsinh(p.z / np.hypot(p.x, p.y)), np.arctan2(p.y, p.x)
    return p

tree, got = uproot.open(sys.argv[3])["events"], h5py.File(sys.argv[4])["events"]
fractions, distances = [], []
links = tree["_Jet_particles/_Jet_particles.index"].array()
for jets, own, index in zip(particles("Jet", begin="particles_begin", end="particles_end"), particles("ReconstructedParticles"), links):
    for jet in jets[jets.energy > 20]:
        parts = own[index[jet.begin:jet.end]]
        parts = parts[ak.argsort(-parts.energy, stable=True)]
        fractions.append((parts.energy / jet.energy).tolist())
        distances.append(distance(parts, jet).tolist())
close(got["Part_fraction"][:], pad(ak.Array(fractions), 32, 0))
close(got["Part_deltaR"][:], pad(ak.Array(distances), 32, 0))

tree, got = uproot.open(sys.argv[5])["CollectionTree"], h5py.File(sys.argv[6])["CollectionTree"]
jets = records(tree, "AnalysisJetsAuxDyn.%s", pt="pt", eta="eta", phi="phi", mass="m")
jets = jets[(jets.pt > 25000) & (nearest(jets, records(tree, "AnalysisElectronsAuxDyn.%s", eta="eta", phi="phi")) > 0.2)]
jets = jets[ak.argsort(-jets.pt, stable=True)]
passes = ak.num(jets) >= 2
close(got["Jet_pt"][:], pad(jets.pt[passes] / 1000, 6, np.nan))
close(got["mjj"][:], pair_mass(jets[passes]) / 1000)
close(got["event"][:], tree["EventInfoAuxDyn.eventNumber"].array()[passes])
close(got["weight"][:], tree["EventInfoAuxDyn.mcEventWeights"].array()[passes, 0])
`

func TestWorkedRecipes(t *testing.T) {
	var files []string
	for _, name := range []string{"delphes", "edm4hep", "physlite"} {
		input := testdata + "samples/" + name + ".root"
		files = append(files, input, converted(t, input, "--recipe", filepath.Join("../../recipes", name+".yaml"), "--verify"))
	}
	oracle.Awkward(t, workedChecks, files...)
}
