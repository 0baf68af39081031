// Small samples for the shipped recipes: toy events in the shapes of PFNano, Delphes, EDM4hep and PHYSLITE.
#include <TClonesArray.h>
#include <TFile.h>
#include <TRandom3.h>
#include <TRefArray.h>
#include <TSystem.h>
#include <TTree.h>
#include <TVector2.h>

#include <cmath>
#include <fstream>
#include <vector>

// Few digits make small files.
float coarse(double x) { return std::round(x * 32) / 32; }

struct Toy {
   float pt, eta, phi, mass;
};

Toy roll(TRandom3 &dice, double hardness, float mass)
{
   return {coarse(15 + dice.Exp(hardness)), coarse(dice.Gaus(0, 1.4)), coarse(dice.Uniform(-3.1, 3.1)), mass};
}

// An event depends only on its number and the hardness, so files whose numbers overlap share events.
void writeNano(const char *name, ULong64_t first, int events, double hardness, bool isData, const char *sumName = "genEventSumw")
{
   TFile file(name, "RECREATE", "", 209);
   TTree tree("Events", "");
   UInt_t run, block;
   ULong64_t event;
   Int_t nJet, nMuon, nCands, flavour[8], charge[64], pdgId[64], jetIdx[64], candIdx[64];
   Short_t muonJet[3];
   float jet[4][8], muon[4][3], cand[6][64], genWeight;
   const char *vector[] = {"pt", "eta", "phi", "mass"}, *ofCand[] = {"pt", "eta", "phi", "d0", "dz", "puppiWeight"};
   auto list = [&](TString collection, TString member, void *at, const char *type) {
      tree.Branch(collection + "_" + member, at, collection + "_" + member + "[n" + collection + "]/" + type);
   };
   tree.Branch("run", &run);
   tree.Branch("luminosityBlock", &block);
   tree.Branch("event", &event);
   tree.Branch("nJet", &nJet);
   tree.Branch("nMuon", &nMuon);
   for (int i = 0; i < 4; ++i) {
      list("Jet", vector[i], jet[i], "F");
      list("Muon", vector[i], muon[i], "F");
   }
   list("Muon", "jetIdx", muonJet, "S");
   if (!isData) {
      tree.Branch("genWeight", &genWeight);
      list("Jet", "hadronFlavour", flavour, "I");
      tree.Branch("nPFCands", &nCands);
      for (int i = 0; i < 6; ++i)
         list("PFCands", ofCand[i], cand[i], "F");
      list("PFCands", "charge", charge, "I");
      list("PFCands", "pdgId", pdgId, "I");
      tree.Branch("nJetPFCands", &nCands);
      list("JetPFCands", "jetIdx", jetIdx, "I");
      list("JetPFCands", "pFCandsIdx", candIdx, "I");
   }
   double sum = 0;
   for (event = first; event < first + events; ++event) {
      TRandom3 dice(1 + event);
      run = isData ? 315257 + event / 200 : 1;
      block = 1 + event % 200 / 20;
      genWeight = dice.Rndm() < 0.1 ? -70 : 70;
      sum += genWeight;
      nJet = dice.Integer(hardness > 40 ? 7 : 5);
      nMuon = std::min(3u, 1 + dice.Integer(4));
      for (int j = 0; j < nJet; ++j) {
         Toy toy = roll(dice, hardness, coarse(dice.Uniform(2, 12)));
         jet[0][j] = toy.pt, jet[1][j] = toy.eta, jet[2][j] = toy.phi, jet[3][j] = toy.mass;
         flavour[j] = std::vector{0, 0, 4, 5}[dice.Integer(4)];
      }
      for (int m = 0; m < nMuon; ++m) {
         Toy toy = roll(dice, 30, 0.125);
         muon[0][m] = toy.pt, muon[1][m] = toy.eta, muon[2][m] = toy.phi, muon[3][m] = toy.mass;
         muonJet[m] = int(dice.Integer(nJet + 1)) - 1;
      }
      nCands = dice.Integer(6 * nJet + 1);
      for (int c = 0; c < nCands; ++c) {
         int j = dice.Integer(nJet);
         cand[0][c] = coarse(0.5 + dice.Exp(jet[0][j] / 5));
         cand[1][c] = coarse(jet[1][j] + dice.Gaus(0, 0.15));
         cand[2][c] = coarse(TVector2::Phi_mpi_pi(jet[2][j] + dice.Gaus(0, 0.15)));
         cand[3][c] = coarse(dice.Gaus(0, 0.05 + 0.05 * flavour[j]));
         cand[4][c] = coarse(dice.Gaus(0, 0.1));
         cand[5][c] = dice.Rndm() < 0.8;
         charge[c] = int(dice.Integer(3)) - 1;
         pdgId[c] = charge[c] ? 211 * charge[c] : 22;
         jetIdx[nCands - 1 - c] = j;
         candIdx[nCands - 1 - c] = c;
      }
      tree.Fill();
   }
   TTree runs("Runs", "");
   runs.Branch("run", &run);
   if (!isData)
      runs.Branch(sumName, &sum);
   runs.Fill();
   file.Write();
}

// Delphes keeps its objects in clones arrays, with references among their members.
struct Jet : TObject {
   float PT, Eta, Phi, Mass;
   UInt_t BTag;
   TRefArray Constituents;
   ClassDefOverride(Jet, 1)
};

struct HepMCEvent : TObject {
   Long64_t Number;
   float Weight;
   ClassDefOverride(HepMCEvent, 1)
};

