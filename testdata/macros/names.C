// Names that clash, or that mean something in a path, a glob or an HDF5 attribute.
#include "fixture.h"

namespace {

struct Position {
   float x, y;
   MEMBERS(x, y)
};

} // namespace

void names()
{
   std::list<int> numbers;
   Position start, stop;
   double twin;
   fixture::Dice dice(15);

   fixture::File file("names");
   auto &tree = file.tree("Names");
   tree.leaves("twin", numbers.emplace_back(), "twin/I");
   tree.leaves("twin", twin, "twin/D");
   tree.leaves("twin~2", numbers.emplace_back(), "value/I");
   tree.leaves("start", start, "x/F:y/F");
   tree.leaves("stop", stop, "x/F:y/F");
   for (const char *name : {"dE/dx", "a,b", "with space", "p[0]", "f(x)", "{set}", "50%", "%2F", "~tilde", ".", "..",
                            "*", "Δφ", "énergie", "cumulative_length"})
      tree.leaves(name, numbers.emplace_back(), "value/I");
   tree.random<std::vector<float>>("hits/layer, 1");
   tree.fillRandomly(4, dice);

   for (const char *name : {"in/out", "a, b [c] {d}", "100% ~done", "Ereignisse_μ", "_root2h5"}) {
      auto &other = file.tree(name);
      other.leaves("n", numbers.emplace_back(), "n/I");
      other.fillRandomly(2, dice);
   }
   file.finish("names");
}
