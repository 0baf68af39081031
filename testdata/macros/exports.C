// Checks of exported files, for the tests. Each stops with status 1 at a difference or at any warning of ROOT's.
#include <ROOT/RDataFrame.hxx>
#include <TBranch.h>
#include <TBufferFile.h>
#include <TClass.h>
#include <TError.h>
#include <TFile.h>
#include <TFileMerger.h>
#include <TH1.h>
#include <TKey.h>
#include <TLeaf.h>
#include <TSystem.h>
#include <TTree.h>

#include <iostream>

namespace exported {

void fail(const std::string &message)
{
   std::cerr << message << std::endl;
   std::_Exit(1);
}

void failAtWarnings()
{
   SetErrorHandler([](int level, Bool_t, const char *where, const char *message) {
      if (level >= kWarning)
         fail(std::string(where) + ": " + message);
   });
}

// What ROOT reads from an entry: an object as its class streams it, or the memory of the leaves.
std::string valueOf(TBranch &branch, Long64_t entry)
{
   if (!*branch.GetClassName()) {
      branch.GetEntry(entry);
      std::string value;
      for (auto *leaf : TRangeDynCast<TLeaf>(branch.GetListOfLeaves())) {
         auto *data = static_cast<const char *>(leaf->GetValuePointer());
         value += leaf->GetTypeName();
         value += leaf->InheritsFrom("TLeafC") ? std::string(data) : std::string(data, leaf->GetLen() * leaf->GetLenType());
      }
      return value;
   }
   // A fresh object each time, which is never freed, since pointers may share what they lead to.
   void **object = new void *(nullptr);
   branch.SetAddress(object);
   branch.GetEntry(entry);
   TBufferFile buffer(TBuffer::kWrite);
   TClass::GetClass(branch.GetClassName())->Streamer(*object, buffer);
   return branch.GetClassName() + std::string(buffer.Buffer(), buffer.Length());
}

// Compares each branch of a tree in two files. The second has all the entries so many times.
void compareTrees(const char *original, const char *exported, const char *tree, int times = 1)
{
   TTree *want = TFile::Open(original)->Get<TTree>(tree);
   TTree *got = TFile::Open(exported)->Get<TTree>(tree);
   if (got->GetEntries() != times * want->GetEntries())
      fail("the entries differ");
   for (auto *branch : TRangeDynCast<TBranch>(want->GetListOfBranches())) {
      auto *other = static_cast<TBranch *>(got->GetListOfBranches()->FindObject(branch->GetName()));
      for (Long64_t entry = 0; entry < got->GetEntries(); ++entry)
         if (!other || valueOf(*branch, entry % want->GetEntries()) != valueOf(*other, entry))
            fail(Form("%s: %s differs in entry %lld", exported, branch->GetName(), entry));
   }
}

// Merges two exports as hadd does, with baskets copied as they are, and compares the result.
void compareMerged(const char *original, const char *exported, const char *tree)
{
   const std::string merged = std::string(exported) + ".merged.root";
   {
      TFileMerger merger(false, false);
      merger.OutputFile(merged.c_str(), "RECREATE", 101);
      merger.AddFile(exported, false);
      merger.AddFile(exported, false);
      if (!merger.Merge())
         fail("the merge fails");
   }
   compareTrees(original, merged.c_str(), tree, 2);
}

std::vector<double> numbersOf(TH1 &h)
{
   std::vector<double> numbers(TH1::kNstat);
   h.GetStats(numbers.data());
   numbers.push_back(h.GetEntries());
   for (int cell = 0; cell < h.GetNcells(); ++cell)
      numbers.insert(numbers.end(), {h.GetBinContent(cell), h.GetBinError(cell)});
   for (TAxis *axis : {h.GetXaxis(), h.GetYaxis(), h.GetZaxis()})
      for (int bin = 1; bin <= axis->GetNbins() + 1; ++bin)
         numbers.insert(numbers.end(), {axis->GetBinLowEdge(bin), double(TString(axis->GetBinLabel(bin)).Hash())});
   return numbers;
}

// Compares the histograms at the top of an export with their originals, and reads its other keys.
void compareKeys(const char *original, const char *exported)
{
   TFile *want = TFile::Open(original);
   for (auto *key : TRangeDynCast<TKey>(TFile::Open(exported)->GetListOfKeys())) {
      if (!key->ReadObjectAny(nullptr) || strcmp(key->GetClassName(), want->GetKey(key->GetName())->GetClassName()))
         fail(std::string(key->GetName()) + " is not of its class");
      auto *h = want->Get<TH1>(key->GetName());
      if (!h)
         continue;
      h->BufferEmpty();
      const std::vector<double> a = numbersOf(*h), b = numbersOf(*key->ReadObject<TH1>());
      const auto isClose = [](double x, double y) { return x == y || std::abs(x - y) <= 1e-12 * std::abs(x) || x != x && y != y; };
      if (!std::equal(a.begin(), a.end(), b.begin(), b.end(), isClose))
         fail(std::string(key->GetName()) + " differs");
   }
}

} // namespace exported
