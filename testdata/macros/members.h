// How a class shows its persistent members to a visitor: Json prints them, Dice fills them.
//
// A plain class says MEMBERS(a, b). One with bases or counted arrays writes `visit` itself.
#pragma once

#include <sstream>
#include <string>

#define VISIT(visitor, ...) fixture::visitNamed(visitor, #__VA_ARGS__, __VA_ARGS__)

#define MEMBERS(...) \
   void visit(auto &visitor) { VISIT(visitor, __VA_ARGS__); }

namespace fixture {

// Calls visitor.member(name, value) for each value, given their names as "a, b, c".
template <class Visitor, class... T>
void visitNamed(Visitor &visitor, const char *names, T &...values)
{
   std::istringstream list(names);
   std::string name;
   ((std::getline(list >> std::ws, name, ','), visitor.member(name, values)), ...);
}

} // namespace fixture
