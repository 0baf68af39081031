// Two releases of a program write to versions.root, each with its own form of the same two classes.
#pragma once

#include "fixture.h"

template <class T>
struct Holder {
   T one;
   std::vector<T> many;
};

// Each release adds two entries to one branch. Entry i has i + 1 muons, all of pt i.
template <class Versioned>
void extendBoth(TFile &file)
{
   auto *holder = new Holder<Versioned>;
   auto *tree = file.Get<TTree>("Both");
   if (tree)
      tree->SetBranchAddress("holder", &holder);
   else
      (tree = new TTree("Both", ""))->Branch("holder", &holder, 32000, 0);
   for (int added = 0; added < 2; ++added) {
      holder->one.pt = tree->GetEntries();
      holder->many.assign(tree->GetEntries() + 1, holder->one);
      tree->Fill();
   }
}

template <class Versioned, class Unversioned>
std::string writeRelease(const char *treeName, const char *mode)
{
   fixture::File file(new TFile("versions.root", mode));
   extendBoth<Versioned>(*file.operator->());
   auto &tree = file.tree(treeName);
   for (int split : {0, 99}) {
      const std::string suffix = split ? "Split." : "";
      tree.split = split;
      tree.random<Versioned>("muon" + suffix);
      tree.random<Unversioned>("vertex" + suffix);
      tree.random<std::vector<Versioned>>("muons" + suffix);
      tree.random<std::vector<Unversioned>>("vertices" + suffix);
   }
   fixture::Dice dice(14);
   tree.fillRandomly(5, dice);
   file->Write();
   file.close();
   return file.trees();
}
