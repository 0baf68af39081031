// Standard containers and strings as top-level branches.
#include <map>
#include <set>

#include "fixture.h"

using std::map, std::pair, std::set, std::string, std::vector;

#ifdef __ROOTCLING__
#pragma link C++ class vector<vector<float>>+;
#pragma link C++ class vector<vector<bool>>+;
#pragma link C++ class vector<vector<string>>+;
#pragma link C++ class vector<vector<int>>+;
#pragma link C++ class vector<vector<vector<int>>>+;
#pragma link C++ class vector<set<int>>+;
#pragma link C++ class vector<pair<int,float>>+;
#pragma link C++ class vector<map<int,double>>+;
#pragma link C++ class set<string>+;
#pragma link C++ class map<int,vector<short>>+;
#pragma link C++ class map<int,vector<vector<float>>>+;
#pragma link C++ class map<string,vector<string>>+;
#pragma link C++ class map<int,set<int>>+;
#pragma link C++ class map<string,map<int,double>>+;
#pragma link C++ class pair<int,vector<short>>+;
#pragma link C++ class pair<int,vector<vector<float>>>+;
#pragma link C++ class pair<string,vector<string>>+;
#pragma link C++ class pair<int,set<int>>+;
#pragma link C++ class pair<string,map<int,double>>+;
#endif

void containers()
{
   fixture::File file("containers");
   auto &tree = file.tree("Containers");
   tree.basketSize = 600;
   tree.random<string>("string");
   tree.random<TString>("tstring");
   tree.random<vector<bool>>("vector_bool");
   tree.random<vector<char>>("vector_char");
   tree.random<vector<unsigned short>>("vector_ushort");
   tree.random<vector<int>>("vector_int");
   tree.random<vector<long>>("vector_long");
   tree.random<vector<ULong64_t>>("vector_ulong64");
   tree.random<vector<float>>("vector_float");
   tree.random<vector<double>>("vector_double");
   tree.random<vector<string>>("vector_string");
   tree.random<vector<TString>>("vector_tstring");
   tree.random<vector<vector<float>>>("vector_vector_float");
   tree.random<vector<vector<bool>>>("vector_vector_bool");
   tree.random<vector<vector<string>>>("vector_vector_string");
   tree.random<vector<vector<vector<int>>>>("vector_vector_vector_int");
   tree.random<vector<set<int>>>("vector_set_int");
   tree.random<vector<pair<int, float>>>("vector_pair");
   tree.random<vector<map<int, double>>>("vector_map");
   tree.random<set<int>>("set_int");
   tree.random<set<string>>("set_string");
   for (int split : {99, 0}) {
      const string suffix = split ? "" : "_unsplit";
      tree.split = split;
      tree.random<map<int, double>>("map_int_double" + suffix);
      tree.random<map<string, int>>("map_string_int" + suffix);
      tree.random<map<string, string>>("map_string_string" + suffix);
      tree.random<map<int, vector<short>>>("map_int_vector" + suffix);
      tree.random<map<int, vector<vector<float>>>>("map_int_vector_vector" + suffix);
      tree.random<map<string, vector<string>>>("map_string_vector_string" + suffix);
      tree.random<map<int, set<int>>>("map_int_set" + suffix);
      tree.random<map<string, map<int, double>>>("map_string_map" + suffix);
   }

   fixture::Dice dice(3);
   tree.fillRandomly(15, dice);
   file.finish("containers");
}
