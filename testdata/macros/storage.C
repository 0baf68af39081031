// Where a tree and its baskets may lie in a file.
#include <TFree.h>

#include "fixture.h"

namespace {

// A number, a container and a string, filled at random.
struct Sample {
   int id = 0;

   void fill(fixture::Tree &tree, int entries, unsigned seed)
   {
      tree.leaves("id", id, "id/I");
      tree.random<std::vector<float>>("values");
      tree.random<std::string>("label");
      fixture::Dice dice(seed);
      tree.fillRandomly(entries, dice);
   }
};

// Baskets that were not flushed are stored inside the tree's own record.
void embedded()
{
   Sample sample;
   fixture::File file("embedded");
   auto &whole = file.tree("Whole", "every basket is embedded");
   sample.fill(whole, 12, 5);
   auto &tail = file.tree("Tail", "the last basket of each branch is embedded");
   tail.basketSize = 200;
   sample.fill(tail, 45, 6);
   for (auto *tree : {&whole, &tail})
      file->WriteTObject(tree->operator->()); // TTree::Write would flush them
   file.close();
   fixture::writeJson("embedded", file.trees());
}

void directories()
{
   Sample sample;
   fixture::File file("directories");
   for (int cycle : {1, 2}) {
      TTree earlier("Cycles", "superseded");
      double stale = cycle;
      earlier.Branch("stale", &stale);
      for (int i = 0; i < 10 * cycle; ++i)
         earlier.Fill();
      earlier.Write();
   }
   sample.fill(file.tree("Cycles", "the third cycle"), 4, 7);
   sample.fill(file.tree("NoEntries"), 0, 0);
   auto &bare = file.tree("NoBranches", "3 entries of nothing");
   for (int i = 0; i < 3; ++i)
      bare.fill();
   TDirectory *outer = file->mkdir("outer");
   sample.fill(file.tree("Events", "", outer), 5, 8);
   sample.fill(file.tree("Events", "", outer->mkdir("inner")), 6, 9);
   file->mkdir("vacant");
   file.finish("directories");
}

// Claims to be large, so that ROOT gives the header and the keys their 64-bit forms.
struct BoastfulFile : TFile {
   explicit BoastfulFile(const char *name) : TFile(name, "RECREATE")
   {
      fVersion += 1000000;
      fUnits = 8;
   }
   Long64_t GetEND() const override { return kStartBigFile + 1ll; }
};

// Leaves a hole after its first record, so that all else really lies past 4 GiB.
struct SparseFile : TFile {
   SparseFile(const char *name, Long64_t resume) : TFile(name, "RECREATE")
   {
      auto *rest = static_cast<TFree *>(fFree->Last());
      rest->SetFirst(resume);
      rest->SetLast(2 * resume);
      fEND = resume;
   }
};

void offsets(TFile *opened)
{
   Sample sample;
   fixture::File file(opened);
   auto &tree = file.tree("Events", "", file->mkdir("far"));
   tree.basketSize = 200;
   sample.fill(tree, 30, 10);
   file.finish("big_offsets");
}

} // namespace

void storage()
{
   embedded();
   directories();
   offsets(new BoastfulFile("big_offsets.root"));
   offsets(new SparseFile("sparse.root", 5'000'000'000));
}
