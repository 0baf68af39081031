// Prints values in memory in the JSON form that ../README.md describes.
#pragma once

#include <TClass.h>
#include <TString.h>

#include <bitset>
#include <cmath>
#include <map>
#include <span>
#include <string>
#include <typeindex>

#include "members.h"

namespace fixture {

inline bool isUtf8(std::string_view text)
{
   constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
   for (size_t i = 0; i < text.size();) {
      const unsigned char lead = text[i++];
      const int length = std::countl_one(lead);
      if (length == 0)
         continue;
      if (length == 1 || length > 4)
         return false;
      char32_t code = lead & (0x7f >> length);
      for (int k = 1; k < length; ++k, ++i) {
         if (i == text.size() || (text[i] & 0xc0) != 0x80)
            return false;
         code = code << 6 | (text[i] & 0x3f);
      }
      if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
         return false;
   }
   return true;
}

inline std::string quote(std::string_view text)
{
   const bool utf8 = isUtf8(text);
   std::string out;
   for (unsigned char c : text) {
      if (!utf8)
         out += Form("%02x", c);
      else if (c < ' ' || c == '"' || c == '\\')
         out += Form("\\u%04x", c);
      else
         out += c;
   }
   return utf8 ? '"' + out + '"' : "{\"hex\":\"" + out + "\"}";
}

// Holds the text of one product in one entry.
class Json {
public:
   std::string text;
   bool unordered = false; // whether it met a container whose order is an accident

   // Declares the classes that pointers may lead to.
   template <class... T>
   static void pointees()
   {
      ((Pointees()[typeid(T)] = [](Json &json, void *object) { json.members(*static_cast<T *>(object)); }), ...);
   }

   template <class T>
   void value(const T &x)
   {
      if constexpr (requires { print(*this, x); })
         print(*this, x);
      else if constexpr (std::is_same_v<T, bool>)
         text += x ? "true" : "false";
      else if constexpr (std::is_enum_v<T>)
         value(static_cast<std::underlying_type_t<T>>(x));
      else if constexpr (std::is_integral_v<T>)
         text += std::to_string(x);
      else if constexpr (std::is_floating_point_v<T>)
         real(x);
      else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, TString>)
         text += quote(std::string_view(x));
      else if constexpr (std::is_same_v<T, char *>)
         text += quote(x ? x : "");
      else if constexpr (std::is_pointer_v<T>)
         pointer(x);
      else if constexpr (requires { std::begin(x); })
         items(x);
      else
         object(x);
   }

   template <size_t N>
   void value(const std::bitset<N> &bits)
   {
      bool flags[N];
      for (size_t i = 0; i < N; ++i)
         flags[i] = bits[i];
      items(flags);
   }

   template <class T>
   void items(const T &range)
   {
      unordered |= requires { typename T::hasher; };
      text += '[';
      for (const auto &item : range) {
         separate();
         value(item);
      }
      text += ']';
   }

   void member(const std::string &name, const auto &x)
   {
      separate();
      text += quote(name) + ':';
      value(x);
   }

   void counter(const std::string &name, auto count) { member(name, count); }

   void counted(const std::string &name, const auto *first, size_t count)
   {
      member(name, std::span(first, first ? count : 0));
   }

   // Prints an object as the class that it really has, which must be among the pointees.
   template <class T>
   void dynamicObject(const T &x)
   {
      text += '{';
      Pointees().at(typeid(x))(*this, addressOf(&x));
      text += '}';
   }

private:
   std::map<void *, size_t> fIds;

   static std::map<std::type_index, void (*)(Json &, void *)> &Pointees()
   {
      static std::map<std::type_index, void (*)(Json &, void *)> table;
      return table;
   }

   template <class T>
   static void *addressOf(const T *p)
   {
      if constexpr (std::is_polymorphic_v<T>)
         return dynamic_cast<void *>(const_cast<T *>(p));
      else
         return const_cast<T *>(p);
   }

   void separate()
   {
      if (text.back() != '[' && text.back() != '{')
         text += ',';
   }

   void real(double x)
   {
      if (std::isnan(x))
         text += "\"NaN\"";
      else if (std::isinf(x))
         text += x > 0 ? "\"Infinity\"" : "\"-Infinity\"";
      else
         text += Form("%.17g", x);
   }

   template <class T>
   void members(T &x)
   {
      if constexpr (requires { x.first; })
         visitNamed(*this, "first, second", x.first, x.second);
      else if constexpr (requires { x.visit(*this); })
         x.visit(*this);
      else
         describe(*this, x);
   }

   template <class T>
   void object(const T &x)
   {
      text += '{';
      members(const_cast<T &>(x));
      text += '}';
   }

   template <class T>
   void pointer(const T *p)
   {
      if (!p) {
         text += "null";
         return;
      }
      const auto [known, isNew] = fIds.emplace(addressOf(p), fIds.size());
      text += '{';
      if (isNew) {
         member("@class", std::string(TClass::GetClass(typeid(*p))->GetName()));
         member("@id", known->second);
         Pointees().at(typeid(*p))(*this, known->first);
      } else {
         member("@ref", known->second);
      }
      text += '}';
   }
};

template <class T>
Json toJson(const T &x)
{
   Json json;
   json.value(x);
   return json;
}

} // namespace fixture
