#include "random_classes.h"

struct C0 {
   std::string m1 = {};
   float m2[2][3] = {};
   void visit(auto &v) { VISIT(v, m1); VISIT(v, m2); }
   ClassDefNV(C0, 5)
};

struct C1 : C0 {
   float m3 = {};
   std::string m4 = {};
   Long64_t m5[2] = {};
   float m6 = {};
   void visit(auto &v) { C0::visit(v); VISIT(v, m3); VISIT(v, m4); VISIT(v, m5); VISIT(v, m6); }
};

struct C2 : C0 {
   double m7 = {};
   C1 m8 = {};
   void visit(auto &v) { C0::visit(v); VISIT(v, m7); VISIT(v, m8); }
   ClassDefNV(C2, 7)
};

struct C3 {
   std::vector<Long64_t> m9 = {};
   bool m10 = {};
   int nm11 = 0;
   Long64_t *m11 = nullptr; //[nm11]
   C2 m12 = {};
   void visit(auto &v) { VISIT(v, m9); VISIT(v, m10); v.counter("nm11", nm11); v.counted("m11", m11, nm11); VISIT(v, m12); }
};

struct C4 {
   std::deque<std::string> m13 = {};
   std::string m14 = {};
   C0 m15 = {};
   short m16 = {};
   void visit(auto &v) { VISIT(v, m13); VISIT(v, m14); VISIT(v, m15); VISIT(v, m16); }
};

struct C5 : C1 {
   char m17 = {};
   char m18 = {};
   void visit(auto &v) { C1::visit(v); VISIT(v, m17); VISIT(v, m18); }
};

struct C6 : C0 {
   int nm19 = 0;
   bool *m19 = nullptr; //[nm19]
   int nm20 = 0;
   double *m20 = nullptr; //[nm20]
   int nm21 = 0;
   char *m21 = nullptr; //[nm21]
   void visit(auto &v) { C0::visit(v); v.counter("nm19", nm19); v.counted("m19", m19, nm19); v.counter("nm20", nm20); v.counted("m20", m20, nm20); v.counter("nm21", nm21); v.counted("m21", m21, nm21); }
};

#ifdef __ROOTCLING__
#pragma link C++ class std::vector<Long64_t>+;
#pragma link C++ class std::deque<std::string>+;
#pragma link C++ class std::vector<C2>+;
#pragma link C++ class std::vector<C1>+;
#pragma link C++ class std::deque<std::vector<C1>>+;
#pragma link C++ class std::vector<std::deque<std::vector<C1>>>+;
#pragma link C++ class std::vector<C3>+;
#pragma link C++ class std::pair<Long64_t,std::vector<C2>>+;
#pragma link C++ class std::map<Long64_t,std::vector<C2>>+;
#pragma link C++ class std::vector<std::map<Long64_t,std::vector<C2>>>+;
#endif

void seed1()
{
   fixture::RandomFiles files;
   files.add<C0>("p0", "C0");
   files.add<C1>("p1", "C1");
   files.add<C2>("p2", "C2");
   files.add<C3>("p3", "");
   files.add<C4>("p4", "");
   files.add<C5>("p5", "C5");
   files.add<C6>("p6", "");
   files.add<std::vector<C2>>("p7", "std::vector<C2>");
   files.add<std::vector<C1>>("p8", "std::vector<C1>");
   files.add<std::vector<std::deque<std::vector<C1>>>>("p9", "");
   files.add<std::vector<C2>>("p10", "std::vector<C2>");
   files.add<std::vector<C3>>("p11", "");
   files.add<std::vector<std::map<Long64_t,std::vector<C2>>>>("p12", "");
   files.write("seed1", 1);
}
