// A flat tree in the shape of CMS's NanoAOD: 100 events in 4 clusters, and a tree of runs.
#include "fixture.h"

namespace {

constexpr int kMaxObjects = 8;

// A counter, such as nJet, and the arrays that it counts.
struct Collection {
   fixture::Tree &tree;
   std::string name;
   int count = 0;

   Collection(fixture::Tree &tree, const std::string &name, const char *title) : tree(tree), name(name)
   {
      auto &p = tree.leaves("n" + name, count, "n" + name + "/I");
      p.branch->SetTitle(title);
      p.roll = [this](fixture::Dice &dice) { count = dice.below(kMaxObjects); };
   }

   template <class T>
   void add(const std::string &member, char code, const char *title, double low, double high)
   {
      const std::string full = name + "_" + member;
      std::shared_ptr<T[]> values(new T[kMaxObjects]);
      auto view = [=, this] { return std::span(values.get(), count); };
      auto &p = tree.leaves(full, values.get(), full + "[n" + name + "]/" + code, view);
      p.branch->SetTitle(title);
      p.roll = [=](fixture::Dice &dice) {
         for (T &x : view())
            x = std::is_integral_v<T> ? (dice.below(2) ? low : high) : std::round(dice.between(low, high) * 64) / 64;
      };
   }
};

template <class T>
void scalar(fixture::Tree &tree, const std::string &name, T &x, char code, const char *title)
{
   auto &p = tree.leaves(name, x, name + '/' + code);
   p.branch->SetTitle(title);
   p.roll = nullptr;
}

} // namespace

void nanoaod()
{
   UInt_t run = 362154, block;
   ULong64_t event;
   Float_t metPt, metPhi;
   Bool_t muonTrigger, jetTrigger;

   fixture::File file("nano", 209);
   auto &events = file.tree("Events", "Events");
   events.basketSize = 400;
   events->SetAutoFlush(30);
   scalar(events, "run", run, 'i', "run/i");
   scalar(events, "luminosityBlock", block, 'i', "luminosityBlock/i");
   scalar(events, "event", event, 'l', "event/l");
   Collection jets(events, "Jet", "number of jets");
   jets.add<Float_t>("pt", 'F', "transverse momentum in GeV", 15, 300);
   jets.add<Float_t>("eta", 'F', "pseudorapidity", -4.7, 4.7);
   jets.add<Float_t>("phi", 'F', "azimuth", -3.14, 3.14);
   jets.add<Float_t>("mass", 'F', "mass in GeV", 2, 40);
   jets.add<UChar_t>("jetId", 'b', "identification flags", 2, 6);
   jets.add<Short_t>("muonIdx1", 'S', "index of the first muon inside, or -1", -1, 0);
   Collection muons(events, "Muon", "number of muons");
   muons.add<Float_t>("pt", 'F', "transverse momentum in GeV", 3, 120);
   muons.add<Float_t>("eta", 'F', "pseudorapidity", -2.4, 2.4);
   muons.add<Float_t>("phi", 'F', "azimuth", -3.14, 3.14);
   muons.add<Int_t>("charge", 'I', "electric charge", -1, 1);
   muons.add<Bool_t>("tightId", 'O', "passes the tight selection", 0, 1);
   scalar(events, "MET_pt", metPt, 'F', "missing transverse momentum in GeV");
   scalar(events, "MET_phi", metPhi, 'F', "azimuth of the missing momentum");
   scalar(events, "HLT_IsoMu24", muonTrigger, 'O', "single-muon trigger");
   scalar(events, "HLT_PFJet500", jetTrigger, 'O', "single-jet trigger");

   fixture::Dice dice(1);
   for (int i = 0; i < 100; ++i) {
      events.roll(dice);
      block = 1 + i / 25;
      event = (1ull << 32) - 30 + 3 * i;
      metPt = dice.between(0, 150);
      metPhi = dice.between(-3.14, 3.14);
      muonTrigger = dice.below(2);
      jetTrigger = dice.below(10) == 0;
      events.fill();
   }

   Long64_t generated = 100;
   Double_t weights = 98.75;
   auto &runs = file.tree("Runs", "Runs");
   scalar(runs, "run", run, 'i', "run/i");
   scalar(runs, "genEventCount", generated, 'L', "events generated");
   scalar(runs, "genEventSumw", weights, 'D', "sum of the generator's weights");
   runs.fill();
   file.finish("nano");
}
