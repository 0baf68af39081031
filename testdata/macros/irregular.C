// Types that only the data reveals, and rare forms of storage. Everything is a function of the entry, i.
// The file has ROOT's oldest compression, "CS".
#include <ROOT/TIOFeatures.hxx>
#include <TClonesArray.h>
#include <TFile.h>
#include <TMap.h>
#include <TMatrixDSym.h>
#include <TObjString.h>
#include <TTree.h>

#include <vector>

struct Decay {
   int id = 0;
   std::vector<Decay> daughters;
};

struct Spot : TObject {
   int x = 0;
   ClassDefOverride(Spot, 1)
};

struct Blot : Spot {
   float size = 1.5;
   ClassDefOverride(Blot, 1)
};

struct Spots : std::vector<Spot> {
   int weight = 0;
};

struct Slots {
   TClonesArray *maybe = nullptr;
};

struct Link {
   int value = 0;
   Link *next = nullptr;
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector<Decay>+;
#pragma link C++ class std::vector<Spot>+;
#pragma link C++ class std::vector<Spot *>+;
#pragma link C++ class std::vector<Blot *>+;
#endif

void writeShapes()
{
   TTree tree("Shapes", "");
   Decay decay;
   Spots spots;
   Slots slots;
   TClonesArray sparse("Spot"), full("Spot");
   sparse.BypassStreamer(false);
   TList list;
   TMap map;
   TMatrixDSym matrix;
   Link chain;
   auto *pointers = new std::vector<Spot *>;
   tree.Branch("decay", &decay, 32000, 0);
   tree.Branch("decaySplit.", &decay, 32000, 99);
   tree.Branch("spots", &spots, 32000, 0);
   tree.Branch("spotsSplit.", &spots, 32000, 99);
   tree.Branch("slots", &slots, 32000, 0);
   tree.Branch("sparse", &sparse, 32000, 0);
   tree.Branch("list", "TList", &list, 32000, 0);
   tree.Branch("map", "TMap", &map, 32000, 0);
   tree.Branch("matrix", &matrix, 32000, 0);
   tree.Branch("chain", &chain, 32000, 0);
   tree.Branch("pointers", &pointers, 32000, 199);
   for (int i = 0; i < 4; ++i) {
      decay = {};
      Decay *last = &decay;
      for (int depth = 1; depth <= i; ++depth) {
         last = &last->daughters.emplace_back();
         last->id = depth;
      }
      spots.emplace_back().x = spots.weight = i;
      static_cast<Spot *>(full.ConstructedAt(i))->x = i;
      slots.maybe = i % 2 ? &full : nullptr;
      static_cast<Spot *>(sparse.ConstructedAt(2 * i))->x = i;
      list.SetName("named");
      list.Add(new TObjString(Form("%d", i)), Form("option%d", i));
      if (i == 0)
         map.Add(new TObjString("key"), new TObjString("value"));
      matrix.ResizeTo(i, i);
      for (int row = 0; row < i; ++row)
         for (int column = 0; column < i; ++column)
            matrix(row, column) = 10 * std::min(row, column) + std::max(row, column);
      for (int k = 0; i == 3 && k < 2000; ++k)
         chain.next = new Link{k, chain.next};
      pointers->push_back(i == 1 ? nullptr : i == 2 ? new Blot : new Spot);
      if (pointers->back())
         pointers->back()->x = i;
      tree.Fill();
   }
   tree.Write();
}

// With this feature, ROOT leaves out the offsets of counted arrays, and stores those of other branches as sizes.
void writeWithoutOffsets()
{
   TTree tree("NoOffsets", "");
   ROOT::TIOFeatures features;
   features.Set(ROOT::Experimental::EIOFeatures::kGenerateOffsetMap);
   tree.SetIOFeatures(features);
   int n;
   short counted[5];
   std::vector<short> vector;
   std::vector<Spot> spots;
   tree.Branch("n", &n, "n/I", 200);
   tree.Branch("counted", counted, "counted[n]/S", 200);
   tree.Branch("vector", &vector, 200);
   tree.Branch("spots", &spots, 200);
   for (int i = 0; i < 100; ++i) {
      n = i % 5;
      std::fill_n(counted, n, i);
      vector.assign(n, i);
      spots.resize(n);
      for (Spot &spot : spots)
         spot.x = i;
      tree.Fill();
   }
   tree.Write();
}

// Two arrays name one counter, but the counter changes between their fills.
void writeDisagreeing()
{
   TTree tree("Disagreeing", "");
   int n, values[3] = {7, 8, 9};
   TBranch *counter = tree.Branch("n", &n, "n/I");
   TBranch *a = tree.Branch("a", values, "a[n]/I"), *b = tree.Branch("b", values, "b[n]/I");
   for (int i = 0; i < 3; ++i) {
      n = 3;
      counter->Fill();
      a->Fill();
      n = i + 1;
      b->Fill();
   }
   tree.SetEntries(3);
   tree.Write();
}

void irregular()
{
   TFile file("irregular.root", "RECREATE", "", 301);
   writeShapes();
   writeWithoutOffsets();
   writeDisagreeing();
}
