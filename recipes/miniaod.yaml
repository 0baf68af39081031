# CMS MiniAOD as flat muons, jets and PF candidates, named as in NanoAOD. Momenta are in GeV, and lengths in cm.
# Add --triggers for the trigger paths.
steps:
  - define: run = EventAuxiliary.id_.run_
  - define: luminosityBlock = EventAuxiliary.id_.luminosityBlock_
  - define: event = EventAuxiliary.id_.event_

  # pt(), eta(), phi() and mass() find a particle's momentum in the classes of any release.
  - define: Muon_pt = float32(pt(slimmedMuons))
  - define: Muon_eta = float32(eta(slimmedMuons))
  - define: Muon_phi = float32(phi(slimmedMuons))
  - define: Muon_mass = float32(mass(slimmedMuons))
  - define: Muon_charge = int32(slimmedMuons.qx3_ / 3)
  - define: Muon_isGlobal = (slimmedMuons.type_ & 2) != 0
  - define: Muon_isTracker = (slimmedMuons.type_ & 4) != 0
  - define: Muon_isPFcand = (slimmedMuons.type_ & 32) != 0
  - define: iso = slimmedMuons.pfIsolationR04_
  - define: Muon_pfRelIso04_all = (iso.sumChargedHadronPt + max(0, iso.sumNeutralHadronEt + iso.sumPhotonEt - iso.sumPUPt / 2)) / Muon_pt

  # A packed candidate has half-precision floats, and angles as signed 16-bit fractions of their range.
  - define: PFCands_pt = float16(packedPFCandidates.packedPt_)
  - define: PFCands_eta = float32(((packedPFCandidates.packedEta_ + 32768) % 65536 - 32768) * 6 / 32767)
  - define: PFCands_phi = float32(((packedPFCandidates.packedPhi_ + 32768) % 65536 - 32768) * 3.2 / 32767)
  - define: PFCands_mass = float16(packedPFCandidates.packedM_)
  - define: PFCands_pdgId = packedPFCandidates.pdgId_
  - define: PFCands_charge = int32(where(PFCands_pdgId in [211, -11, -13], 1, where(PFCands_pdgId in [-211, 11, 13], -1, 0)))
  # Both are from the primary vertex that the candidate refers to.
  - define: PFCands_d0 = float16(packedPFCandidates.packedDxy_) / 100
  - define: PFCands_dz = float16(packedPFCandidates.packedDz_) / 100

  - define: Jet_pt = float32(pt(slimmedJets))
  - define: Jet_eta = float32(eta(slimmedJets))
  - define: Jet_phi = float32(phi(slimmedJets))
  - define: Jet_mass = float32(mass(slimmedJets))
  - define: Jet_area = slimmedJets.mJetArea
  - define: Jet_nConstituents = int32(sum(slimmedJets.dau.key_ >= 0))
  # The positions of each jet's constituents in PFCands.
  - define: Jet_constituents = int32(slimmedJets.dau.key_)
  # The momentum before jet corrections is that of the constituents.
  - define: part = follow(slimmedJets.dau, "packedPFCandidates")
  - define: partPt = float16(part.packedPt_)
  - define: partPhi = ((part.packedPhi_ + 32768) % 65536 - 32768) * 3.2 / 32767
  - define: Jet_rawPt = float32(hypot(sum(partPt * cos(partPhi)), sum(partPt * sin(partPhi))))

  - define: nMuon = int32(len(Muon_pt))
  - define: nJet = int32(len(Jet_pt))
  - define: nPFCands = int32(len(PFCands_pt))
keep: [run, luminosityBlock, event, nMuon, nJet, nPFCands, "Muon_*", "Jet_*", "PFCands_*"]
