# A jet tagger's training set from PFNano: one row for each jet, with its hardest constituents first.
#   root2h5 convert --recipe jets.yaml FILES... -o 'jets_{split}.h5'
tree: Events
steps:
  - rows: Jet
  - cut: Jet_pt > 20 && abs(Jet_eta) < 2.5
  # JetPFCands has an item for each pair of a jet and one of its candidates.
  - define: Cand = PFCands[JetPFCands_pFCandsIdx[JetPFCands_jetIdx == Jet_position]]
  - sort: Cand by -Cand_pt
  - define: Cand_logptrel = log(Cand_pt / Jet_pt)
  - define: Cand_deta = Cand_eta - Jet_eta
  - define: Cand_dphi = deltaPhi(Cand_phi, Jet_phi)
  # b, c or light
  - define: label = where(Jet_hadronFlavour == 5, 0, where(Jet_hadronFlavour == 4, 1, 2))
keep:
  - event
  - label
  - Jet_{pt,eta}
  - Cand_{logptrel,deta,dphi,charge,d0,dz,pdgId,puppiWeight}
pad: Cand_*=40
fill: 0
# By event, so that the jets of one event stay on one side.
split:
  train: event % 10 < 8
  test: event % 10 >= 8
shuffle: 1
