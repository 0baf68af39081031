// The first of two releases; see versions.h.
#include "versions.h"

struct Muon {
   float pt = 0;
   int charge = 0;
   MEMBERS(pt, charge)
   ClassDefNV(Muon, 2)
};

struct Vertex {
   float z = 0;
   MEMBERS(z)
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector<Muon>+;
#pragma link C++ class std::vector<Vertex>+;
#pragma link C++ class Holder<Muon>+;
#endif

void versions_old()
{
   std::ofstream("versions.part") << writeRelease<Muon, Vertex>("Old", "RECREATE");
}
