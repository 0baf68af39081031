// Values that a careless conversion changes.
#include <bit>
#include <limits>

#include "fixture.h"

using namespace std::string_literals;

namespace {

constexpr int kEntries = 8;
using Signed = std::numeric_limits<Long64_t>;

// A quiet NaN with a payload, a signalling one, a negative one, infinities, -0, the least and the greatest.
constexpr UInt_t kFloats[kEntries] = {0x7fc12345, 0x7f800001, 0xffffffff, 0x7f800000,
                                      0xff800000, 0x80000000, 0x00000001, 0x7f7fffff};
constexpr ULong64_t kDoubles[kEntries] = {0x7ff8000000012345, 0x7ff0000000000001, 0xffffffffffffffff,
                                          0x7ff0000000000000, 0xfff0000000000000, 0x8000000000000000,
                                          0x0000000000000001, 0x7fefffffffffffff};
constexpr Long64_t kIntegers[kEntries] = {Signed::min(), Signed::max(),   -1,        0,
                                          1ll << 32,     (1ll << 53) + 1, 1ll << 31, -(1ll << 53) - 1};
const std::string kStrings[kEntries] = {
   "", "a\0b"s, "\0"s, "\xff\xfe", "cut \xe2\x82", "π ≈ 3 \"\\\n", std::string(255, 'x'), std::string(70000, 'y')};

} // namespace

void values()
{
   Char_t letter, letters[4], counted[4], cString[300];
   int n;
   float f32;
   double f64;
   Long64_t i64;
   ULong64_t u64;
   std::string string;
   TString tstring;
   std::vector<std::string> strings;
   std::vector<char> bytes;
   std::vector<float> floats;

   fixture::File file("values");
   auto &tree = file.tree("Values");
   tree.split = 0;
   tree.leaves("letter", letter, "letter/B");
   tree.leaves("letters", letters, "letters[4]/B");
   tree.leaves("n", n, "n/I");
   tree.leaves("counted", counted, "counted[n]/B", [&] { return std::span(counted, n); });
   tree.object("bytes", bytes);
   tree.leaves("cString", cString, "cString/C", [&] { return &cString[0]; });
   tree.object("string", string);
   tree.object("tstring", tstring);
   tree.object("strings", strings);
   tree.leaves("f32", f32, "f32/F");
   tree.leaves("f64", f64, "f64/D");
   tree.object("floats", floats);
   tree.leaves("i64", i64, "i64/L");
   tree.leaves("u64", u64, "u64/l");

   for (int i = 0; i < kEntries; ++i) {
      const Char_t mixed[] = {Char_t('A' + i), 0, -128, 127};
      letter = mixed[i % 4];
      n = i % 5;
      std::ranges::copy(mixed, letters);
      std::ranges::copy(mixed, counted);
      bytes.assign(mixed, mixed + n);
      string = kStrings[i].substr(0, 256);
      tstring = TString().Append(kStrings[i].data(), kStrings[i].size());
      strings = {string.c_str(), "end"}; // ROOT ends the strings of a container at a NUL
      strcpy(cString, string.c_str());
      f32 = std::bit_cast<float>(kFloats[i]);
      f64 = std::bit_cast<double>(kDoubles[i]);
      floats = {f32};
      u64 = i64 = kIntegers[i];
      tree.fill();
   }
   file.finish("values");
}
