// Three files of one dataset, which differ as real NanoAOD files do. Event i of a file has i % 3 jets, each of pt i.
#include <TFile.h>
#include <TH1F.h>
#include <TParameter.h>
#include <TProfile.h>
#include <TTree.h>

template <class Count, class Index, class Bits>
void writeFile(const char *name, int events, ULong64_t firstEvent, const char *trigger, bool hasTagger, double weight)
{
   TFile file(name, "RECREATE");
   TTree tree("Events", "");
   tree.SetAutoFlush(4);
   ULong64_t event;
   Count n;
   float pt[2], tagger[2] = {0.5, 0.25};
   Index index[2] = {-1, 1};
   Bits bits = 6;
   Int_t sign = -1;
   ULong64_t wide = 1;
   bool fired = true;
   tree.Branch("event", &event);
   tree.Branch("nJet", &n);
   tree.Branch("Jet_pt", pt, "Jet_pt[nJet]/F");
   tree.Branch("Jet_muonIdx", index, sizeof(Index) == 2 ? "Jet_muonIdx[nJet]/S" : "Jet_muonIdx[nJet]/I");
   if (hasTagger)
      tree.Branch("Jet_tagger", tagger, "Jet_tagger[nJet]/F");
   tree.Branch("filterBits", &bits);
   if (sizeof(Bits) == 8)
      tree.Branch("misfit", &wide);
   else
      tree.Branch("misfit", &sign);
   tree.Branch(trigger, &fired);
   TH1F cutflow("cutflow", "", 2, 0, 2);
   TProfile profile("profile", "", 1, 0, 1);
   for (int i = 0; i < events; ++i) {
      event = firstEvent + i;
      n = i % 3;
      pt[0] = pt[1] = i;
      tree.Fill();
      cutflow.Fill(i % 2, weight);
      profile.Fill(0.5, weight);
   }
   TTree runs("Runs", "");
   double sum = events * weight;
   runs.Branch("genEventSumw", &sum);
   runs.Fill();
   TParameter<double>("sumOfWeights", sum).Write();
   file.Write();
}

void dataset()
{
   writeFile<UInt_t, Int_t, Int_t>("dataset_old.root", 10, 100, "HLT_Old", false, 1);
   writeFile<Int_t, Short_t, ULong64_t>("dataset_new.root", 6, 200, "HLT_New", true, 5);
   writeFile<Int_t, Short_t, Int_t>("dataset_empty.root", 0, 300, "HLT_Never", false, 1);
}
