// Inputs that pass the limits of 32-bit numbers. Value k of each long column is k % 251, which shows any wrapped index.
#include <TFile.h>
#include <TTree.h>

namespace {

constexpr int period = 251;

// 4.6 GB, uncompressed, in which the items of one list column number more than 2^32.
void writeLists()
{
   TFile file("lists.root", "RECREATE", "", 0);
   TTree tree("Events", "");
   Long64_t event = 0, k = 0;
   int n = 0;
   static unsigned char items[4096];
   tree.Branch("event", &event, "event/L");
   tree.Branch("n", &n, "n/I");
   tree.Branch("items", items, "items[n]/b");
   for (; event < 1150000; ++event) {
      n = 3950 + event % 101;
      for (int i = 0; i < n; ++i)
         items[i] = k++ % period;
      tree.Fill();
   }
   tree.Write();
}

// More than 2^31 entries, which LZ4 makes small.
void writeEntries()
{
   TFile file("entries.root", "RECREATE", "", 401);
   TTree tree("Events", "");
   unsigned char value = 0;
   tree.Branch("value", &value, "value/b", 1 << 20);
   for (Long64_t k = 0; k < 2200000000; ++k) {
      value = k % period;
      tree.Fill();
   }
   tree.Write();
}

} // namespace

void large()
{
   writeLists();
   writeEntries();
}
