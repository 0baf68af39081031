// The RNTuple fixtures, which README.md lists.
#include <ROOT/RVec.hxx>
#include <TBuffer.h>

#include <array>
#include <set>

#include "ntuple.h"

enum class Colour : std::int16_t { kRed, kGreen, kBlue };

struct Empty {
   void visit(auto &) {}
};

struct Hit {
   float energy = 0;
   std::int32_t cell = 0;
   std::vector<std::uint16_t> samples;
   MEMBERS(energy, cell, samples)
};

struct Tagged : Empty {
   std::string tag;
   MEMBERS(tag)
};

struct Track : Hit, Tagged {
   double covariance[2][3] = {};
   Colour colour{};
   std::vector<Hit> hits;
   MEMBERS(energy, cell, samples, tag, covariance, colour, hits)
};

struct Marker : TObject {
   int number = 0;
   MEMBERS(number)
   ClassDefOverride(Marker, 1)
};

struct Shape {
   int sides = 0;
   virtual ~Shape() = default;
   MEMBERS(sides)
};

struct Circle : Shape {
   double radius = 0;
   MEMBERS(sides, radius)
};

struct Drawing {
   std::string title;
   Shape *front = nullptr;
   Shape *back = nullptr;
   MEMBERS(title, front, back)
};

template <class T>
struct Box {
   T content{};
   MEMBERS(content)
};

// Its Streamer writes one byte, and no description.
struct Secret {
   unsigned char code = 0;
   MEMBERS(code)
   ClassDefNV(Secret, 1)
};

void Secret::Streamer(TBuffer &buffer)
{
   buffer.IsReading() ? buffer.ReadUChar(code) : buffer.WriteUChar(code);
}

// Its Streamer writes one byte more than its description says.
struct Liar {
   unsigned char code = 0;
   MEMBERS(code)
   ClassDefNV(Liar, 1)
};

void Liar::Streamer(TBuffer &buffer)
{
   buffer.WriteClassBuffer(Class(), this);
   buffer.WriteUChar(0xff);
}

#ifdef __ROOTCLING__
#pragma link C++ enum Colour;
#pragma link C++ class Empty+;
#pragma link C++ class Hit+;
#pragma link C++ class Tagged+;
#pragma link C++ class Track+;
#pragma link C++ class Marker+;
#pragma link C++ class Shape+;
#pragma link C++ class Circle+;
#pragma link C++ class Drawing+;
#pragma link C++ class Box<int>+;
#pragma link C++ class Box<Long64_t>+;
#pragma link C++ class Box<unsigned long>+;
#pragma link C++ class Secret-;
#pragma link C++ class Liar-;
#pragma link C++ class std::vector<Hit>+;
#pragma link C++ class std::set<short>+;
#pragma link C++ class std::map<std::string, std::vector<float>>+;
#endif

