// Pointers whose classes differ between the start of a tree and its end. The padding makes each branch some megabytes.
#include <TFile.h>
#include <TTree.h>

struct Part {
   virtual ~Part() = default;
};

struct Early : Part {
   int early = 1;
};

struct Late : Part {
   int late = 2;
};

struct Holder {
   Part *part = nullptr;
   char padding[1000] = {};
};

void pointees()
{
   constexpr int entries = 3000;
   TFile file("pointees.root", "RECREATE", "", 505);
   TTree tree("Events", "");
   int id;
   Early early;
   Late late;
   Holder first, last, both;
   tree.Branch("id", &id);
   tree.Branch("first", &first, 1 << 20, 0);
   tree.Branch("last", &last, 1 << 20, 0);
   tree.Branch("both", &both, 1 << 20, 0);
   for (id = 0; id < entries; ++id) {
      first.part = id < 10 ? &early : nullptr;
      last.part = id >= entries - 10 ? &late : nullptr;
      both.part = first.part ? first.part : last.part;
      tree.Fill();
   }
   tree.Write();
}
