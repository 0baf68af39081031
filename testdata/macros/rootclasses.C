// ROOT's own collections and classes, and the rarer standard containers, as branches and as members.
#include <TArrayC.h>
#include <TArrayD.h>
#include <TArrayF.h>
#include <TArrayI.h>
#include <TArrayL.h>
#include <TArrayL64.h>
#include <TArrayS.h>
#include <TH1F.h>
#include <TNtuple.h>
#include <TProcessID.h>
#include <TRef.h>
#include <TRefArray.h>

#include <array>
#include <deque>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "fixture.h"
#include "root_types.h"

using fixture::Dice;

struct Particle : TObject {
   int pid = 0;
   float vertex[3] = {};
   TString name;
   std::vector<int> daughters;
   MEMBERS(pid, vertex, name, daughters)
   ClassDefOverride(Particle, 1)
};

struct Collections {
   TClonesArray clones{"Particle"};
   TClonesArray *owned = new TClonesArray("Particle"); //->
   TObjArray array;
   TList list;
   void visit(fixture::Json &json)
   {
      VISIT(json, clones);
      json.member("owned", *owned);
      VISIT(json, array, list);
   }
};

struct RootArrays {
   TArrayC c;
   TArrayS s;
   TArrayI i;
   TArrayL l;
   TArrayL64 l64;
   TArrayF f;
   TArrayD d;
   MEMBERS(c, s, i, l, l64, f, d)
};

struct RootValues {
   TBits bits;
   TLorentzVector p4;
   TDatime when{2001, 1, 1, 0, 0, 0};
   MEMBERS(bits, p4, when)
};

struct Cell {
   short row = 0;
   float charge = 0;
   MEMBERS(row, charge)
};

struct Standard {
   std::bitset<11> bits;
   std::array<float, 3> array = {};
   std::array<std::array<int, 2>, 2> nested = {};
   std::deque<int> deque;
   std::list<Cell> list;
   std::multiset<bool> multiset;
   std::multimap<bool, float> multimap;
   MEMBERS(bits, array, nested, deque, list, multiset, multimap)
};

struct Unordered {
   std::unordered_set<int> set;
   std::unordered_map<int, float> map;
   MEMBERS(set, map)
};

struct ObjectArrays {
   Cell cells[2];
   Cell grid[2][2];
   Particle particles[2];
   std::array<Cell, 2> array;
   std::string strings[2];
   TString tstrings[3];
   std::vector<int> vectors[2];
   MEMBERS(cells, grid, particles, array, strings, tstrings, vectors)
};

struct CountedObjects {
   int n = 0;
   Cell *cells = nullptr; //[n]
   void visit(auto &v)
   {
      v.counter("n", n);
      v.counted("cells", cells, n);
   }
};

struct CString {
   char *text = nullptr;
   int after = 0;
   void visit(fixture::Json &json) { VISIT(json, text, after); }
   void visit(Dice &dice)
   {
      text = strdup(dice.roll<std::string>().c_str());
      dice.fill(after);
   }
};

struct Links {
   TClonesArray particles{"Particle"};
   TRef last;
   TRefArray all;
};

#ifdef __ROOTCLING__
#pragma link C++ class std::list<Cell>+;
#pragma link C++ class std::deque<int>+;
#pragma link C++ class std::multiset<bool>+;
#pragma link C++ class std::multimap<bool,float>+;
#pragma link C++ class std::unordered_set<int>+;
#pragma link C++ class std::unordered_map<int,float>+;
#pragma link C++ class std::vector<TLorentzVector>+;
#endif