namespace {

using namespace fixture;
using Column = ROOT::ENTupleColumnType;
using Choice = std::variant<std::int32_t, std::string, std::vector<Hit>>;

void rollChoice(Dice &dice, Choice &x)
{
   const Choice choices[] = {dice.roll<int>(), dice.roll<std::string>(), dice.roll<std::vector<Hit>>()};
   x = choices[dice.below(3)];
}

void fillClusters(NTuple &n)
{
   n.fill(20);
   n.endCluster(true);
   n.fill(1);
   n.endCluster();
   n.fill(9);
}

void addNumbers(NTuple &n)
{
   n.add<bool>("bool");
   n.add<char>("char");
   n.add<std::byte>("byte");
   n.add<std::int8_t>("i8");
   n.add<std::int16_t>("i16");
   n.add<std::int32_t>("i32");
   n.add<std::int64_t>("i64");
   n.add<std::uint8_t>("u8");
   n.add<std::uint16_t>("u16");
   n.add<std::uint32_t>("u32");
   n.add<std::uint64_t>("u64");
   auto described = std::make_unique<ROOT::RField<float>>("f32");
   described->SetDescription("A float");
   n.add<float>(std::move(described));
   n.add<double>("f64");
   n.add<Colour>("enum");
   n.add<std::atomic<int>>("atomic", [](Dice &dice, auto &x) { x = dice.roll<int>(); });
}

void addContainers(NTuple &n)
{
   n.add<std::string>("string");
   n.add<std::vector<bool>>("flags", [](Dice &dice, auto &x) {
      x.clear();
      for (int i = dice.below(20); i > 0; --i)
         x.push_back(dice.below(2));
   });
   n.add<std::vector<std::vector<std::string>>>("words");
   n.add<ROOT::RVec<float>>("rvec");
   n.add<std::set<short>>("set");
   n.add<std::map<std::string, std::vector<float>>>("map");
   n.add<std::array<std::array<std::int16_t, 3>, 2>>("matrix");
   n.add<std::array<std::string, 2>>("strings");
   n.add<std::vector<std::array<Colour, 2>>>("arrays");
   n.add<std::bitset<11>>("bitset");
   n.add<std::array<std::bitset<3>, 2>>("bitsets");
   n.add<std::optional<std::string>>("optional", [](Dice &dice, auto &x) {
      x = dice.below(2) ? std::optional(dice.roll<std::string>()) : std::nullopt;
   });
   n.add<std::unique_ptr<Hit>>("unique", [](Dice &dice, auto &x) {
      x.reset(dice.below(2) ? new Hit(dice.roll<Hit>()) : nullptr);
   });
}

void types(const std::string &suffix, int compression)
{
   NTuple n("types_" + suffix);
   n.options.SetCompression(compression);
   n.options.SetEnablePageChecksums(compression != 0);
   addNumbers(n);
   addContainers(n);
   n.add<std::pair<int, std::string>>("pair");
   n.add<std::tuple<bool, double, Hit>>("tuple", [](Dice &dice, auto &x) {
      x = {dice.roll<bool>(), dice.roll<double>(), dice.roll<Hit>()};
   });
   n.add<Choice>("variant", rollChoice);
   n.add<std::vector<Choice>>("variants", [](Dice &dice, auto &x) {
      x.resize(dice.below(3));
      for (Choice &choice : x)
         rollChoice(dice, choice);
   });
   n.add<Track>("track");
   n.add<std::vector<Empty>>("empties");
   n.add<Marker>("marker");
   fillClusters(n);
   n.finish("types");
}

// Returns a field of type T once `change` has had its way with it.
template <class T>
NTuple::Field changed(const std::string &name, auto change)
{
   auto field = std::make_unique<ROOT::RField<T>>(name);
   change(*field);
   return field;
}

template <class T>
NTuple::Field storedAs(const std::string &name, const std::vector<std::vector<Column>> &representations)
{
   return changed<T>(name, [&](auto &field) { field.SetColumnRepresentatives(representations); });
}

template <class T>
void addNarrowReals(NTuple &n, const std::string &prefix)
{
   const auto anyMagnitude = [](Dice &dice, T &x) { x = std::ldexp(dice.between(-1, 1), dice.below(50) - 28); };
   const auto inRange = [](Dice &dice, T &x) { x = dice.below(9) ? dice.between(-0.3, 7.1) : 7; };
   n.add<T>(changed<T>(prefix + "half", [](auto &f) { f.SetHalfPrecision(); }), anyMagnitude).lossy = true;
   for (int bits : {10, 17, 31}) {
      auto field = changed<T>(prefix + "truncated" + std::to_string(bits), [=](auto &f) { f.SetTruncated(bits); });
      n.add<T>(std::move(field), anyMagnitude).lossy = true;
   }
   for (int bits : {1, 13, 32}) {
      auto field = changed<T>(prefix + "quantized" + std::to_string(bits), [=](auto &f) { f.SetQuantized(-0.3, 7.1, bits); });
      n.add<T>(std::move(field), inRange).lossy = true;
   }
}

void encodings()
{
   NTuple n("encodings");
   addNarrowReals<float>(n, "f32_");
   addNarrowReals<double>(n, "f64_");
   n.add<double>(ROOT::RFieldBase::Create("double32", "Double32_t").Unwrap()).lossy = true;
   n.add<std::vector<int>>(storedAs<std::vector<int>>("index32", {{Column::kIndex32}}));
   n.add<std::vector<int>>(storedAs<std::vector<int>>("splitIndex32", {{Column::kSplitIndex32}}));
   n.add<double>(storedAs<double>("changing", {{Column::kReal64}, {Column::kReal16}, {Column::kSplitReal32}})).lossy = true;
   n.add<std::string>(
      storedAs<std::string>("changingText", {{Column::kIndex32, Column::kChar}, {Column::kSplitIndex64, Column::kChar}}));
   for (int cluster = 0; cluster < 4; ++cluster) {
      n.fill(cluster == 0 ? 27 : 5);
      n.endCluster();
      n.represent("changing", (cluster + 1) % 3);
      n.represent("changingText", (cluster + 1) % 2);
   }
   n.finish("encodings");
}

void extended()
{
   NTuple n("extended");
   n.add<int>("early");
   n.fill(5);
   n.endCluster(true);
   n.fill(4);
   n.endCluster();
   n.fill(3);
   n.add<float>("number");
   n.add<std::string>("string");
   n.add<std::array<Hit, 2>>("hits");
   n.add<std::bitset<5>>("bitset");
   n.add<std::vector<std::vector<int>>>("lists");
   n.add<Choice>("variant", rollChoice, R"({"_0":[],"_1":[],"_2":[]})");
   n.add<float>(changed<float>("quantized", [](auto &f) { f.SetQuantized(-60, 70, 9); })).lossy = true;
   n.add<float>(storedAs<float>("changing", {{Column::kReal32}, {Column::kSplitReal32}}));
   n.fill(15);
   n.endCluster();
   n.represent("changing", 1);
   n.add<Track>("atCluster");
   n.fill(4);
   n.add<std::vector<double>>("neverFilled");
   n.finish("extended");
}

struct Jet {
   float pt = 0;
   std::int32_t charge = 0;
   MEMBERS(pt, charge)
};

NTuple::Field untypedJet(const std::string &name)
{
   std::vector<NTuple::Field> members;
   members.push_back(std::make_unique<ROOT::RField<float>>("pt"));
   members.push_back(std::make_unique<ROOT::RField<std::int32_t>>("charge"));
   return std::make_unique<ROOT::RRecordField>(name, std::move(members));
}

template <class T>
using Size = ROOT::RNTupleCardinality<T>;

void projections()
{
   NTuple n("projected");
   n.add<std::vector<Jet>>(ROOT::RVectorField::CreateUntyped("jets", untypedJet("_0")));
   n.add<Jet>(untypedJet("leading"));
   n.add<std::vector<float>>("alone");
   n.project<std::vector<float>>("Jet_pt", {{"Jet_pt", "jets"}, {"Jet_pt._0", "jets._0.pt"}});
   n.project<ROOT::RVec<int>>("Jet_charge", {{"Jet_charge", "jets"}, {"Jet_charge._0", "jets._0.charge"}});
   n.project<Size<std::uint64_t>>("nJet64", {{"nJet64", "jets"}});
   n.project<Size<std::uint32_t>>("nJet", {{"nJet", "jets"}});
   n.project<float>("leadingPt", {{"leadingPt", "leading.pt"}});
   fillClusters(n);
   n.finish("projected");
}

// With its checksum, a page of `tight` fills two keys so nearly that the position of the second calls for a third.
void spread()
{
   NTuple n("spread");
   n.options.SetEnablePageChecksums(true);
   n.options.SetMaxUnzippedPageSize(4096);
   ROOT::Internal::RNTupleWriteOptionsManip::SetMaxKeySize(n.options, 200);
   n.add<std::array<double, 3>>("loose");
   n.add<std::array<std::uint8_t, 13>>("tight");
   n.add<std::vector<Hit>>("hits");
   n.fill(30);
   n.finish("spread");
}

template <class T>
NTuple::Field streamerField(const std::string &name)
{
   return std::make_unique<ROOT::RStreamerField>(name, TClass::GetClass<T>()->GetName());
}

// Circles come only in the last cluster.
void rollDrawing(Dice &dice, Drawing &x)
{
   static int calls = 0;
   const auto shape = [&]() -> Shape * {
      if (dice.below(3) == 0)
         return nullptr;
      return calls > 50 ? new Circle(dice.roll<Circle>()) : new Shape(dice.roll<Shape>());
   };
   ++calls;
   x.title = dice.roll<std::string>();
   x.front = shape();
   x.back = dice.below(2) ? x.front : shape();
}

void streamed()
{
   Json::pointees<Shape, Circle>();
   NTuple n("streamed");
   n.add<Track>(streamerField<Track>("track"));
   n.add<Marker>(streamerField<Marker>("marker"));
   n.add<Box<int>>(streamerField<Box<int>>("intBox"));
   n.add<Box<unsigned long>>(streamerField<Box<unsigned long>>("longBox"));
   n.add<std::vector<Hit>>(streamerField<std::vector<Hit>>("hits"));
   n.add<Drawing>(streamerField<Drawing>("drawing"), rollDrawing);
   n.add<std::vector<Drawing>>(ROOT::RVectorField::CreateUntyped("drawings", streamerField<Drawing>("_0")),
                               [](Dice &dice, auto &x) {
                                  x.resize(dice.below(3));
                                  for (Drawing &drawing : x)
                                     rollDrawing(dice, drawing);
                               });
   fillClusters(n);
   n.finish("streamed");
}

// ROOT cannot read these back.
void unreadable()
{
   NTuple n("unreadable");
   const auto count = [next = 0](Dice &, auto &x) mutable { x.code = next++; };
   n.add<Secret>(streamerField<Secret>("secret"), count);
   n.add<Liar>(streamerField<Liar>("liar"), count);
   n.add<Box<Long64_t>>(streamerField<Box<Long64_t>>("box"), [](Dice &, auto &x) { x.content = -7; });
   n.fill(3);
   n.close();
}

} // namespace

void fixtures()
{
   types("none", 0);
   types("zstd", 505);
   encodings();
   extended();
   projections();
   spread();
   streamed();
   unreadable();
}
