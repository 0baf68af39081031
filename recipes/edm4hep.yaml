# Jets from EDM4hep: one row for each jet, with its most energetic particles first.
#   root2h5 convert --recipe edm4hep.yaml FILES... -o jets.h5
steps:
  - rows: Jet
  - cut: Jet.energy > 20
  # A jet owns a stretch of _Jet_particles, whose items point into ReconstructedParticles.
  - define: Part = ReconstructedParticles[_Jet_particles.index[range(Jet.particles_begin, Jet.particles_end)]]
  - define: Part_deltaR = deltaR(Part, Jet)
  - define: Part_fraction = Part_energy / Jet.energy
  - sort: Part by -Part_energy
keep: ["Jet.{energy,mass}", "Part_{fraction,deltaR,charge}"]
pad: Part_*=32
fill: 0
