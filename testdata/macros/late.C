// Branches that start after the first entry of their tree. Every value follows from the entry's `id`.
//
// late.root has the trees below. late_never.root has an `Events` whose branches all start at entry 0.
#include <TFile.h>
#include <TTree.h>

#include <stdexcept>
#include <string>
#include <vector>

struct Hit {
   int a = 0;
   int b = 0;
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector<Hit>+;
#endif

namespace {

constexpr int entries = 12;

struct Values {
   int id, number, n, counted[3];
   char text[8];
   std::vector<int> vector;
   Hit hit;
   std::vector<Hit> hits;

   void set(int entry)
   {
      id = entry;
      number = 100 + id;
      n = id % 3;
      std::fill_n(counted, n, id);
      snprintf(text, sizeof text, "t%d", id);
      vector.assign(n, id);
      hit = {id, -id};
      hits.assign(n, hit);
   }
} v;

TTree *newTree(const char *name)
{
   auto *tree = new TTree(name, "");
   tree->Branch("id", &v.id);
   return tree;
}

// Fills the entries from one up to another, and ends the baskets after every fourth.
void fill(TTree *tree, int from, int to)
{
   for (int entry = from; entry < to; ++entry) {
      if (entry % 4 == 0)
         tree->FlushBaskets();
      v.set(entry);
      tree->Fill();
   }
}

TTree *everyKind(const char *name, int first)
{
   TTree *tree = newTree(name);
   fill(tree, 0, first);
   for (TBranch *branch : {tree->Branch("number", &v.number), tree->Branch("n", &v.n),
                           tree->Branch("counted", v.counted, "counted[n]/I"), tree->Branch("text", v.text, "text/C"),
                           tree->Branch("vector", &v.vector), tree->Branch("unsplit", &v.hit, 32000, 0),
                           tree->Branch("split.", &v.hit), tree->Branch("hits", &v.hits)})
      branch->SetFirstEntry(first);
   fill(tree, first, entries);
   return tree;
}

// `number` has entries 2 to 6, and the members `b` have those from 5 on.
TTree *parts()
{
   TTree *tree = newTree("Parts");
   tree->Branch("split.", &v.hit);
   tree->Branch("hits", &v.hits);
   tree->SetBranchStatus("*.b", false);
   fill(tree, 0, 2);
   tree->Branch("number", &v.number)->SetFirstEntry(2);
   fill(tree, 2, 5);
   tree->SetBranchStatus("*.b", true);
   tree->GetBranch("split.b")->SetFirstEntry(5);
   tree->GetBranch("hits.b")->SetFirstEntry(5);
   fill(tree, 5, 7);
   tree->SetBranchStatus("number", false);
   fill(tree, 7, entries);
   tree->SetBranchStatus("number", true);
   return tree;
}

// `number` ends after 7 entries.
TTree *endsEarly()
{
   TTree *tree = newTree("Short");
   tree->Branch("number", &v.number);
   fill(tree, 0, 7);
   tree->SetBranchStatus("number", false);
   fill(tree, 7, entries);
   tree->SetBranchStatus("number", true);
   return tree;
}

// Writes a tree, and then two copies of its baskets as one tree, as hadd joins them.
void writeAndJoin(TTree *tree)
{
   tree->Write();
   TTree *joined = tree->CloneTree(-1, "fast");
   joined->CopyEntries(tree, -1, "fast");
   joined->SetName(Form("%sTwice", tree->GetName()));
   joined->Write();
}

// ROOT itself must find `number` in just the entries from one up to another.
void check(const char *name, int from, int to)
{
   TFile file("late.root");
   TBranch *branch = file.Get<TTree>(name)->GetBranch("number");
   branch->SetAddress(&v.number);
   for (int entry = 0; entry < entries; ++entry) {
      const bool found = branch->GetEntry(entry) > 0;
      if (found != (from <= entry && entry < to) || (found && v.number != 100 + entry))
         throw std::runtime_error(Form("ROOT reads something else in entry %d of %s", entry, name));
   }
}

} // namespace

void late()
{
   {
      TFile file("late_never.root", "RECREATE");
      everyKind("Events", 0)->Write();
   }
   {
      TFile file("late.root", "RECREATE");
      TTree *events = everyKind("Events", 5);
      writeAndJoin(events);
      TTree *copied = events->CloneTree();
      copied->SetName("Copied");
      copied->Write();
      file.WriteTObject(everyKind("Embedded", 9)); // which leaves the last baskets inside the tree's record
      parts()->Write();
      writeAndJoin(endsEarly());

      // The record of this tree is from before `number` had any entry, and before `unsaved` was there.
      TTree *saved = newTree("SavedEarly");
      fill(saved, 0, 5);
      saved->Branch("number", &v.number)->SetFirstEntry(5);
      saved->AutoSave();
      saved->Branch("unsaved", &v.n)->SetFirstEntry(5);
      fill(saved, 5, entries);
      saved->FlushBaskets();
   }
   check("Events", 5, entries);
   check("Copied", 5, entries);
   check("Embedded", 9, entries);
   check("Parts", 2, 7);
}
