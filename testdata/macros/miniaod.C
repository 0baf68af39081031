// Whole files in the shape of CMS's MiniAOD, with their bookkeeping. With LATER_RELEASE defined, strings have the newer
// encoding, and particles keep their momentum in another member.
//
// Event number n has:
//   n % 3 muons, and muon i has pt 10 * n + i
//   n % 4 jets. Jet j is made of the candidates 2j+1 and 2j, and has a generated jet of pt 100 * n + j if j is even
//   2 * jets + 1 candidates, one lost track, and a vertex that is made of the lost track and candidate 0
//   HLT_IsoMu24 if n is even, HLT_Old if n % 3 == 0, HLT_New if n % 5 == 0, where the menu has them
//   Flag_good in the process RECO always, and in PAT unless n % 4 == 0
//   a provenance whose parents are {7} for the jets, and {7, 8} or, in the later release, {9} for the muons
#include <Math/Vector4D.h>
#include <TFile.h>
#include <TMD5.h>
#include <TTree.h>

#include <map>
#include <string>
#include <vector>

namespace edm {

template <int Kind>
struct Hash {
   std::string hash_;
   bool operator<(const Hash &other) const { return hash_ < other.hash_; }
};
struct ParameterSetBlob { std::string pset_; };
struct BranchID { unsigned id_ = 0; };
struct Parentage { std::vector<BranchID> parents_; };
struct StoredProductProvenance { unsigned branchID_ = 0, parentageIDIndex_ = 0; };

struct ProcessConfiguration {
   std::string processName_;
   Hash<1> parameterSetID_;
   std::string releaseVersion_;
};
struct ProcessHistory { std::vector<ProcessConfiguration> data_; };

struct BranchDescription {
   int branchType_ = 0;
   std::string moduleLabel_, processName_;
   BranchID branchID_;
   std::string fullClassName_, friendlyClassName_, productInstanceName_;
};
struct ProductRegistry { std::map<int, BranchDescription> productList_; };

struct RunOrLumiEntry {
   long long orderPHIDRun_ = 0, orderPHIDRunLumi_ = 0, entry_ = 0;
   unsigned run_ = 0, lumi_ = 0;
   long long beginEvents_ = 0, endEvents_ = 0;
};
struct IndexIntoFile { std::vector<RunOrLumiEntry> runOrLumiEntries_; };

struct EventID {
   unsigned run_ = 0, luminosityBlock_ = 0;
   unsigned long long event_ = 0;
};
struct EventAuxiliary { EventID id_; };

struct HLTPathStatus { unsigned short status_ = 0; };
struct TriggerResults {
   std::vector<HLTPathStatus> paths_;
   Hash<1> psetid_;
   std::vector<std::string> names_;
};

struct RefCore { unsigned short processIndex_ = 0, productIndex_ = 0; };
struct RefCoreWithIndex {
   unsigned short processIndex_ = 0, productIndex_ = 0;
   unsigned elementIndex_ = ~0u;
};
struct Ref { RefCoreWithIndex product_; };
struct FwdRef { Ref ref_, backRef_; };
struct Ptr {
   RefCore core_;
   unsigned long key_ = 0;
};
struct RefVectorBase {
   RefCore product_;
   std::vector<unsigned> keys_;
};
struct RefVector { RefVectorBase refVector_; };

template <class T>
struct Wrapper {
   bool present = true;
   T obj;
};

} // namespace edm

namespace reco {

struct PolarCoordinates { double fPt = 0, fEta = 0, fPhi = 0, fM = 0; };
struct PolarVector { PolarCoordinates fCoordinates; };
struct ParticleState {
   PolarVector p4Polar_;
   int qx3_ = 0, pdgId_ = 0;
};

struct LeafCandidate {
#ifdef LATER_RELEASE
   ParticleState m_state;
   void set(double pt, double eta, double phi, double mass) { m_state.p4Polar_ = {{pt, eta, phi, mass}}; }
   void identify(int qx3, int id) { m_state.qx3_ = qx3, m_state.pdgId_ = id; }
#else
   int qx3_ = 0;
   float pt_ = 0, eta_ = 0, phi_ = 0, mass_ = 0;
   int pdgId_ = 0;
   void set(double pt, double eta, double phi, double mass) { pt_ = pt, eta_ = eta, phi_ = phi, mass_ = mass; }
   void identify(int qx3, int id) { qx3_ = qx3, pdgId_ = id; }
#endif
};

struct GenJet { float pt_ = 0; };
struct Vertex { std::vector<edm::Ptr> dau; };
struct MuonPFIsolation { float sumChargedHadronPt = 0, sumNeutralHadronEt = 0, sumPhotonEt = 0, sumPUPt = 0; };

} // namespace reco

