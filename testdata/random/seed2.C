#include "random_classes.h"

struct C0 {
   unsigned int m1[3] = {};
   void visit(auto &v) { VISIT(v, m1); }
};

struct C1 : C0 {
   long m2[3][3] = {};
   void visit(auto &v) { C0::visit(v); VISIT(v, m2); }
};

struct C2 : C0 {
   double m3 = {};
   void visit(auto &v) { C0::visit(v); VISIT(v, m3); }
};

struct C3 : C0 {
   std::map<long,std::string> m4 = {};
   unsigned int m5 = {};
   void visit(auto &v) { C0::visit(v); VISIT(v, m4); VISIT(v, m5); }
   ClassDefNV(C3, 9)
};

struct C4 {
   std::vector<unsigned int> m6 = {};
   float m7 = {};
   std::string m8 = {};
   C2 m9 = {};
   void visit(auto &v) { VISIT(v, m6); VISIT(v, m7); VISIT(v, m8); VISIT(v, m9); }
};

struct C5 {
   std::map<char,std::string> m10 = {};
   std::vector<std::vector<std::vector<float>>> m11 = {};
   C1 m12 = {};
   std::vector<std::map<std::string,std::vector<C0>>> m13 = {};
   void visit(auto &v) { VISIT(v, m10); VISIT(v, m11); VISIT(v, m12); VISIT(v, m13); }
};

struct C6 : C1 {
   std::vector<std::vector<std::vector<C3>>> m14 = {};
   void visit(auto &v) { C1::visit(v); VISIT(v, m14); }
   ClassDefNV(C6, 9)
};

#ifdef __ROOTCLING__
#pragma link C++ class std::pair<long,std::string>+;
#pragma link C++ class std::map<long,std::string>+;
#pragma link C++ class std::vector<unsigned int>+;
#pragma link C++ class std::pair<char,std::string>+;
#pragma link C++ class std::map<char,std::string>+;
#pragma link C++ class std::vector<float>+;
#pragma link C++ class std::vector<std::vector<float>>+;
#pragma link C++ class std::vector<std::vector<std::vector<float>>>+;
#pragma link C++ class std::vector<C0>+;
#pragma link C++ class std::pair<std::string,std::vector<C0>>+;
#pragma link C++ class std::map<std::string,std::vector<C0>>+;
#pragma link C++ class std::vector<std::map<std::string,std::vector<C0>>>+;
#pragma link C++ class std::vector<C3>+;
#pragma link C++ class std::vector<std::vector<C3>>+;
#pragma link C++ class std::vector<std::vector<std::vector<C3>>>+;
#pragma link C++ class std::vector<C4>+;
#pragma link C++ class std::vector<C6>+;
#pragma link C++ class std::vector<C5>+;
#pragma link C++ class std::pair<short,C6>+;
#pragma link C++ class std::map<short,C6>+;
#pragma link C++ class std::pair<int,C6>+;
#pragma link C++ class std::map<int,C6>+;
#endif

void seed2()
{
   fixture::RandomFiles files;
   files.add<C0>("p0", "C0");
   files.add<C1>("p1", "C1");
   files.add<C2>("p2", "C2");
   files.add<C3>("p3", "C3");
   files.add<C4>("p4", "C4");
   files.add<C5>("p5", "C5");
   files.add<C6>("p6", "C6");
   files.add<std::vector<C4>>("p7", "std::vector<C4>");
   files.add<std::vector<C6>>("p8", "std::vector<C6>");
   files.add<std::vector<float>>("p9", "std::vector<float>");
   files.add<std::vector<C5>>("p10", "std::vector<C5>");
   files.add<std::map<short,C6>>("p11", "std::map<short,C6>");
   files.add<std::map<int,C6>>("p12", "std::map<int,C6>");
   files.write("seed2", 2);
}
