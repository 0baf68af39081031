// A writer that dies after many automatic saves, whose space ROOT has reused for later baskets.
// Each tree has one branch, which holds the entry's number.
#include <TFile.h>
#include <TTree.h>

void autosaved()
{
   auto *file = new TFile("autosaved.root", "RECREATE");
   auto *often = new TTree("Often", "", 99, file->mkdir("run")->mkdir("run"));
   auto *early = new TTree("Early", "", 99, file);
   int entry;
   often->Branch("entry", &entry);
   early->Branch("entry", &entry);
   early->AutoSave();
   often->SetAutoFlush(10);
   often->SetAutoSave(30);
   early->SetAutoFlush(50);
   for (entry = 0; entry < 115; ++entry) {
      often->Fill();
      early->Fill();
   }
   std::_Exit(0); // like a kill, this runs no destructor
}
