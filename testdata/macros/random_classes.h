// The fixed half of the macros that random_classes.py generates: it writes the same values in every form.
#pragma once

#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleReader.hxx>
#include <ROOT/RNTupleWriter.hxx>

#include <array>
#include <deque>
#include <set>

#include "fixture.h"

R__LOAD_LIBRARY(ROOTNTuple)

namespace fixture {

class RandomFiles {
public:
   // Declares a product. `ntupleType` is T's name, or empty if RNTuple cannot hold it.
   template <class T>
   void add(const std::string &name, const std::string &ntupleType)
   {
      auto x = std::make_shared<T>();
      fSlots.push_back({name, ntupleType, x.get(), [=](Tree &tree) { tree.random<T>(name); },
                        [=](Dice &dice) { dice.fill(*x); },
                        [](const void *p) { return toJson(*static_cast<const T *>(p)).text; }});
   }

   void write(const std::string &stem, unsigned seed)
   {
      for (int split : {0, 1, 99})
         writeTree(stem, seed, split);
      writeNTuple(stem + "_rntuple", seed);
   }

private:
   static constexpr int kEntries = 8;

   struct Slot {
      std::string name, ntupleType;
      void *object;
      std::function<void(Tree &)> branch;
      std::function<void(Dice &)> roll;
      std::function<std::string(const void *)> print;
   };
   std::vector<Slot> fSlots;

   void writeTree(const std::string &stem, unsigned seed, int split)
   {
      File file(stem + "_split" + std::to_string(split));
      Tree &tree = file.tree("Events");
      tree.split = split;
      tree.basketSize = 2000;
      for (Slot &slot : fSlots)
         slot.branch(tree);
      Dice dice(seed);
      tree.fillRandomly(kEntries, dice);
      file.finish(stem);
   }

   void writeNTuple(const std::string &stem, unsigned seed)
   {
      std::vector<Slot *> held;
      auto model = ROOT::RNTupleModel::CreateBare();
      for (Slot &slot : fSlots) {
         if (slot.ntupleType.empty())
            continue;
         held.push_back(&slot);
         model->AddField(ROOT::RFieldBase::Create(slot.name, slot.ntupleType).Unwrap());
      }
      std::map<Slot *, std::vector<std::string>> rows;
      auto writer = ROOT::RNTupleWriter::Recreate(std::move(model), "Events", stem + ".root");
      auto entry = writer->CreateEntry();
      Dice dice(seed);
      for (int i = 0; i < kEntries; ++i) {
         for (Slot &slot : fSlots)
            slot.roll(dice);
         for (Slot *slot : held) {
            entry->BindRawPtr(slot->name, slot->object);
            rows[slot].push_back(slot->print(slot->object));
         }
         writer->Fill(*entry);
         if (i == kEntries / 2)
            writer->CommitCluster();
      }
      writer.reset();

      std::list<Product> products;
      auto reader = ROOT::RNTupleReader::Open("Events", stem + ".root");
      for (Slot *slot : held) {
         check(*reader, *slot, rows[slot]);
         products.emplace_back().name = slot->name;
         products.back().rows = rows[slot];
      }
      writeJson(stem, treeJson("Events", products));
   }

   static void check(ROOT::RNTupleReader &reader, const Slot &slot, const std::vector<std::string> &rows)
   {
      auto view = reader.GetView<void>(slot.name);
      for (size_t i = 0; i < rows.size(); ++i) {
         view(i);
         const std::string found = slot.print(view.GetValue().GetPtr<void>().get());
         if (found != rows[i])
            fail(slot.name + ": wrote " + rows[i] + "\nbut RNTuple reads " + found);
      }
   }
};

} // namespace fixture
