// Fills values of any type from a seeded generator.
#pragma once

#include <TString.h>

#include <bitset>
#include <random>
#include <string>

#include "members.h"

namespace fixture {

class Dice {
public:
   explicit Dice(unsigned seed) : fEngine(seed) {}

   // Returns an integer in [0, n).
   int below(int n) { return fEngine() % n; }

   // Returns a number in [low, high).
   double between(double low, double high) { return low + (high - low) * (fEngine() >> 11) * 0x1p-53; }

   template <class T>
   T roll()
   {
      T x{};
      fill(x);
      return x;
   }

   template <class T>
   void fill(T &x)
   {
      if constexpr (std::is_same_v<T, bool>)
         x = below(2);
      else if constexpr (std::is_enum_v<T>)
         x = T(below(3));
      else if constexpr (std::is_integral_v<T>)
         x = below(4) ? T(below(100)) : T(fEngine());
      else if constexpr (std::is_floating_point_v<T>)
         x = below(4) ? (below(800) - 400) / 8.0 : between(-50, 50);
      else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, TString>)
         x = word();
      else if constexpr (requires { x.visit(*this); })
         x.visit(*this);
      else if constexpr (requires { x.first; })
         visitNamed(*this, "first, second", x.first, x.second);
      else if constexpr (requires { x.clear(); })
         refill(x);
      else
         for (auto &item : x)
            fill(item);
   }

   template <size_t N>
   void fill(std::bitset<N> &bits)
   {
      for (size_t i = 0; i < N; ++i)
         bits[i] = below(2);
   }

   void member(const std::string &, auto &x) { fill(x); }

   void counter(const std::string &, auto &count) { count = below(kMaxItems + 1); }

   template <class T>
   void counted(const std::string &, T *&first, size_t count)
   {
      first = count ? new T[count] : nullptr; // never freed, so that its class may be copied
      for (size_t i = 0; i < count; ++i)
         fill(first[i]);
   }

private:
   static constexpr int kMaxItems = 3;
   std::mt19937_64 fEngine;

   // A few words are long enough for ROOT's five-byte form of a length.
   std::string word()
   {
      if (below(50) == 0)
         return std::string(254 + below(3), 'A' + below(26));
      std::string text(below(7), ' ');
      for (char &c : text)
         c = 'a' + below(26);
      return text;
   }

   template <class T>
   void refill(T &container)
   {
      container.clear();
      for (int n = below(kMaxItems + 1); n > 0; --n) {
         if constexpr (requires { typename T::mapped_type; })
            container.insert(roll<std::pair<typename T::key_type, typename T::mapped_type>>());
         else
            container.insert(container.end(), roll<typename T::value_type>());
      }
   }
};

} // namespace fixture
