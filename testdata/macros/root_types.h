// How Json prints ROOT's own classes, whose members have the names that their streamer infos give.
#pragma once

#include <TArray.h>
#include <TBits.h>
#include <TClonesArray.h>
#include <TDatime.h>
#include <TLorentzVector.h>
#include <TNamed.h>
#include <TObjString.h>

#include "json.h"

namespace fixture {

inline void describe(Json &json, TNamed &x)
{
   json.member("fName", TString(x.GetName()));
   json.member("fTitle", TString(x.GetTitle()));
}

inline void describe(Json &json, TObjString &x)
{
   json.member("fString", x.GetString());
}

inline void describe(Json &json, TVector3 &x)
{
   json.member("fX", x.X());
   json.member("fY", x.Y());
   json.member("fZ", x.Z());
}

inline void describe(Json &json, TLorentzVector &x)
{
   json.member("fP", x.Vect());
   json.member("fE", x.E());
}

inline void describe(Json &json, TDatime &x)
{
   const UInt_t day = (x.GetYear() - 1995) << 9 | x.GetMonth() << 5 | x.GetDay();
   json.member("fDatime", day << 17 | x.GetHour() << 12 | x.GetMinute() << 6 | x.GetSecond());
}

inline void describe(Json &json, TBits &x)
{
   std::vector<UChar_t> bytes(x.GetNbytes());
   for (UInt_t bit = 0; bit < x.GetNbits(); ++bit)
      bytes[bit / 8] |= x.TestBitNumber(bit) << bit % 8;
   json.member("fNbits", x.GetNbits());
   json.member("fNbytes", x.GetNbytes());
   json.member("fAllBits", bytes);
}

template <std::derived_from<TArray> T>
void print(Json &json, const T &x)
{
   json.items(std::span(x.GetArray(), x.GetSize()));
}

// An item of a TClonesArray, which is an object and not a pointer.
struct Clone {
   const TObject *object;
};

inline void print(Json &json, const Clone &x)
{
   json.dynamicObject(*x.object);
}

template <std::derived_from<TSeqCollection> T>
void print(Json &json, const T &x)
{
   std::vector<std::conditional_t<std::is_same_v<T, TClonesArray>, Clone, const TObject *>> items;
   // A list's GetLast is the first place of its last item, which may be there twice.
   for (int i = 0; i < (std::derived_from<T, TList> ? x.GetSize() : x.GetLast() + 1); ++i)
      items.push_back({x.At(i)});
   json.items(items);
}

} // namespace fixture
