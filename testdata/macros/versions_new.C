// The second of two releases; see versions.h. Members are added, dropped and widened.
#include "versions.h"

struct Muon {
   std::string station;
   double pt = 0;
   MEMBERS(station, pt)
   ClassDefNV(Muon, 3)
};

struct Vertex {
   short tracks = 0;
   double z = 0;
   MEMBERS(tracks, z)
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector<Muon>+;
#pragma link C++ class std::vector<Vertex>+;
#pragma link C++ class Holder<Muon>+;
#endif

void versions_new()
{
   const std::string trees = writeRelease<Muon, Vertex>("New", "UPDATE");
   fixture::writeJson("versions", fixture::readText("versions.part") + ",\n" + trees);
}
