// Histograms and other objects next to a tree. ../README.md lists their contents.
#include <TGraph.h>
#include <TH1.h>
#include <TH2.h>
#include <TH3.h>
#include <TObjString.h>
#include <TParameter.h>
#include <TProfile.h>

#include "fixture.h"

namespace {

void writeOneDimensional()
{
   TH1F regular("regular", "regular bins;x;events", 4, 0, 2);
   for (double x : {-1.0, 0.25, 0.75, 0.75, 1.75, 5.0, 5.0, 5.0})
      regular.Fill(x);
   regular.Write();

   const double edges[] = {0, 1, 10, 100};
   TH1D weighted("weighted", "variable bins", 3, edges);
   weighted.Sumw2();
   weighted.Fill(0.5, 2);
   weighted.Fill(0.5, 3);
   weighted.Fill(50, -0.5);
   weighted.Write();

   TH1I counts("counts", "integers", 2, 0, 2);
   counts.SetBinContent(1, 16777217); // not a float
   counts.SetBinContent(2, -3);
   counts.Write();

   TH1D cutflow("cutflow", "events after each cut", 3, 0, 3);
   int bin = 0;
   for (auto [label, passed] : {std::pair{"all", 100}, {"trigger", 60}, {"pT > 20", 25}}) {
      cutflow.GetXaxis()->SetBinLabel(++bin, label);
      cutflow.SetBinContent(bin, passed);
   }
   cutflow.Write();
}

void writeOthers()
{
   const double edges[] = {0, 1, 2, 4};
   TH2F plane("plane", "two axes", 2, 0, 2, 3, edges);
   for (int x = 1; x <= 2; ++x)
      for (int y = 1; y <= 3; ++y)
         plane.SetBinContent(x, y, 10 * x + y);
   plane.Write();

   TH3D volume("volume", "three axes", 2, 0, 2, 3, 0, 3, 4, 0, 4);
   for (int x = 1; x <= 2; ++x)
      for (int y = 1; y <= 3; ++y)
         for (int z = 1; z <= 4; ++z)
            volume.SetBinContent(x, y, z, 100 * x + 10 * y + z);
   volume.Write();

   TProfile profile("profile", "mean of y", 2, 0, 2);
   profile.Fill(0.5, 1);
   profile.Fill(0.5, 3);
   profile.Fill(1.5, 10, 0.5);
   profile.Write();

   const double x[] = {1, 2, 3}, y[] = {1, 4, 9};
   TGraph(3, x, y).Write("graph");
   TParameter<double>("luminosity", 59.75).Write();
}

} // namespace

void beside()
{
   fixture::File file("beside");
   writeOneDimensional();
   TParameter<double>("sumOfWeights", 1234.5).Write();
   TParameter<int>("year", 2024).Write();
   TParameter<Long64_t>("generated", (1ll << 53) + 1).Write();
   TParameter<bool>("isData", true).Write();
   TNamed("release", "v1.2.3").Write();
   TObjString("{\"cut\": 20}").Write("config");
   file->mkdir("plots")->cd();
   writeOthers();

   float pt;
   fixture::Dice dice(18);
   auto &tree = file.tree("Events");
   tree.leaves("pt", pt, "pt/F");
   tree.fillRandomly(5, dice);
   file.finish("beside");
}
