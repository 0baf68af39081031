// Writes objects_0.root and objects_1.root: every kind of key besides plain trees and histograms. Some objects are the
// same in both files, and some differ.
#include "TEfficiency.h"
#include "TF1.h"
#include "TFile.h"
#include "TFolder.h"
#include "TGraph2D.h"
#include "TGraphAsymmErrors.h"
#include "TH1.h"
#include "TH2Poly.h"
#include "THn.h"
#include "THnSparse.h"
#include "TLorentzVector.h"
#include "TMap.h"
#include "TMatrixD.h"
#include "TMatrixDSym.h"
#include "TObjString.h"
#include "TParameter.h"
#include "TTree.h"
#include "TVectorD.h"

static TGraph *line(const char *name, double slope) {
  auto graph = new TGraph;
  graph->SetName(name);
  for (int i = 1; i <= 2; i++) graph->AddPoint(i, slope * i);
  return graph;
}

static void writeArrays(int k) {
  line("same", 2)->Write();
  TGraphAsymmErrors errors(1 + k);
  errors.SetPoint(0, 1, 5 + k);
  errors.SetPointError(0, .1, .2, .3, .4);
  errors.Write("errors");
  double x[] = {1, 2}, z[] = {7, 8};
  TGraph2D(2, x, x, z).Write("surface");
  double numbers[] = {1, 2, 3, 4, 5, 6};
  TVectorD(3, numbers).Write("vector");
  TMatrixD(2, 3, numbers).Write("matrix");
  double symmetric[] = {1, 2, 2, 3. + k};
  TMatrixDSym(2, symmetric).Write("symmetric");
  TLorentzVector(1, 2, 3, 4 + k).Write("momentum");
  std::vector<int> counts{3, k};
  gFile->WriteObject(&counts, "counts");
}

static void writeSummed(int k) {
  TEfficiency efficiency("efficiency", "", 2, 0, 2);
  efficiency.Fill(true, .5);
  efficiency.Fill(false, 1.5);
  efficiency.Write();

  int bins[] = {2, 1};
  double low[] = {0, 0}, high[] = {2, 1};
  THnF dense("dense", "", 2, bins, low, high);
  if (k) dense.Sumw2();
  double point[] = {1.5, .5};
  dense.Fill(point, 1 + 2 * k);
  dense.Write();

  int many[] = {6, 300, 14};
  double from[] = {0, 0, 0}, to[] = {6, 300, 14};
  THnSparseD sparse("sparse", "", 3, many, from, to, 2);
  sparse.Sumw2();
  double points[][3] = {{5.5, 299.5, 13.5}, {-1, 400, .5}, {.5 + k, 100.5, 7.5}};
  for (auto p : points) sparse.Fill(p, 2);
  sparse.Write();

  TH2Poly polygons("polygons", "", 0, 4, 0, 4);
  polygons.AddBin(0, 0, 1, 1);
  double x[] = {2, 3, 2}, y[] = {2, 2, 3};
  polygons.AddBin(3, x, y);
  polygons.Sumw2();
  polygons.Fill(2.1, 2.1, 3);
  polygons.Fill(k ? .5 : 9, .5, 2);
  polygons.Write();

  TH1D fitted("fitted", "", 2, 0, 2);
  fitted.Fill(.5);
  auto function = new TF1("slope", "[0]*x", 0, 2);
  function->SetParameter(0, 3 + k);
  fitted.GetListOfFunctions()->Add(function);
  fitted.Write();
}

static void writeCollections(int k) {
  TH1F spectrum("spectrum", "", 2, 0, 2);
  spectrum.Fill(.5 + k);
  TTree rows("rows", "");
  rows.SetDirectory(nullptr);
  int x = 5 + k;
  rows.Branch("x", &x);
  rows.Fill();
  TList inner, output;
  inner.SetName("inner");
  inner.Add(line("twin", 3));
  inner.Add(line("twin", 4));
  inner.Add(new TObjString("word"));
  output.Add(&spectrum);
  output.Add(&rows);
  output.Add(&inner);
  output.Write("output", TObject::kSingleKey);
  output.Clear("nodelete");

  TFolder parent("parent", "");
  auto folder = parent.AddFolder("folder", "");
  folder->AddFolder("empty", "");
  folder->Add(new TParameter<int>("year", 2024 + k));
  folder->Write();
  TMap map;
  map.Add(new TObjString("tune"), new TObjString("CP5"));
  map.Write("map", TObject::kSingleKey);
}

static void writeTrees(int k) {
  int x;
  if (k == 0) {
    TTree earlier("Events", "");
    earlier.Branch("x", &x);
    for (x = -3; x < 0; x++) earlier.Fill();
    earlier.Write();
  }
  TTree events("Events", "");
  events.Branch("x", &x);
  events.BranchRef();
  events.SetAlias("twice", "2*x");
  events.SetWeight(.5);
  events.GetUserInfo()->Add(line("calibration", 1 + k));
  for (x = 0; x < 4; x++) {
    events.Fill();
    if (x == 0) events.Write();
    if (x == 1) gFile->WriteTObject(&events);  // with its basket inside it
  }
  events.BuildIndex("x");
  events.Write();
  for (auto text : {"draft", "final", "final"}) TNamed("note", text).Write();
}

void objects() {
  TH1::AddDirectory(false);
  for (int k = 0; k < 2; k++) {
    TFile file(Form("objects_%d.root", k), "RECREATE");
    writeArrays(k);
    writeSummed(k);
    writeCollections(k);
    writeTrees(k);
  }
}
