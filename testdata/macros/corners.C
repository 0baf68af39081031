// Members that are easy to mistake for others, and what a file can hold besides branches and keys.
// Everything is a function of the entry, i. The file is not compressed, so that fuzzing reaches every parser.
#include <TClonesArray.h>
#include <TFile.h>
#include <TObjString.h>
#include <TTree.h>

#include <bitset>
#include <map>
#include <vector>

struct Inner {
   int a = 0;
};

struct Middle {
   Inner inner;
};

// The branch of a.inner.a ends in the name of its first member.
struct Outer {
   Middle a;
   Inner inner;
};

enum class Tiny : signed char { minusTwo = -2 };

struct Event {
   Double32_t whole = 2.5; // [cm] [s] [0,8,8] is no range, as ROOT looks at two brackets
   std::vector<Tiny> tiny{Tiny::minusTwo};
   std::vector<Outer> outers;
   std::map<std::string, Inner> named;
   std::vector<Inner> pair[2];
   std::bitset<3> bits;
   int n = 0;
   float *counted = nullptr; //[n]
   TString *texts = nullptr; //[n]
   TClonesArray clones{"TObjString"};
   Event *next = nullptr;
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector<Inner>+;
#pragma link C++ class std::vector<Outer>+;
#endif

void corners()
{
   TFile file("corners.root", "RECREATE", "", 0);
   TTree tree("Events", ""), hidden("twin", "");
   Event event;
   event.counted = new float[2]{1, 2};
   event.texts = new TString[2]{"a", "b"};
   event.next = new Event;
   event.next->next = event.next;
   tree.Branch("unsplit", &event, 32000, 0);
   tree.Branch("split.", &event, 32000, 99);
   tree.Branch("short", &event.n);
   for (int i = 0; i < 3; ++i) {
      event.outers.push_back({{{i}}, {10 + i}});
      event.named[Form("%d", i)].a = event.n = i;
      event.pair[1].push_back({i});
      event.clones.ConstructedAt(i);
      tree.SetBranchStatus("short", i == 0);
      tree.Fill();
   }
   tree.SetAlias("twice", "2*short");
   tree.GetUserInfo()->Add(new TNamed("generator", "dice"));
   tree.AddFriend(&hidden);
   tree.Write();
   hidden.Write();
   TNamed("twin", "hides the tree").Write();
   file.WriteObject(&event, "event");
   file.GetList()->Remove(file.mkdir("unsaved"));
}
