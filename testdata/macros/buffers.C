// What TBufferFile writes for each object of a fixture's tree, whose macro has to be loaded first.
//
// STEM.buffers has one line for each product and entry: the name, the entry and the bytes in hex.
#include <TBranch.h>
#include <TBufferFile.h>
#include <TClass.h>
#include <TFile.h>
#include <TTree.h>

#include <fstream>

void buffers(const std::string &stem, const char *treeName)
{
   TFile file((stem + ".root").c_str());
   std::ofstream out(stem + ".buffers");
   for (TObject *object : *file.Get<TTree>(treeName)->GetListOfBranches()) {
      auto *branch = static_cast<TBranch *>(object);
      TClass *cls = TClass::GetClass(branch->GetClassName());
      for (Long64_t entry = 0; entry < branch->GetEntries(); ++entry) {
         // A fresh object each time, which is never freed, since pointers may share what they lead to.
         void **product = new void *(nullptr);
         branch->SetAddress(product);
         branch->GetEntry(entry);
         TBufferFile buffer(TBuffer::kWrite);
         const bool isText = cls == TString::Class() || !strcmp(cls->GetName(), "string");
         if (isText || cls->HasCustomStreamerMember())
            cls->Streamer(*product, buffer);
         else
            cls->WriteBuffer(buffer, *product);
         out << branch->GetName() << ' ' << entry << ' ';
         for (int i = 0; i < buffer.Length(); ++i)
            out << Form("%02x", static_cast<unsigned char>(buffer.Buffer()[i]));
         out << '\n';
      }
   }
}