namespace pat {

struct PackedCandidate {
   unsigned short packedPt_ = 0, packedEta_ = 0, packedPhi_ = 0, packedM_ = 0, packedDxy_ = 0, packedDz_ = 0;
   int pdgId_ = 0;
};
struct Muon : reco::LeafCandidate {
   unsigned type_ = 6;
   reco::MuonPFIsolation pfIsolationR04_;
   edm::Ref innerTrack_;
};
struct JetCorrFactors { std::vector<std::pair<std::string, std::vector<float>>> jec_; };
struct Jet : reco::LeafCandidate {
   std::vector<edm::Ptr> dau;
   float mJetArea = 0.5;
   edm::FwdRef genJetFwdRef_;
   edm::RefVector muons_;
   std::vector<JetCorrFactors> jec_;
   unsigned currentJECSet_ = 0, currentJECLevel_ = 1;
};

} // namespace pat

#ifdef __ROOTCLING__
#pragma link C++ class edm::Hash<1>+;
#pragma link C++ class std::pair<edm::Hash<1>, edm::ParameterSetBlob>+;
#pragma link C++ class std::pair<int, edm::BranchDescription>+;
#pragma link C++ class std::map<int, edm::BranchDescription>+;
#pragma link C++ class std::pair<std::string, std::vector<float>>+;
#pragma link C++ class std::vector<std::pair<std::string, std::vector<float>>>+;
#pragma link C++ class std::vector<std::vector<unsigned>>+;
#pragma link C++ class std::vector<edm::BranchID>+;
#pragma link C++ class std::vector<edm::StoredProductProvenance>+;
#pragma link C++ class std::vector<edm::ProcessConfiguration>+;
#pragma link C++ class std::vector<edm::ProcessHistory>+;
#pragma link C++ class std::vector<edm::RunOrLumiEntry>+;
#pragma link C++ class std::vector<edm::HLTPathStatus>+;
#pragma link C++ class std::vector<edm::Ptr>+;
#pragma link C++ class std::vector<reco::GenJet>+;
#pragma link C++ class std::vector<reco::Vertex>+;
#pragma link C++ class std::vector<pat::PackedCandidate>+;
#pragma link C++ class std::vector<pat::Muon>+;
#pragma link C++ class std::vector<pat::JetCorrFactors>+;
#pragma link C++ class std::vector<pat::Jet>+;
#pragma link C++ class edm::Wrapper<edm::TriggerResults>+;
#pragma link C++ class edm::Wrapper<std::vector<reco::GenJet>>+;
#pragma link C++ class edm::Wrapper<std::vector<reco::Vertex>>+;
#pragma link C++ class edm::Wrapper<std::vector<pat::PackedCandidate>>+;
#pragma link C++ class edm::Wrapper<std::vector<pat::Muon>>+;
#pragma link C++ class edm::Wrapper<std::vector<pat::Jet>>+;
#endif

namespace {

using Names = std::vector<std::string>;

std::string hex(const std::string &bytes)
{
   std::string out;
   for (unsigned char c : bytes)
      out += Form("%02X", c);
   return out;
}

// The ParameterSets of one file, in either encoding of strings.
struct Sets {
   bool raw;
   std::map<edm::Hash<1>, std::string> blobs;

   std::string item(const std::string &s) const { return raw ? s + '\0' : hex(s); }
   std::string text(const std::string &s) const { return (raw ? "+Z(" : "+S(") + item(s) + ")"; }

   std::string texts(const Names &all) const
   {
      std::string out = raw ? std::string("+z({\0", 5) : "+s({";
      for (size_t i = 0; i < all.size(); ++i)
         out += (i ? "," : "") + item(all[i]);
      return out + "})";
   }

   edm::Hash<1> add(const std::string &content)
   {
      const std::string blob = "<" + content + ">";
      TMD5 sum;
      unsigned char digest[16];
      sum.Update((const unsigned char *)blob.data(), blob.size());
      sum.Final(digest);
      const edm::Hash<1> id{std::string((char *)digest, 16)};
      blobs[id] = blob;
      return id;
   }

   std::string nested(const std::string &content) { return "+Q(" + hex(add(content).hash_) + ")"; }

