// The branches that came before TBranchElement: TBranchObject and TBranchClones.
#include "fixture.h"
#include "root_types.h"

struct OldHit : TObject {
   Int_t cell = 0;
   Float_t position[3] = {};
   Double_t energy = 0;
   MEMBERS(cell, position, energy)
   ClassDefOverride(OldHit, 1)
};

struct OldEvent : TObject {
   Int_t number = 0;
   Double_t weights[2] = {};
   TClonesArray *hits = new TClonesArray("OldHit"); //->

   void visit(fixture::Json &json)
   {
      VISIT(json, number, weights);
      json.member("hits", *hits);
   }
   void visit(fixture::Dice &dice)
   {
      VISIT(dice, number, weights);
      hits->Clear();
      for (int i = 0, n = dice.below(4); i < n; ++i)
         dice.fill(*static_cast<OldHit *>(hits->ConstructedAt(i)));
   }
   ClassDefOverride(OldEvent, 1)
};

void oldstyle()
{
   fixture::Json::pointees<OldHit>();
   auto *hit = new OldHit;
   auto *event = new OldEvent;

   fixture::File file("oldstyle");
   auto &tree = file.tree("Events");
   tree.adopt(tree->BranchOld("hit", "OldHit", &hit, 32000, 0), "hit", *hit);
   tree.adopt(tree->BranchOld("unsplit", "OldEvent", &event, 32000, 0), "unsplit", *event);
   tree.adopt(tree->BranchOld("split", "OldEvent", &event, 32000, 1), "split", *event);

   fixture::Dice dice(13);
   for (int i = 0; i < 8; ++i) {
      dice.fill(*hit);
      dice.fill(*event);
      tree.fill();
   }
   file.finish("oldstyle");
}
