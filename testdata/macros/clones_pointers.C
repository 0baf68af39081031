// Classes whose only pointers are TClonesArray* without the //-> mark. Each array is stored as a list,
// but ROOT writes the name of its class before it, or the place where the buffer has that name already.
#include <TClonesArray.h>
#include <TFile.h>
#include <TObjArray.h>
#include <TObjString.h>
#include <TTree.h>

struct Cell : TObject {
   int id = 0;
   ClassDefOverride(Cell, 1)
};

struct Layer : TObject {
   TClonesArray *cells = nullptr;
   ClassDefOverride(Layer, 1)
};

struct Detector : TObject {
   TString name;
   TClonesArray *inner = nullptr;
   TClonesArray *outer = nullptr;
   ClassDefOverride(Detector, 1)
};

void clones_pointers()
{
   TFile file("clones_pointers.root", "RECREATE");
   TTree tree("Events", "");
   TObjArray names;
   names.Add(new TObjString("a pointer to another class"));
   Layer layer;
   Detector detector;
   layer.cells = new TClonesArray("Cell");
   detector.inner = new TClonesArray("Cell");
   detector.outer = new TClonesArray("Cell");
   tree.Branch("layer", &layer, 32000, 0);
   tree.Branch("names", &names, 32000, 0);
   tree.Branch("detector", &detector, 32000, 0);
   tree.Branch("split.", &detector, 32000, 99);
   for (int entry = 0; entry < 3; ++entry) {
      detector.name += "x"; // which moves the arrays within the buffer
      for (TClonesArray *cells : {layer.cells, detector.inner, detector.outer})
         static_cast<Cell *>(cells->ConstructedAt(entry))->id = 100 + entry;
      tree.Fill();
   }
   tree.Write();
}
