// Every type of leaf in every shape, under each compression algorithm.
#include "fixture.h"

namespace {

constexpr int kMaxCount = 3;

// Adds a scalar, two fixed arrays and two arrays counted by n. `code` is what follows the slash in a leaf list.
template <class T>
void addShapes(fixture::Tree &tree, const std::string &name, const std::string &code, const int &n)
{
   struct Shapes {
      T scalar, fixed[3], matrix[2][3], counted[kMaxCount], rows[kMaxCount][2];
   };
   auto s = std::make_shared<Shapes>();
   auto add = [&](const char *suffix, const char *dims, auto &storage, auto view) {
      auto &p = tree.leaves(name + suffix, &storage, name + suffix + dims + '/' + code, view);
      p.roll = [s, &storage](fixture::Dice &dice) { dice.fill(storage); };
      p.lossy = code[0] == 'f' || code[0] == 'd';
   };
   add("", "", s->scalar, [s] { return s->scalar; });
   add("_fixed", "[3]", s->fixed, [s] { return std::span(s->fixed); });
   add("_matrix", "[2][3]", s->matrix, [s] { return std::span(s->matrix); });
   add("_counted", "[n]", s->counted, [s, &n] { return std::span(s->counted, n); });
   add("_rows", "[n][2]", s->rows, [s, &n] { return std::span(s->rows, n); });
}

void addText(fixture::Tree &tree, char *text)
{
   auto &p = tree.leaves("text", text, "text/C", [=] { return text; });
   p.roll = [=](fixture::Dice &dice) { strcpy(text, dice.roll<std::string>().c_str()); };
}

// The members of a leaf list follow one another with no padding.
struct Mixed {
   Double_t d;
   Long64_t l;
   Float_t f[2];
   Short_t s;
   UChar_t b;
   Bool_t o;
   MEMBERS(d, l, f, s, b, o)
};

struct WithArray {
   Int_t id, m;
   Float_t v[kMaxCount];
   void visit(fixture::Dice &dice)
   {
      VISIT(dice, id, v);
      dice.counter("m", m);
   }
   void visit(fixture::Json &json)
   {
      VISIT(json, id, m);
      json.counted("v", v, m);
   }
};

struct WithText {
   Int_t id;
   char label[300];
   void visit(fixture::Dice &dice)
   {
      dice.fill(id);
      strcpy(label, ("#" + dice.roll<std::string>()).c_str()); // ROOT cannot read back an empty one
   }
   void visit(fixture::Json &json)
   {
      json.member("id", id);
      json.member("label", std::string(label));
   }
};

void write(const std::string &algorithm, int compression)
{
   int n;
   char text[300] = "";
   Mixed mixed{};
   WithArray withArray{};
   WithText withText{};

   fixture::File file("leaves_" + algorithm, compression);
   auto &tree = file.tree("Leaves");
   tree.basketSize = 700; // ROOT does not compress much smaller ones
   tree.leaves("n", n, "n/I").roll = [&n](fixture::Dice &dice) { dice.counter("n", n); };
   addShapes<Char_t>(tree, "i8", "B", n);
   addShapes<UChar_t>(tree, "u8", "b", n);
   addShapes<Short_t>(tree, "i16", "S", n);
   addShapes<UShort_t>(tree, "u16", "s", n);
   addShapes<Int_t>(tree, "i32", "I", n);
   addShapes<UInt_t>(tree, "u32", "i", n);
   addShapes<Long64_t>(tree, "i64", "L", n);
   addShapes<ULong64_t>(tree, "u64", "l", n);
   addShapes<Long_t>(tree, "long", "G", n);
   addShapes<ULong_t>(tree, "ulong", "g", n);
   addShapes<Float_t>(tree, "f32", "F", n);
   addShapes<Double_t>(tree, "f64", "D", n);
   addShapes<Bool_t>(tree, "bool", "O", n);
   addShapes<Float16_t>(tree, "f16", "f", n);
   addShapes<Float16_t>(tree, "f16range", "f[-50,50,12]", n);
   addShapes<Float16_t>(tree, "f16bits", "f[0,0,8]", n);
   addShapes<Double32_t>(tree, "d32", "d", n);
   addShapes<Double32_t>(tree, "d32range", "d[-50,50,20]", n);
   addShapes<Double32_t>(tree, "d32bits", "d[0,0,10]", n);
   addText(tree, text);
   tree.leaves("mixed", mixed, "d/D:l/L:f[2]/F:s/S:b/b:o/O");
   tree.leaves("withArray", withArray, "id/I:m/I:v[m]/F");
   tree.leaves("withText", withText, "id/I:label/C");

   fixture::Dice dice(2);
   tree.fillRandomly(24, dice);
   tree->FlushBaskets();
   tree.fillRandomly(6, dice);
   file.finish("leaves");
}

} // namespace

void leaves()
{
   write("none", 0);
   write("zlib", 101);
   write("lzma", 204);
   write("lz4", 404);
   write("zstd", 505);
}
