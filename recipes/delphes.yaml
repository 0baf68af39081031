# Dijet events from Delphes: the four hardest central jets, and the mass of the first two.
#   root2h5 convert --recipe delphes.yaml FILES... -o dijets.h5
steps:
  - select: Jet where Jet.PT > 25 && abs(Jet.Eta) < 2.5
  - sort: Jet by -Jet.PT
  - cut: Jet_size >= 2
  - define: mjj = mass(Jet[0], Jet[1])
  - define: HT = sum(Jet.PT)
  # Event is a list with one item.
  - define: weight = Event.Weight[0]
keep: ["Jet.{PT,Eta,Phi,Mass,BTag}", Jet_size, mjj, HT, weight]
pad: Jet=4
