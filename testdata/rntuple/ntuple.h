// Writes an RNTuple and, beside it, the JSON of the values that went in, once ROOT has read the same back.
#pragma once

#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleReader.hxx>
#include <ROOT/RNTupleWriter.hxx>

#include <atomic>
#include <optional>
#include <tuple>
#include <variant>

#include "fixture.h"

R__LOAD_LIBRARY(ROOTNTuple)

namespace fixture {

template <class T>
void printOptional(Json &json, const T *x)
{
   json.items(std::span(x, x ? 1 : 0));
}

template <class T>
void print(Json &json, const std::optional<T> &x)
{
   printOptional(json, x ? &*x : nullptr);
}

template <class T>
void print(Json &json, const std::unique_ptr<T> &x)
{
   printOptional(json, x.get());
}

template <class T>
void print(Json &json, const std::atomic<T> &x)
{
   json.value(x.load());
}

template <class T>
void print(Json &json, const ROOT::RNTupleCardinality<T> &x)
{
   json.value(x.fValue);
}

// Prints members _0, _1 and so on, whose values get(index) returns.
template <size_t... I>
void printNumbered(Json &json, std::index_sequence<I...>, auto get)
{
   json.text += '{';
   (json.member("_" + std::to_string(I), get(std::integral_constant<size_t, I>())), ...);
   json.text += '}';
}

template <class... T>
void print(Json &json, const std::tuple<T...> &x)
{
   printNumbered(json, std::index_sequence_for<T...>(), [&](auto i) { return std::get<i>(x); });
}

template <class... T>
void print(Json &json, const std::variant<T...> &x)
{
   printNumbered(json, std::index_sequence_for<T...>(),
                 [&](auto i) { return std::span(std::get_if<i>(&x), x.index() == i ? 1 : 0); });
}

class NTuple {
public:
   using Field = std::unique_ptr<ROOT::RFieldBase>;

   struct Slot : Product {
      std::shared_ptr<void> value; // null for a projection
      std::function<std::string(const void *)> text;
   };

   ROOT::RNTupleWriteOptions options;

   // Pages are tiny, so that a few entries cross many, and bare, so that tests can alter them.
   explicit NTuple(const std::string &stem) : fStem(stem)
   {
      options.SetCompression(0);
      options.SetEnablePageChecksums(false);
      options.SetInitialUnzippedPageSize(96);
      options.SetMaxUnzippedPageSize(96);
   }

   // Adds a field whose values are laid out like T. Once filling has begun, it is `before` in the earlier entries.
   template <class T>
   Slot &add(Field field, std::function<void(Dice &, T &)> roll, const std::string &before = "")
   {
      auto x = std::make_shared<T>();
      Slot &slot = declare<T>(field->GetFieldName());
      slot.value = x;
      slot.roll = [=](Dice &dice) { roll(dice, *x); };
      slot.rows.assign(fEntries, before.empty() ? toJson(*x).text : before);
      if (!fWriter) {
         fModel->AddField(std::move(field));
         return slot;
      }
      auto updater = fWriter->CreateModelUpdater();
      updater->BeginUpdate();
      updater->AddField(std::move(field));
      updater->CommitUpdate();
      return slot;
   }

   template <class T>
   Slot &add(Field field)
   {
      return add<T>(std::move(field), [](Dice &dice, T &x) { dice.fill(x); });
   }

   template <class T>
   Slot &add(const std::string &name)
   {
      return add<T>(std::make_unique<ROOT::RField<T>>(name));
   }

   template <class T>
   Slot &add(const std::string &name, std::function<void(Dice &, T &)> roll, const std::string &before = "")
   {
      return add<T>(std::make_unique<ROOT::RField<T>>(name), roll, before);
   }

   // Adds a projection. `sources` has the source of the field and of each subfield, by qualified name.
   template <class T>
   void project(const std::string &name, const std::map<std::string, std::string> &sources)
   {
      declare<T>(name).lossy = true;
      fModel->AddProjectedField(std::make_unique<ROOT::RField<T>>(name), [&](const std::string &field) {
         return sources.at(field);
      }).ThrowOnError();
   }

   void fill(int entries)
   {
      if (!fWriter) {
         fModel->SetDescription("Fixture");
         fWriter = ROOT::RNTupleWriter::Recreate(std::move(fModel), "Events", fStem + ".root", options);
      }
      auto entry = fWriter->GetModel().CreateBareEntry();
      for (; entries > 0; --entries, ++fEntries) {
         for (Slot &slot : fSlots) {
            if (!slot.value)
               continue;
            slot.roll(fDice);
            entry->BindValue(slot.name, slot.value);
            slot.rows.push_back(slot.text(slot.value.get()));
         }
         fWriter->Fill(*entry);
      }
   }

   void endCluster(bool andGroup = false) { fWriter->CommitCluster(andGroup); }

   // Has the coming cluster store a field in another of its representations.
   void represent(const std::string &name, int index)
   {
      auto &field = const_cast<ROOT::RFieldBase &>(fWriter->GetModel().GetConstField(name));
      ROOT::Internal::RFieldRepresentationModifier::SetPrimaryColumnRepresentation(field, index);
   }

   void close() { fWriter.reset(); }

   // Closes and checks the file, and writes STEM.json.
   void finish(const std::string &stem)
   {
      close();
      auto reader = ROOT::RNTupleReader::Open("Events", fStem + ".root");
      std::list<Product> products;
      for (Slot &slot : fSlots) {
         check(*reader, slot);
         products.push_back(slot);
      }
      writeJson(stem, treeJson("Events", products));
   }

private:
   std::string fStem;
   std::unique_ptr<ROOT::RNTupleModel> fModel = ROOT::RNTupleModel::CreateBare();
   std::unique_ptr<ROOT::RNTupleWriter> fWriter;
   std::list<Slot> fSlots;
   Dice fDice{1};
   int fEntries = 0;

   template <class T>
   Slot &declare(const std::string &name)
   {
      Slot &slot = fSlots.emplace_back();
      slot.name = name;
      slot.text = [](const void *x) { return toJson(*static_cast<const T *>(x)).text; };
      return slot;
   }

   void check(ROOT::RNTupleReader &reader, Slot &slot)
   {
      slot.rows.resize(fEntries);
      for (int i = 0; i < fEntries; ++i) {
         // A fresh object each time, or ROOT would delete what two pointers share twice.
         auto view = reader.GetView<void>(slot.name);
         view(i);
         const std::string found = slot.text(view.GetValue().GetPtr<void>().get());
         if (slot.lossy)
            slot.rows[i] = found;
         else if (found != slot.rows[i])
            fail(slot.name + ": wrote " + slot.rows[i] + "\nbut ROOT reads " + found);
      }
   }
};

} // namespace fixture
