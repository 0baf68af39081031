# Signal against background from NanoAOD: one row for each event, with a label and a weight.
# Copy this file beside your samples, or change the paths, which start from its folder.
#   root2h5 convert --recipe signal_background.yaml -o events.h5
samples:
  - name: ttbar
    files: [ttbar/]
    set: {label: 1, xsec: 831.76} # in pb
    steps:
      - define: weight = xsec * genWeight / total(Runs.genEventSumw)
  - name: data
    files: [data/*.root]
    set: {label: 0}
    steps:
      - lumi-mask: golden.json
      - unique: run,luminosityBlock,event
      - define: weight = 1.0
steps:
  - select: Jet where Jet_pt > 30 && minDeltaR(Jet, Muon) > 0.4
  - sort: Jet by -Jet_pt
  - cut: nJet >= 1 && nMuon >= 2
  - define: HT = sum(Jet_pt)
  - define: mll = mass(Muon[0], Muon[1])
keep: [run, event, "Jet_{pt,eta,phi,mass}", Muon_pt, HT, mll, weight]
pad: [Jet_*=6]
shuffle: 1