namespace {

void roll(Dice &dice, TClonesArray &clones)
{
   clones.Clear();
   for (int i = 0, n = dice.below(4); i < n; ++i)
      dice.fill(*static_cast<Particle *>(clones.ConstructedAt(i)));
}

// Items are of three classes, and one may be there twice.
void roll(Dice &dice, TSeqCollection &items)
{
   items.Clear();
   for (int n = dice.below(4); n > 0; --n) {
      const auto word = dice.roll<TString>();
      switch (dice.below(3)) {
      case 0: items.Add(new TNamed(word.Data(), "title")); break;
      case 1: items.Add(new TObjString(word)); break;
      default: items.Add(new Particle(dice.roll<Particle>()));
      }
   }
   if (!items.IsEmpty() && dice.below(2))
      items.Add(items.First());
}

void roll(Dice &dice, Collections &x)
{
   roll(dice, x.clones);
   roll(dice, *x.owned);
   roll(dice, x.array);
   roll(dice, x.list);
   if (dice.below(2)) // after an empty slot
      x.array.AddAtAndExpand(new TObjString("last"), x.array.GetLast() + 2);
}

void roll(Dice &dice, TArray &array)
{
   array.Set(dice.below(4));
   for (int i = 0; i < array.GetSize(); ++i)
      array.SetAt(dice.between(-100, 100), i);
}

void roll(Dice &dice, RootArrays &x)
{
   for (TArray *array : std::initializer_list<TArray *>{&x.c, &x.s, &x.i, &x.l, &x.l64, &x.f, &x.d})
      roll(dice, *array);
}

void roll(Dice &dice, TLorentzVector &p4)
{
   for (int i = 0; i < 4; ++i)
      dice.fill(p4[i]);
}

void roll(Dice &dice, std::vector<TLorentzVector> &list)
{
   list.resize(dice.below(3));
   for (auto &p4 : list)
      roll(dice, p4);
}

void roll(Dice &dice, TBits &bits)
{
   bits = TBits(1 + dice.below(20));
   for (UInt_t i = 0; i < bits.GetNbits(); ++i)
      bits.SetBitNumber(i, dice.below(2));
}

void roll(Dice &dice, TDatime &when)
{
   when.Set(20240101 + dice.below(28), 123456);
}

void roll(Dice &dice, RootValues &x)
{
   roll(dice, x.bits);
   roll(dice, x.p4);
   roll(dice, x.when);
}

template <class T>
void add(fixture::Tree &tree, const char *name, T *x = new T)
{
   tree.object(name, *x).roll = [x](Dice &dice) { roll(dice, *x); };
}

void fillObjects(fixture::Tree &tree)
{
   add(tree, "clones", new TClonesArray("Particle"));
   add<Collections>(tree, "collections.");
   add<RootArrays>(tree, "rootArrays.");
   add<RootValues>(tree, "rootValues.");
   add<TBits>(tree, "bits.");
   add<std::vector<TLorentzVector>>(tree, "p4s");
   tree.random<Standard>("standard.");
   tree.random<Unordered>("unordered.");
   tree.random<ObjectArrays>("objectArrays.");
   tree.random<CountedObjects>("countedObjects.");
   tree.random<CString>("cString.");
   tree.random<std::deque<int>>("deque");
   tree.random<std::list<Cell>>("list");
   tree.random<std::multiset<bool>>("multiset");
   tree.random<std::multimap<bool, float>>("multimap");
   tree.split = 0; // these have Streamers of their own, so ROOT does not split them
   add<TObjArray>(tree, "objArray");
   add<TList>(tree, "objList");
   add<TArrayD>(tree, "arrayD");
   add<TLorentzVector>(tree, "p4");
   add<TDatime>(tree, "when");
   Dice dice(11);
   tree.fillRandomly(8, dice);
}

// Entry i has i particles with pid 100 + k; `all` refers to each in order, and `last` to the last or to nothing.
void writeReferences(int split)
{
   Links links;
   TTree tree("References", "");
   tree.Branch("links.", &links, 32000, split);
   for (int entry = 0; entry < 4; ++entry) {
      TProcessID::SetObjectCount(0);
      links.particles.Delete();
      links.all.Clear();
      links.last = nullptr;
      for (int k = 0; k < entry; ++k) {
         auto *particle = new (links.particles[k]) Particle;
         particle->pid = 100 + k;
         links.all.Add(particle);
         links.last = particle;
      }
      tree.Fill();
   }
   tree.Write();
}

// Entry i has 1 in each of the bins 1 to i + 1.
void writeHistograms()
{
   TH1F histogram("h", "one for each entry", 4, 0, 4);
   histogram.SetDirectory(nullptr);
   TTree tree("Histograms", "");
   tree.Branch("histogram", &histogram, 32000, 0);
   for (int entry = 0; entry < 3; ++entry) {
      histogram.Fill(entry + 0.5);
      tree.Fill();
   }
   tree.Write();
}

// Returns the tuple's part of the JSON.
std::string writeNtuple()
{
   TNtuple ntuple("Ntuple", "", "x:y");
   std::list<fixture::Product> columns(2);
   auto &x = columns.front(), &y = columns.back();
   x.name = "x";
   y.name = "y";
   for (float i = 0; i < 5; ++i) {
      ntuple.Fill(i, i / 3);
      x.rows.push_back(fixture::toJson(i).text);
      y.rows.push_back(fixture::toJson(i / 3).text);
   }
   ntuple.Write();
   return fixture::treeJson("Ntuple", columns);
}

} // namespace

void rootclasses()
{
   fixture::Json::pointees<Particle, TNamed, TObjString>();
   for (int split : {0, 99}) {
      fixture::File file("rootclasses_split" + std::to_string(split));
      writeReferences(split);
      writeHistograms();
      const std::string ntuple = writeNtuple();
      auto &tree = file.tree("Objects");
      tree.split = split;
      fillObjects(tree);
      file->Write();
      file.close();
      fixture::writeJson("rootclasses", file.trees() + ",\n" + ntuple);
   }
}