void writeDelphes(TRandom3 &dice)
{
   TFile file("samples/delphes.root", "RECREATE");
   TTree tree("Delphes", "");
   TClonesArray headers("HepMCEvent"), jets("Jet");
   int size;
   tree.Branch("Event", &headers);
   tree.Branch("Jet", &jets);
   tree.Branch("Jet_size", &size);
   for (int event = 0; event < 30; ++event) {
      auto header = static_cast<HepMCEvent *>(headers.ConstructedAt(0));
      header->Number = event;
      header->Weight = 0.5;
      jets.Clear();
      size = event % 7;
      for (int j = 0; j < size; ++j) {
         Toy toy = roll(dice, 40, 8);
         auto jet = static_cast<Jet *>(jets.ConstructedAt(j));
         jet->PT = toy.pt, jet->Eta = toy.eta, jet->Phi = toy.phi, jet->Mass = toy.mass;
         jet->BTag = dice.Integer(2);
      }
      tree.Fill();
   }
   file.Write();
}

namespace toy4hep {
struct Vector {
   float x, y, z;
};
// A jet's particles are those from begin to end in the list _Jet_particles.
struct Particle {
   float energy;
   Vector momentum;
   float charge, mass;
   unsigned particles_begin, particles_end;
};
struct ObjectID {
   int index;
   unsigned collectionID;
};
} // namespace toy4hep

#ifdef __ROOTCLING__
#pragma link C++ class toy4hep::Vector+;
#pragma link C++ class toy4hep::Particle+;
#pragma link C++ class toy4hep::ObjectID+;
#pragma link C++ class std::vector<toy4hep::Particle>+;
#pragma link C++ class std::vector<toy4hep::ObjectID>+;
#endif

void writeEDM4hep(TRandom3 &dice)
{
   TFile file("samples/edm4hep.root", "RECREATE");
   TTree tree("events", "");
   std::vector<toy4hep::Particle> particles, jets;
   std::vector<toy4hep::ObjectID> links;
   tree.Branch("ReconstructedParticles", &particles);
   tree.Branch("Jet", &jets);
   tree.Branch("_Jet_particles", &links);
   auto next = [&](double hardness, unsigned begin, unsigned end) {
      Toy toy = roll(dice, hardness, 0.125);
      toy4hep::Vector p{coarse(toy.pt * cos(toy.phi)), coarse(toy.pt * sin(toy.phi)), coarse(toy.pt * sinh(toy.eta))};
      return toy4hep::Particle{coarse(toy.pt * cosh(toy.eta)), p, float(dice.Integer(3)) - 1, toy.mass, begin, end};
   };
   for (int event = 0; event < 20; ++event) {
      particles.clear(), jets.clear(), links.clear();
      for (int j = 0; j < event % 4; ++j) {
         unsigned begin = links.size();
         for (int n = 1 + dice.Integer(5); n > 0; --n)
            links.push_back({0, 7});
         jets.push_back(next(40, begin, links.size()));
      }
      for (auto &link : links) {
         link.index = links.size() - 1 - particles.size();
         particles.push_back(next(3, 0, 0));
      }
      tree.Fill();
   }
   file.Write();
}

// PHYSLITE has a branch for each member, and counts in MeV.
void writePHYSLITE(TRandom3 &dice)
{
   TFile file("samples/physlite.root", "RECREATE");
   TTree tree("CollectionTree", "");
   std::vector<float> jets[4], electrons[4], weights{1.5, 1.25};
   ULong64_t event;
   const char *vector[] = {"pt", "eta", "phi", "m"};
   for (int i = 0; i < 4; ++i) {
      tree.Branch(TString("AnalysisJetsAuxDyn.") + vector[i], &jets[i]);
      tree.Branch(TString("AnalysisElectronsAuxDyn.") + vector[i], &electrons[i]);
   }
   tree.Branch("EventInfoAuxDyn.eventNumber", &event, "eventNumber/l");
   tree.Branch("EventInfoAuxDyn.mcEventWeights", &weights);
   auto fill = [&](std::vector<float> *members, int n, float mass) {
      for (int i = 0; i < 4; ++i)
         members[i].clear();
      for (; n > 0; --n) {
         Toy toy = roll(dice, 40, mass);
         float values[] = {1000 * toy.pt, toy.eta, toy.phi, 1000 * toy.mass};
         for (int i = 0; i < 4; ++i)
            members[i].push_back(values[i]);
      }
   };
   for (event = 0; event < 30; ++event) {
      fill(jets, event % 7, 8);
      fill(electrons, event % 3, 0);
      tree.Fill();
   }
   file.Write();
}

void samples()
{
   gSystem->mkdir("samples/ttbar", true);
   gSystem->mkdir("samples/data", true);
   writeNano("samples/ttbar/a.root", 0, 150, 60, false);
   writeNano("samples/ttbar/b.root", 150, 150, 60, false);
   writeNano("samples/older_ttbar.root", 300, 3, 60, false, "genEventSumw_");
   writeNano("samples/data/a.root", 1000, 300, 25, true);
   writeNano("samples/data/b.root", 1200, 300, 25, true);
   std::ofstream("samples/golden.json") << R"({"315262": [[1, 10]], "315263": [[1, 3], [5, 10]], "315264": [[2, 5]]})" << "\n";
   TRandom3 dice(1);
   writeDelphes(dice);
   writeEDM4hep(dice);
   writePHYSLITE(dice);
}
