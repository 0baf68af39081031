// Two releases of a program write to versions.root, each with its own form of the same two classes.
#pragma once

#include "fixture.h"

template <class Versioned, class Unversioned>
std::string writeRelease(const char *treeName, const char *mode)
{
   fixture::File file(new TFile("versions.root", mode));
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
