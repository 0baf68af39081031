// Branches that do not keep step with their tree.
#include <TBasket.h>

#include "fixture.h"

struct Reading {
   int kept = 0;
   float dropped = 0;
   std::vector<int> samples;
   void visit(fixture::Dice &dice) { VISIT(dice, kept, dropped, samples); }
   void visit(fixture::Json &json) { VISIT(json, kept, samples); }
};

namespace {

// Entries 4 to 7 hold no numbers and have a basket to themselves.
void emptyBasket(fixture::Tree &tree, fixture::Dice &dice)
{
   static int n;
   static float values[2];
   tree.leaves("n", n, "n/I");
   tree.leaves("values", values, "values[n]/F", [] { return std::span(values, n); });
   for (int entry = 0; entry < 12; ++entry) {
      n = entry / 4 == 1 ? 0 : 1 + entry % 2;
      dice.fill(values);
      tree.fill();
      if (entry % 4 == 3)
         tree->FlushBaskets();
   }
}

// The second basket of `id` has no entries at all.
void noEntriesBasket(fixture::Tree &tree, fixture::Dice &dice)
{
   static int id;
   auto &product = tree.leaves("id", id, "id/I");
   product.read = nullptr; // ROOT looks for entry 3 in the empty basket
   TBranch *branch = product.branch;
   tree.fillRandomly(3, dice);
   tree->FlushBaskets();
   // ROOT's Flush skips an empty basket, so reach the function below it.
   struct Access : TBranch {
      static void write(TBranch &b, TBasket *basket) { (b.*&Access::WriteBasket)(basket, b.GetWriteBasket()); }
   };
   Access::write(*branch, tree->CreateBasket(branch));
   tree.fillRandomly(3, dice);
}

void fillAlone(fixture::Product &product, int entries, fixture::Dice &dice)
{
   while (entries-- > 0) {
      product.roll(dice);
      product.record();
      product.branch->Fill();
   }
}

// The tree has 6 entries, and its branches 6, 9, 4, 2 and 0.
void uneven(fixture::Tree &tree, fixture::Dice &dice)
{
   static int even, more, fewer, none;
   tree.leaves("even", even, "even/I");
   auto &longer = tree.leaves("more", more, "more/I");
   tree.fillRandomly(6, dice);
   fillAlone(longer, 3, dice);
   fillAlone(tree.leaves("fewer", fewer, "fewer/I"), 4, dice);
   fillAlone(tree.random<std::vector<int>>("fewerLists"), 2, dice);
   tree.leaves("none", none, "none/I");
}

// The member `dropped` is never stored.
void disabled(fixture::Tree &tree, fixture::Dice &dice)
{
   tree.random<Reading>("reading.");
   tree->SetBranchStatus("reading.dropped", false);
   tree.fillRandomly(6, dice);
}

// In entry i, `kept` is i and `dropped` is i + 0.5, which is stored for entries 0 to 2 of 6.
void writeDisabledMidway()
{
   Reading reading;
   TTree tree("DisabledMidway", "");
   tree.Branch("reading.", &reading);
   for (int i = 0; i < 6; ++i) {
      tree.SetBranchStatus("reading.dropped", i < 3);
      reading = {i, i + 0.5f, {}};
      tree.Fill();
   }
   tree.Write();
}

} // namespace

void ragged()
{
   fixture::Dice dice(16);
   fixture::File file("ragged");
   emptyBasket(file.tree("EmptyBasket"), dice);
   noEntriesBasket(file.tree("NoEntriesBasket"), dice);
   uneven(file.tree("Uneven"), dice);
   disabled(file.tree("Disabled"), dice);
   writeDisabledMidway();
   file.finish("ragged");
}
