// Writes a ROOT file and, beside it, the JSON of the values that went in.
//
// Closing the file has ROOT read it back, and stops if that differs: the JSON is what a reader can find.
#pragma once

#include <TClonesArray.h>
#include <TFile.h>
#include <TKey.h>
#include <TTree.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <iostream>
#include <list>
#include <vector>

#include "dice.h"
#include "json.h"

namespace fixture {

[[noreturn]] inline void fail(const std::string &message)
{
   std::cerr << "fixture: " << message << std::endl;
   std::_Exit(1);
}

struct Product {
   std::string name;
   std::function<Json()> print;                   // the value now in memory
   std::function<Json(TBranch &, Long64_t)> read; // one entry as ROOT reads it, if it can
   std::function<void(Dice &)> roll;              // gives it a random value
   TBranch *branch = nullptr;
   bool lossy = false; // Double32_t and Float16_t, whose rows are what ROOT decodes
   std::vector<std::string> rows;

   void record() { rows.push_back(print().text); }

   void check(TBranch &stored, size_t entry)
   {
      const Json found = read(stored, entry);
      if (lossy)
         rows[entry] = found.text;
      if (found.unordered ? !std::ranges::is_permutation(found.text, rows[entry]) : found.text != rows[entry])
         fail(name + ": wrote " + rows[entry] + "\nbut ROOT reads " + found.text);
   }
};

class Tree {
public:
   std::string path;
   std::list<Product> products;
   int split = 99;
   int basketSize = 32000;

   Tree(TDirectory &directory, const std::string &name, const std::string &title)
      : fTree(new TTree(name.c_str(), title.c_str(), 99, &directory))
   {
      path = name;
      for (auto *d = &directory; d->GetMotherDir(); d = d->GetMotherDir())
         path = d->GetName() + ('/' + path);
   }

   TTree *operator->() { return fTree; }

   // Adds a branch of leaves at `address`. `view` returns the value that they hold.
   Product &leaves(const std::string &name, void *address, const std::string &leafList, auto view)
   {
      Product &p = add(name);
      p.branch = fTree->Branch(name.c_str(), address, leafList.c_str(), basketSize);
      p.print = [=] { return toJson(view()); };
      p.read = [=](TBranch &branch, Long64_t entry) {
         branch.SetAddress(address);
         branch.GetEntry(entry);
         return toJson(view());
      };
      return p;
   }

   // Adds a branch of leaves of a fixed size.
   template <class T>
   Product &leaves(const std::string &name, T &x, const std::string &leafList)
   {
      Product &p = leaves(name, &x, leafList, [&x]() -> T & { return x; });
      p.roll = [&x](Dice &dice) { dice.fill(x); };
      return p;
   }

   // Adds a branch that holds an object or a container. `x` must outlive the filling.
   template <class T>
   Product &object(const std::string &name, T &x)
   {
      return adopt(fTree->Branch(name.c_str(), &x, basketSize, split), name, x);
   }

   // Adds a branch with an object of its own, which roll() fills.
   template <class T>
   Product &random(const std::string &name)
   {
      auto x = std::make_shared<T>();
      Product &p = object(name, *x);
      p.roll = [x](Dice &dice) { dice.fill(*x); };
      return p;
   }

   // Keeps track of an object's branch that the caller made.
   template <class T>
   Product &adopt(TBranch *branch, const std::string &name, T &x)
   {
      if (!branch)
         fail("no branch for " + name);
      Product &p = add(name);
      p.branch = branch;
      p.print = [&x] { return toJson(x); };
      p.read = [](TBranch &stored, Long64_t entry) {
         // Never freed, since pointers may share what they lead to. A TClonesArray learns its class from ROOT.
         T **fresh = new T *(std::is_same_v<T, TClonesArray> ? nullptr : new T());
         stored.SetAddress(fresh);
         stored.GetEntry(entry);
         return toJson(**fresh);
      };
      return p;
   }

   void roll(Dice &dice)
   {
      for (Product &p : products)
         if (p.roll)
            p.roll(dice);
   }

   void fill()
   {
      for (Product &p : products)
         p.record();
      fTree->Fill();
   }

   void fillRandomly(int entries, Dice &dice)
   {
      while (entries-- > 0) {
         roll(dice);
         fill();
      }
   }

   // Goes entry by entry, so that a counter is read before its arrays.
   void check(TTree &stored)
   {
      for (size_t entry = 0, checked = 1; checked > 0; ++entry) {
         checked = 0;
         TIter next(stored.GetListOfBranches());
         for (Product &p : products) {
            auto *branch = static_cast<TBranch *>(next());
            if (p.read && entry < p.rows.size()) {
               p.check(*branch, entry);
               ++checked;
            }
         }
      }
   }

private:
   TTree *fTree; // its file owns it

   Product &add(const std::string &name)
   {
      products.emplace_back().name = name;
      return products.back();
   }
};

// Returns one member of the JSON file's outer object.
inline std::string treeJson(const std::string &path, const std::list<Product> &products)
{
   std::string out = quote(path) + ":[";
   for (const Product &p : products) {
      out += (out.back() == '[' ? "" : ",") + ("\n {\"name\":" + quote(p.name)) + ",\"rows\":[";
      for (const std::string &row : p.rows)
         out += (out.back() == '[' ? "" : ",") + row;
      out += "]}";
   }
   return out + "]";
}

inline std::string readText(const std::string &name)
{
   std::ifstream in(name);
   return {std::istreambuf_iterator<char>(in), {}};
}

// Writes STEM.json. Files that share it must agree on it.
inline void writeJson(const std::string &stem, const std::string &trees)
{
   const std::string text = "{" + trees + "}\n", before = readText(stem + ".json");
   if (!before.empty() && before != text)
      fail(stem + ".json: the files that share it differ");
   std::ofstream(stem + ".json") << text;
}

class File {
public:
   explicit File(const std::string &stem, int compression = 101)
      : File(new TFile((stem + ".root").c_str(), "RECREATE", "", compression))
   {
   }

   explicit File(TFile *file) : fFile(file) {}

   TFile *operator->() { return fFile.get(); }

   Tree &tree(const std::string &name, const std::string &title = "", TDirectory *directory = nullptr)
   {
      return fTrees.emplace_back(directory ? *directory : *fFile, name, title);
   }

   std::string trees() const
   {
      std::string out;
      for (const Tree &tree : fTrees)
         out += (out.empty() ? "" : ",\n") + treeJson(tree.path, tree.products);
      return out;
   }

   // Closes the file as it is, and checks it.
   void close()
   {
      std::vector<std::pair<TString, TString>> places;
      for (Tree &tree : fTrees)
         places.emplace_back(strchr(tree->GetDirectory()->GetPath(), ':') + 1, tree->GetName());
      fFile->Close();
      fFile.reset(new TFile(fFile->GetName()));
      auto place = places.begin();
      for (Tree &tree : fTrees) {
         const auto &[directory, name] = *place++;
         tree.check(*fFile->GetDirectory(directory)->GetKey(name)->ReadObject<TTree>());
      }
      fFile->Close();
   }

   // Writes the file's objects, closes and checks it, and writes STEM.json.
   void finish(const std::string &stem)
   {
      fFile->Write();
      close();
      writeJson(stem, trees());
   }

private:
   std::unique_ptr<TFile> fFile;
   std::list<Tree> fTrees;
};

} // namespace fixture
