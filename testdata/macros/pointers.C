// Pointers: null, shared, cyclic and polymorphic.
//
// ROOT keeps identity within one branch only. In the tree Pointers, all sharing is within one member, so every
// split level stores the same graph. The tree Identity has the cases that depend on the level.
#include "fixture.h"

struct Node {
   int value = 0;
   Node *next = nullptr;
   MEMBERS(value, next)
};

struct Shape {
   virtual ~Shape() = default;
   int colour = 0;
   MEMBERS(colour)
};

struct Circle : Shape {
   double radius = 0;
   void visit(auto &v) { VISIT(v, colour, radius); }
};

struct Group : Shape {
   std::string name;
   std::vector<Shape *> parts;
   void visit(auto &v) { VISIT(v, colour, name, parts); }
};

struct Tag : TObject {
   int code = 0;
   MEMBERS(code)
   ClassDefOverride(Tag, 1)
};

struct Pointers {
   Node *maybe = nullptr;
   Node *chain = nullptr;
   Node *ring = nullptr;
   Shape *shape = nullptr;
   Shape *never = nullptr;
   TObject *tag = nullptr;
   Node *pair[2] = {};
   std::vector<Shape *> shapes;
   MEMBERS(maybe, chain, ring, shape, never, tag, pair, shapes)
};

// A pointer marked with an arrow is never null. ROOT stores its object in place, as if it were a member.
struct Arrows {
   Circle *circle = new Circle; //->
   Tag *tag = new Tag;          //->
   void visit(auto &v)
   {
      v.member("circle", *circle);
      v.member("tag", *tag);
   }
};

struct Twins {
   Node *left = nullptr;
   Node *right = nullptr;
};

struct Owner {
   int value = 0;
   Owner *self = nullptr;
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector<Shape*>+;
#pragma link C++ class std::vector<Node>+;
#endif

namespace {

Node *chain(int length, int value)
{
   return length ? new Node{value, chain(length - 1, value + 1)} : nullptr;
}

Node *ring(int length, int value)
{
   Node *head = chain(length, value), *tail = head;
   while (tail->next)
      tail = tail->next;
   return tail->next = head;
}

Circle *circle(int colour)
{
   auto *x = new Circle;
   x->colour = colour;
   x->radius = colour + 0.5;
   return x;
}

// A group that holds one circle twice, and itself.
Group *group(int colour)
{
   auto *x = new Group;
   x->colour = colour;
   x->name = "group" + std::to_string(colour);
   Shape *shared = circle(colour + 1);
   x->parts = {shared, nullptr, shared, x};
   return x;
}

Shape *shape(int i)
{
   switch (i % 4) {
   case 0: return nullptr;
   case 1: return circle(i);
   case 2: return group(i);
   default: return new Shape(*circle(i));
   }
}

std::vector<Shape *> shapes(int i)
{
   std::vector<Shape *> list;
   for (int k = 0; k < i % 5; ++k)
      list.push_back(shape(i + k));
   if (list.size() > 1)
      list.push_back(list[1]);
   return list;
}

Pointers graph(int i)
{
   Pointers x;
   x.maybe = chain(i % 2, i);
   x.chain = chain(i % 4, 10 * i);
   x.ring = ring(1 + i % 3, 100 * i);
   x.shape = shape(i);
   if (i % 3) {
      auto *tag = new Tag;
      tag->code = -i;
      x.tag = tag;
   }
   x.pair[0] = chain(1, i);
   x.pair[1] = i % 2 ? x.pair[0] : nullptr;
   x.shapes = shapes(i);
   return x;
}

void fillPointers(fixture::Tree &tree)
{
   Pointers pointers;
   std::vector<Shape *> list;
   std::vector<Node> heads;
   tree.object("pointers.", pointers);
   tree.object("shapeList", list);
   tree.object("heads", heads);
   tree.random<Arrows>("arrows.");
   fixture::Dice dice(12);
   for (int i = 0; i < 8; ++i) {
      tree.roll(dice);
      pointers = graph(i);
      list = shapes(i + 1);
      heads.assign(i % 3, Node{i, chain(i % 4, -i)});
      tree.fill();
   }
}

// In entry i, both twins lead to one node of value i, and the owner, of value i, points at itself.
void writeIdentity(int split)
{
   Twins twins;
   Owner owner;
   owner.self = &owner;
   TTree tree("Identity", "");
   tree.Branch("twins.", &twins, 32000, split);
   tree.Branch("owner.", &owner, 32000, split);
   for (int i = 0; i < 3; ++i) {
      twins.left = twins.right = chain(1, i);
      owner.value = i;
      tree.Fill();
   }
   tree.Write();
}

} // namespace

void pointers()
{
   fixture::Json::pointees<Node, Shape, Circle, Group, Tag>();
   for (int split : {0, 99}) {
      fixture::File file("pointers_split" + std::to_string(split));
      writeIdentity(split);
      auto &tree = file.tree("Pointers");
      tree.split = split;
      fillPointers(tree);
      file.finish("pointers");
   }
}
