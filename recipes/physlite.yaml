# Events from ATLAS's PHYSLITE: the six hardest jets that are not electrons, in GeV.
# The jets are as the file has them, without the calibrations and systematics of an analysis.
#   root2h5 convert --recipe physlite.yaml FILES... -o events.h5
steps:
  - define: Jet = AnalysisJets[AnalysisJets.pt > 25000 && minDeltaR(AnalysisJets, AnalysisElectrons) > 0.2]
  - define: Jet_pt = Jet_pt / 1000
  - define: Jet_m = Jet_m / 1000
  - sort: Jet by -Jet_pt
  - cut: len(Jet_pt) >= 2
  - define: mjj = mass(Jet[0], Jet[1])
  - define: event = EventInfoAuxDyn.eventNumber
  # The first weight is the nominal one.
  - define: weight = EventInfoAuxDyn.mcEventWeights[0]
keep: [event, weight, mjj, "Jet_{pt,eta,phi,m}"]
pad: Jet_*=6
