// A small file in the shape of CMS's event data model: 20 events and 7 products.
#include "fixture.h"

namespace edm {

struct EventID {
   unsigned run_ = 0;
   unsigned luminosityBlock_ = 0;
   unsigned long long event_ = 0;
   MEMBERS(run_, luminosityBlock_, event_)
};

struct Timestamp {
   unsigned timeLow_ = 0;
   unsigned timeHigh_ = 0;
   MEMBERS(timeLow_, timeHigh_)
};

template <int Kind>
struct Hash {
   std::string hash_;
   MEMBERS(hash_)
};

struct EventAuxiliary {
   enum ExperimentType { Undefined, PhysicsTrigger };
   Hash<2> processHistoryID_;
   EventID id_;
   std::string processGUID_;
   Timestamp time_;
   bool isRealData_ = false;
   ExperimentType experimentType_ = PhysicsTrigger;
   int bunchCrossing_ = -1;
   MEMBERS(processHistoryID_, id_, processGUID_, time_, isRealData_, experimentType_, bunchCrossing_)
};

struct StoredProductProvenance {
   unsigned branchID_ = 0;
   unsigned parentageIDIndex_ = 0;
   MEMBERS(branchID_, parentageIDIndex_)
};

struct HLTPathStatus {
   unsigned short status_ = 0;
   MEMBERS(status_)
};

struct HLTGlobalStatus {
   std::vector<HLTPathStatus> paths_;
   MEMBERS(paths_)
};

struct TriggerResults : HLTGlobalStatus {
   Hash<1> psetid_;
   std::vector<std::string> names_;
   void visit(auto &v)
   {
      HLTGlobalStatus::visit(v);
      VISIT(v, psetid_, names_);
   }
};

// Names a product of the same event.
struct RefCore {
   void *cachePtr_ = nullptr; //!
   unsigned short processIndex_ = 0;
   unsigned short productIndex_ = 0;
   MEMBERS(processIndex_, productIndex_)
};

template <class Collection>
struct Ref {
   RefCore product_;
   unsigned index_ = 0;
   MEMBERS(product_, index_)
};

template <class Collection>
struct RefVector {
   RefCore product_;
   std::vector<unsigned> keys_;
   MEMBERS(product_, keys_)
};

struct WrapperBase {
   virtual ~WrapperBase() = default;
};

template <class T>
struct Wrapper : WrapperBase {
   bool present = true;
   T obj;
   MEMBERS(present, obj)
};

} // namespace edm

namespace edmtest {

struct Thing {
   int a = 0;
   MEMBERS(a)
};

struct OtherThing {
   int a = 0;
   edm::Ref<std::vector<Thing>> ref;
   edm::RefVector<std::vector<Thing>> refVec;
   MEMBERS(a, ref, refVec)
};

} // namespace edmtest

#ifdef __ROOTCLING__
#pragma link C++ class edm::Hash<1>+;
#pragma link C++ class edm::Hash<2>+;
#pragma link C++ class std::vector<edm::Hash<1>>+;
#pragma link C++ class std::vector<edm::StoredProductProvenance>+;
#pragma link C++ class std::vector<edm::HLTPathStatus>+;
#pragma link C++ class std::vector<edmtest::Thing>+;
#pragma link C++ class std::vector<edmtest::OtherThing>+;
#pragma link C++ class edm::Ref<std::vector<edmtest::Thing>>+;
#pragma link C++ class edm::RefVector<std::vector<edmtest::Thing>>+;
#pragma link C++ class edm::Wrapper<edm::TriggerResults>+;
#pragma link C++ class edm::Wrapper<std::vector<edmtest::Thing>>+;
#pragma link C++ class edm::Wrapper<std::vector<edmtest::OtherThing>>+;
#endif

void cms_model()
{
   // CMS's hashes are 16 raw bytes, not text.
   const std::string history("\x9f\x00\x51\xc2\x7a\xe4\x13\x88\xd0\x2b\x66\xfe\x05\xb1\x3c\x47", 16);
   const std::string config("\xd4\x1e\x80\x37\xaa\x00\x00\x59\xf3\x6c\x92\x0d\xbb\x74\x28\xe1", 16);
   const edm::RefCore thingsId{nullptr, 1, 2};

   edm::EventAuxiliary auxiliary;
   std::vector<edm::StoredProductProvenance> provenance{{1001, 0}, {1002, 1}, {1003, 0}};
   std::vector<edm::Hash<1>> selections{{config}};
   std::vector<unsigned short> branchLists{0};
   edm::Wrapper<edm::TriggerResults> triggers;
   edm::Wrapper<std::vector<edmtest::OtherThing>> others;
   edm::Wrapper<std::vector<edmtest::Thing>> things;
   auxiliary.processHistoryID_ = {history};
   auxiliary.processGUID_ = "0A1B2C3D-0000-4000-8000-00000000CAFE";
   triggers.obj.psetid_ = {config};

   fixture::File file("cms_model");
   auto &tree = file.tree("Events");
   tree.basketSize = 16384;
   tree.split = 0; // CMS splits the products, but not its bookkeeping
   tree.object("EventAuxiliary", auxiliary);
   tree.object("EventProductProvenance", provenance);
   tree.object("EventSelections", selections);
   tree.object("BranchListIndexes", branchLists);
   tree.split = 99;
   tree.object("edmTriggerResults_TriggerResults__TESTOUTPUT.", triggers);
   tree.object("edmtestOtherThings_OtherThing_testUserTag_TESTOUTPUT.", others);
   tree.object("edmtestThings_Thing__TESTOUTPUT.", things);

   for (unsigned event = 1; event <= 20; ++event) {
      auxiliary.id_ = {1, event <= 10 ? 1u : 2u, event};
      auxiliary.time_ = {5000000 * event, 0};
      triggers.obj.paths_ = {{1}, {static_cast<unsigned short>(event % 3 ? 1 : 2)}};
      things.obj.clear();
      others.obj.clear();
      const unsigned count = (event + 2) % 6;
      for (unsigned i = 0; i < count; ++i) {
         things.obj.push_back({int(100 * event + i)});
         others.obj.push_back({int(i), {thingsId, i}, {thingsId, {i, count - 1 - i}}});
      }
      tree.fill();
   }
   file.finish("cms_model");
}
