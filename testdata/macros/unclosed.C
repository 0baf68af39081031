// A writer that dies with its file open: unclosed.root after an AutoSave, unsaved.root without one.
#include "fixture.h"

void unclosed(bool autoSave = true)
{
   int id, n;
   float counted[3];
   fixture::Dice dice(17);

   fixture::File file(autoSave ? "unclosed" : "unsaved");
   auto &tree = file.tree("Events");
   tree->SetAutoFlush(0);
   tree->SetAutoSave(0);
   tree.leaves("id", id, "id/I");
   tree.leaves("n", n, "n/I");
   tree.leaves("counted", counted, "counted[n]/F", [&] { return std::span(counted, n); });
   tree.random<std::vector<float>>("values");
   tree.random<std::string>("label");

   for (int entry = 1; entry <= 55; ++entry) {
      tree.roll(dice);
      id = entry - 1;
      n = entry % 4;
      dice.fill(counted);
      tree.fill();
      if (entry % 10 == 0)
         tree->FlushBaskets();
      if (autoSave && entry == 30)
         tree->AutoSave();
      if (autoSave && entry == 50)
         fixture::writeJson("unclosed", file.trees());
   }
   tree->GetBranch("id")->FlushBaskets(); // one branch gets further than the rest
   std::_Exit(0);                         // like a kill, this runs no destructor
}
