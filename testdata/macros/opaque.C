// Classes with hand-written Streamers, among ordinary ones.
#include <TArrayC.h>
#include <TBuffer.h>
#include <TFile.h>
#include <TStreamerInfo.h>
#include <TTree.h>

#include <string>

// Writes a length of one byte and then the text, with no version or byte count.
struct Secret {
   std::string text; //!
   ClassDefNV(Secret, 1)
};

void Secret::Streamer(TBuffer &buffer)
{
   UChar_t length = text.size();
   if (buffer.IsReading()) {
      buffer >> length;
      text.resize(length);
      buffer.ReadFastArray(text.data(), length);
   } else {
      buffer << length;
      buffer.WriteFastArray(text.data(), length);
   }
}

// Its streamer info promises an int and a float. After the usual header, it writes a double and a short.
struct Liar {
   int count = 0;
   float mean = 0;
   ClassDefNV(Liar, 1)
};

void Liar::Streamer(TBuffer &buffer)
{
   Double_t wide = mean;
   Short_t narrow = count;
   if (buffer.IsReading()) {
      buffer.ReadVersion();
      buffer >> wide >> narrow;
      mean = wide;
      count = narrow;
   } else {
      const UInt_t start = buffer.WriteVersion(Class(), true);
      buffer << wide << narrow;
      buffer.SetByteCount(start, true);
   }
}

struct Plain {
   int a = 0;
   double b = 0;
};

struct HoldsSecret {
   int before = 0;
   Secret secret;
   int after = 0;
};

struct HoldsLiar {
   int before = 0;
   Liar liar;
   int after = 0;
};

#ifdef __ROOTCLING__
#pragma link C++ class Secret-;
#pragma link C++ class Liar-;
#endif

// Takes a class's streamer info off the list of those that the file will store.
static void forget(TFile &file, TClass &type)
{
   file.GetClassIndex()->AddAt(0, type.GetStreamerInfo()->GetNumber());
}

void opaque()
{
   int id;
   Plain plain;
   Secret secret;
   Liar liar;
   HoldsSecret holdsSecret;
   HoldsLiar holdsLiar;

   TFile file("opaque.root", "RECREATE");
   TTree tree("Events", "");
   tree.Branch("id", &id);
   tree.Branch("secret", &secret, 32000, 0);
   tree.Branch("secretSplit.", &holdsSecret, 32000, 99);
   tree.Branch("secretUnsplit.", &holdsSecret, 32000, 0);
   tree.Branch("liar", &liar, 32000, 0);
   tree.Branch("liarSplit.", &holdsLiar, 32000, 99);
   tree.Branch("liarUnsplit.", &holdsLiar, 32000, 0);
   tree.Branch("plain.", &plain, 32000, 99);
   for (id = 0; id < 5; ++id) {
      plain = {id, id + 0.5};
      secret.text = std::string(id, 'x');
      liar = {id, id + 0.25f};
      holdsSecret = {10 + id, secret, 20 + id};
      holdsLiar = {10 + id, liar, 20 + id};
      tree.Fill();
   }
   tree.Write();
   forget(file, *Secret::Class());
}