   std::string module(const std::string &type, const std::string &more = "")
   {
      return nested("@module_edm_type=" + text("EDProducer") + ";@module_type=" + text(type) + more);
   }
};

struct Run {
   unsigned number;
   Names menu;
};

// The bits of a half-precision float, for a number that has one.
unsigned short half(float x)
{
   int exponent;
   const float fraction = std::frexp(x, &exponent);
   return (exponent + 14) << 10 | int((2 * fraction - 1) * 1024);
}

// Each run has two luminosity blocks of three events. The shift moves the product IDs.
void write(const char *name, const std::string &release, const std::vector<Run> &runs, unsigned n, unsigned short shift)
{
   TFile file(name, "RECREATE");
   Sets sets{release >= "CMSSW_14", {}};
   auto &metaData = *new TTree("MetaData", ""), &setTree = *new TTree("ParameterSets", "");
   auto &parentage = *new TTree("Parentage", ""), &events = *new TTree("Events", "");
   auto &lumiTree = *new TTree("LuminosityBlocks", ""), &runTree = *new TTree("Runs", "");

   edm::EventAuxiliary auxiliary;
   std::vector<edm::StoredProductProvenance> provenance;
   std::vector<unsigned short> listIndexes{1, 0}; // so that the second process has the first list
   events.Branch("EventAuxiliary", &auxiliary, 4000, 0);
   events.Branch("EventProductProvenance", &provenance, 4000, 0);
   events.Branch("BranchListIndexes", &listIndexes, 4000, 0);
   lumiTree.Branch("LuminosityBlockAuxiliary", &auxiliary, 4000, 0);
   runTree.Branch("RunAuxiliary", &auxiliary, 4000, 0);

   edm::ProductRegistry registry;
   std::vector<std::vector<unsigned>> branchIDs{std::vector<unsigned>(shift, 1), {2}};
   auto product = [&](auto &wrapper, const char *type, const char *label, const char *process, int split) {
      const unsigned id = 1000 + registry.productList_.size();
      registry.productList_[id] = {0, label, process, {id}, type, type, ""};
      events.Branch(Form("%s_%s__%s.", type, label, process), &wrapper, 4000, split);
      branchIDs[0].push_back(id);
      return edm::RefCore{2, (unsigned short)branchIDs[0].size()};
   };
   edm::Wrapper<edm::TriggerResults> hlt, pat, reco;
   edm::Wrapper<std::vector<pat::Muon>> muons;
   edm::Wrapper<std::vector<pat::Jet>> jets;
   edm::Wrapper<std::vector<pat::PackedCandidate>> candidates, lost;
   edm::Wrapper<std::vector<reco::GenJet>> genJets;
   edm::Wrapper<std::vector<reco::Vertex>> vertices;
   product(hlt, "edmTriggerResults", "TriggerResults", "HLT", 0);
   product(pat, "edmTriggerResults", "TriggerResults", "PAT", 99);
   product(reco, "edmTriggerResults", "TriggerResults", "RECO", 0);
   const auto muonsID = product(muons, "patMuons", "slimmedMuons", "PAT", 0);
   product(jets, "patJets", "slimmedJets", "PAT", 1);
   const auto candidatesID = product(candidates, "patPackedCandidates", "packedPFCandidates", "PAT", 99);
   const auto lostID = product(lost, "patPackedCandidates", "lostTracks", "PAT", 0);
   const auto genID = product(genJets, "recoGenJets", "slimmedGenJets", "PAT", 0);
   product(vertices, "recoVertexs", "slimmedSecondaryVertices", "PAT", 0);

   const std::string flags = "@trigger_paths=" + sets.texts({"Flag_good"});
   pat.obj.psetid_ = reco.obj.psetid_ = sets.add(flags);
   const std::string quoted = '"' + release + '"';
   const std::string slimmer = sets.module(
      "PATJetSlimmer", ";cut=" + sets.text("pt > 10; (a)>") + ";levels=" + sets.texts({"L1", "L2,3"}) +
                          ";limits=" + sets.nested("etaMax=+D(2.5);hits=+i({+1,-2});on=+B(true)") + ";src=+t(selectedPatJets)");
   const edm::ProcessConfiguration recoStep{"RECO", sets.add("@trigger_paths=" + sets.nested(flags)), quoted};
   const edm::ProcessConfiguration patStep{
      "PAT", sets.add("slimmedJets=" + slimmer + ";slimmedMuons=" + sets.module("PATMuonSlimmer")), quoted};

   std::vector<edm::Parentage> parents{{{{7}}}, {{{7}, {8}}}};
   provenance = {{1004, 0}, {1003, 1}};
   if (shift > 0) {
      parents = {{{{9}}}, {{{7}}}};
      provenance = {{1004, 1}, {1003, 0}};
   }

   edm::IndexIntoFile index;
   std::vector<edm::ProcessHistory> histories;
   for (const Run &run : runs) {
      const std::string menu = "@trigger_paths=" + sets.texts(run.menu);
      hlt.obj.psetid_ = sets.add(menu);
      histories.push_back({{{"HLT", sets.add("@trigger_paths=" + sets.nested(menu)), "\"CMSSW_13_0_0\""}, recoStep, patStep}});
      const long long runEntry = runTree.GetEntries();
      index.runOrLumiEntries_.push_back({runEntry, -1, runEntry, run.number, 0, -1, -1});
      for (unsigned lumi = 1; lumi <= 2; ++lumi) {
         const long long entry = lumiTree.GetEntries(), first = events.GetEntries();
         index.runOrLumiEntries_.push_back({runEntry, entry, entry, run.number, lumi, first, first + 3});
         for (int i = 0; i < 3; ++i, ++n) {
            auxiliary.id_ = {run.number, lumi, n};
            // The upper bits are the index of a module. 1 is passed, 2 failed and 3 an exception.
            auto status = [&](bool fired) { return edm::HLTPathStatus{(unsigned short)(20 + (fired ? 1 : 2 + n % 2))}; };
            hlt.obj.paths_.clear();
            for (const std::string &path : run.menu)
               hlt.obj.paths_.push_back(status(n % (path[4] == 'I' ? 2 : path[4] == 'O' ? 3 : 5) == 0));
            reco.obj.paths_ = {status(true)};
            pat.obj.paths_ = {status(n % 4 != 0)};

            muons.obj.assign(n % 3, {});
            for (unsigned m = 0; m < n % 3; ++m) {
               muons.obj[m].set(10 * n + m, 0.5, -1, 0.125);
               muons.obj[m].identify(-3, 13);
               muons.obj[m].pfIsolationR04_ = {1, 2, 3, 4};
               muons.obj[m].innerTrack_ = {{1, 1, m}}; // a product that the file lacks
            }
            candidates.obj.clear();
            for (unsigned c = 0; c < 2 * (n % 4) + 1; ++c)
               candidates.obj.push_back({half(n + c / 2.f), (unsigned short)(3000 * c - 8000), (unsigned short)(700 * c - 1000),
                                         half(0.125), half(2), half(4), c % 2 ? -211 : 22});
            lost.obj = {{half(0.5), 0, 0, half(0.125), half(2), half(4), 211}};
            vertices.obj = {{{{lostID, 0}, {candidatesID, 0}}}};
            jets.obj.assign(n % 4, {});
            genJets.obj.clear();
            for (unsigned j = 0; j < n % 4; ++j) {
               pat::Jet &jet = jets.obj[j];
               ROOT::Math::PtEtaPhiMVector sum;
               for (unsigned c : {2 * j + 1, 2 * j}) {
                  const auto &packed = candidates.obj[c];
                  jet.dau.push_back({candidatesID, c});
                  sum += ROOT::Math::PtEtaPhiMVector(n + c / 2., short(packed.packedEta_) * 6. / 32767,
                                                     short(packed.packedPhi_) * 3.2 / 32767, 0.125);
               }
               jet.set(1.25 * sum.Pt(), sum.Eta(), sum.Phi(), 1.25 * sum.M());
               jet.jec_ = {{{{"Uncorrected", {1}}, {"L2Relative", {1.25}}}}};
               jet.muons_ = {{muonsID, {}}};
               for (unsigned m = n % 3; m-- > 0;)
                  jet.muons_.refVector_.keys_.push_back(m);
               if (j % 2 == 0) {
                  jet.genJetFwdRef_.ref_ = {{genID.processIndex_, genID.productIndex_, (unsigned)genJets.obj.size()}};
                  genJets.obj.push_back({100.f * n + j});
               }
            }
            events.Fill();
         }
         lumiTree.Fill();
      }
      runTree.Fill();
   }

   metaData.Branch("IndexIntoFile", &index, 4000, 0);
   metaData.Branch("ProcessHistory", &histories, 4000, 0);
   metaData.Branch("ProductRegistry", &registry, 4000, 0);
   metaData.Branch("BranchIDLists", &branchIDs, 4000, 0);
   metaData.Fill();
   std::pair<edm::Hash<1>, edm::ParameterSetBlob> set;
   setTree.Branch("IdToParameterSetsBlobs", &set, 4000, 0);
   for (const auto &[id, blob] : sets.blobs) {
      set = {id, {blob}};
      setTree.Fill();
   }
   edm::Parentage description;
   parentage.Branch("Description", &description, 4000, 0);
   for (const auto &one : parents) {
      description = one;
      parentage.Fill();
   }
   file.Write();
   file.Close();
}

} // namespace

#ifdef LATER_RELEASE
void miniaod_later()
{
   write("miniaod_c.root", "CMSSW_14_0_0", {{4, {"HLT_New_v2"}}}, 19, 1);
}
#else
void miniaod()
{
   write("miniaod_a.root", "CMSSW_13_0_3", {{1, {"HLT_IsoMu24_v1", "HLT_Old_v3"}}, {2, {"HLT_New_v1", "HLT_IsoMu24_v2"}}}, 1, 0);
   write("miniaod_b.root", "CMSSW_13_0_3", {{3, {"HLT_New_v1", "HLT_IsoMu24_v2"}}}, 13, 2);
}
#endif
