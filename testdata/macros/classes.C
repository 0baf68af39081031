// Classes of many shapes: the same values at three split levels, and with collections streamed object by object.
#include <TVirtualStreamerInfo.h>

#include "fixture.h"

// No version: the file knows it by its checksum.
struct Point {
   float x = 0, y = 0;
   MEMBERS(x, y)
};

struct Empty {
   void visit(auto &) {}
};

struct Labelled {
   std::string label;
   short rank = 0;
   MEMBERS(label, rank)
   ClassDefNV(Labelled, 3)
};

struct Hit : TObject {
   int cell = 0;
   double energy = 0;
   int cache = 7; //!
   MEMBERS(cell, energy)
   ClassDefOverride(Hit, 2)
};

struct Cluster : Hit, Labelled, Empty {
   Point centre;
   std::vector<short> shares;
   void visit(auto &v)
   {
      Hit::visit(v);
      Labelled::visit(v);
      VISIT(v, centre, shares);
   }
   ClassDefOverride(Cluster, 1)
};

struct Track : Labelled {
   struct Fit {
      double chi2 = 0;
      Point origin;
      MEMBERS(chi2, origin)
   };
   Fit fit;
   float covariance[2][2] = {};
   TString detector;
   std::vector<Hit> hits;
   std::vector<Point> path;
   void visit(auto &v)
   {
      Labelled::visit(v);
      VISIT(v, fit, covariance, detector, hits, path);
   }
};

enum Colour { kNoColour, kLight, kDark };
enum class Side : short { kLeft, kMiddle, kRight };

struct Numbers {
   bool o = false;
   char i8 = 0;
   unsigned char u8 = 0;
   short i16 = 0;
   unsigned short u16 = 0;
   int i32 = 0;
   unsigned u32 = 0;
   long l = 0;
   unsigned long ul = 0;
   Long64_t i64 = 0;
   ULong64_t u64 = 0;
   float f32 = 0;
   double f64 = 0;
   Colour colour = kNoColour;
   Side side = Side::kLeft;
   std::vector<Colour> colours;
   MEMBERS(o, i8, u8, i16, u16, i32, u32, l, ul, i64, u64, f32, f64, colour, side, colours)
};

struct Arrays {
   int fixed[3] = {};
   double matrix[2][3] = {};
   bool flags[2] = {};
   char code[4] = {};
   int n = 0;
   float *weights = nullptr; //[n]
   Long64_t *ids = nullptr;  //[n]
   void visit(auto &v)
   {
      VISIT(v, fixed, matrix, flags, code);
      v.counter("n", n);
      v.counted("weights", weights, n);
      v.counted("ids", ids, n);
   }
};

struct Packed {
   Double32_t d = 0;
   Double32_t dRange = 0;     //[-50,50]
   Double32_t dRangeBits = 0; //[-50,50,12]
   Double32_t dBits = 0;      //[0,0,10]
   Double32_t dAngle = 0;     //[-pi,pi,16]
   Double32_t dFixed[2] = {};
   Double32_t dFixedRange[3] = {}; //[-50,50,18]
   Float16_t f = 0;
   Float16_t fRange = 0;     //[-50,50]
   Float16_t fRangeBits = 0; //[-50,50,10]
   Float16_t fMantissa = 0;  //[0,0,6]
   Float16_t fFixed[2] = {};
   Float16_t fFixedRange[3] = {}; //[-50,50,14]
   std::vector<Double32_t> dVector;
   std::vector<Float16_t> fVector;
   MEMBERS(d, dRange, dRangeBits, dBits, dAngle, dFixed, dFixedRange, f, fRange, fRangeBits, fMantissa, fFixed,
           fFixedRange, dVector, fVector)
};

struct PackedCounted {
   int n = 0;
   Double32_t *d = nullptr;      //[n]
   Double32_t *dRange = nullptr; //[n][-50,50,16]
   Float16_t *f = nullptr;       //[n]
   Float16_t *fRange = nullptr;  //[n][-50,50,16]
   void visit(auto &v)
   {
      v.counter("n", n);
      v.counted("d", d, n);
      v.counted("dRange", dRange, n);
      v.counted("f", f, n);
      v.counted("fRange", fRange, n);
   }
};

struct Event {
   int number = 0;
   Empty nothing;
   Cluster seed;
   TString title;
   std::string note;
   std::vector<Track> tracks;
   std::vector<std::vector<Point>> outlines;
   std::map<int, Point> corners;
   std::map<std::string, Track> named;
   std::pair<int, Point> best;
   MEMBERS(number, nothing, seed, title, note, tracks, outlines, corners, named, best)
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector<Point>+;
#pragma link C++ class std::vector<std::vector<Point>>+;
#pragma link C++ class std::vector<Hit>+;
#pragma link C++ class std::vector<Cluster>+;
#pragma link C++ class std::vector<Track>+;
#pragma link C++ class std::vector<Colour>+;
#pragma link C++ class std::vector<Empty>+;
#pragma link C++ class std::vector<Numbers>+;
#pragma link C++ class std::vector<Arrays>+;
#pragma link C++ class std::vector<Packed>+;
#pragma link C++ class std::vector<Double32_t>+;
#pragma link C++ class std::vector<Float16_t>+;
#pragma link C++ class std::pair<int,Point>+;
#pragma link C++ class std::pair<std::string,Track>+;
#pragma link C++ class std::map<int,Point>+;
#pragma link C++ class std::map<std::string,Track>+;
#endif

static void writeClasses(const std::string &variant, int split)
{
   fixture::File file("classes_" + variant);
   auto &tree = file.tree("Classes");
   tree.split = split;
   tree.basketSize = 2000;
   tree.random<Event>("event");
   tree.random<Event>("dotted.");
   tree.random<Cluster>("cluster.");
   tree.random<Empty>("empty");
   tree.random<Numbers>("numbers");
   tree.random<Arrays>("arrays.");
   tree.random<Packed>("packed.").lossy = true;
   tree.random<PackedCounted>("packedCounted.").lossy = true;
   tree.random<std::vector<Track>>("trackList");
   tree.random<std::vector<Cluster>>("clusterList.");
   tree.random<std::vector<Empty>>("emptyList");
   tree.random<std::vector<Numbers>>("numbersList");
   tree.random<std::vector<Arrays>>("arraysList");
   tree.random<std::vector<Packed>>("packedList").lossy = true;
   tree.random<std::map<int, Point>>("pointMap");

   fixture::Dice dice(4);
   tree.fillRandomly(10, dice);
   file.finish("classes");
}

void classes(bool objectWise = false)
{
   if (objectWise) {
      TVirtualStreamerInfo::SetStreamMemberWise(false);
      writeClasses("objectwise", 0);
      return;
   }
   for (int split : {0, 1, 99})
      writeClasses("split" + std::to_string(split), split);
}
