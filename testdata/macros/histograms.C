// Writes cases_0.root, cases_1.root and cases_2.root, which have histograms of the same names to be summed.
#include <TFile.h>
#include <TH1.h>
#include <TH2.h>
#include <TProfile.h>

#include <vector>

// Each histogram belongs to the current directory, which writes and deletes it.
TH1D *filled(const char *name, int bins, double low, double high, const std::vector<double> &values = {})
{
   auto h = new TH1D(name, "", bins, low, high);
   for (double x : values)
      h->Fill(x);
   return h;
}

void writeSums(int file)
{
   auto stats = filled("stats", 10, 0, 10), buffered = filled("buffered", 10, 0, 10);
   if (file > 0) {
      stats->SetBinContent(9, 50);
      buffered->SetBuffer(100);
   }
   for (int i = 0; i < 100; ++i) {
      if (file == 0)
         stats->Fill(1.5);
      buffered->Fill(1.5);
   }
   filled("automatic", 4, 0, 0, {1.0 + file, 7.0 + file});
   filled("limits", 2, 2 * file, 2 * file + 2, {2 * file + 0.5});

   auto cutflow = filled("cutflow", 2, 0, 2);
   cutflow->Fill(file == 0 ? "A" : file == 1 ? "B" : "C", 1);
   cutflow->Fill(file == 0 ? "B" : "A", 10);

   auto settings = filled("settings", 4, 0, 4, {0.25, 1.25});
   settings->SetBit(TH1::kIsAverage);
   settings->SetNormFactor(5);
   settings->SetBinErrorOption(TH1::kPoisson);
   settings->SetStatOverflows(TH1::kConsider);
   settings->GetXaxis()->SetRange(2, 3);

   auto spread = new TProfile("spread", "", 1, 0, 1, 0, 5, "s");
   spread->SetBuffer(100);
   spread->Fill(0.5, 2);
   spread->Fill(0.5, 6); // beyond the values that it accepts
}

// hadd sums these wrongly, and does not say so.
void writeMissummed(int file)
{
   auto profile = new TProfile("profile", "", 1, 0, 1);
   profile->Fill(0.5, 7, file == 1 ? 2 : 1);

   auto automatic = new TProfile("automatic", "", 2, 0., 0.);
   automatic->Fill(1.3 + 3.2 * file, 10 * (file + 1));

   auto weighted = filled("weighted", 1, 0, 1);
   weighted->SetBuffer(100);
   weighted->Fill(0.5, 3);

   TH1 *classes = file == 0 ? (TH1 *)new TH1C("classes", "", 1, 0, 1) : new TH1F("classes", "", 1, 0, 1);
   classes->SetBinContent(1, file == 0 ? 100 : 100.25);

   auto labels = new TH2D("labels", "", 2, 0, 2, 1, 0, 1);
   if (file > 0)
      labels->Fill(file == 1 ? "A" : "B", 0.5, 1);
}

// These have no right sum.
void writeRefused(int file)
{
   const double edges[] = {0, 1.0 + file, 4};
   (new TH1D("edges", "", 2, edges))->Fill(2);
   filled("offset", 2, 0.5 * file, 0.5 * file + 2, {1});
   filled("overflow", 2, 2 * file, 2 * file + 2, {100});
   filled("distant", 1, 1e12 * file, 1e12 * file + 1);
   filled("labels", 2, 0, 2, {0.5, 1.5})->GetXaxis()->SetBinLabel(1, file == 0 ? "A" : "B");
   if (file == 0) {
      filled("axes", 1, 0, 1);
      filled("profile", 1, 0, 1);
   } else {
      new TH2D("axes", "", 1, 0, 1, 1, 0, 1);
      new TProfile("profile", "", 1, 0, 1);
   }
}

// The first release of root2h5 summed these rightly.
void writePlain(int file)
{
   auto cutflow = filled("cutflow", 2, 0, 2);
   cutflow->GetXaxis()->SetBinLabel(1, "all");
   cutflow->GetXaxis()->SetBinLabel(2, "passed");
   cutflow->SetBinContent(1, 10.1 + file);
   cutflow->SetBinContent(2, 0.7);

   auto set = filled("set", 3, 0, 1);
   for (int bin = 1; bin <= 3; ++bin)
      set->SetBinContent(bin, 0.1 * (bin + 3 * file));

   filled("weighted", 2, 0, 2)->Fill(0.3, 1 + file);
   filled("zoomed", 3, 0, 3, {0.3, 1.3})->GetXaxis()->SetRange(2, 3);
   (new TProfile("spread", "", 2, 0, 2, "s"))->Fill(0.3, file);
}

void histograms()
{
   for (int file = 0; file < 3; ++file) {
      TFile out(Form("cases_%d.root", file), "RECREATE");
      writeSums(file);
      out.mkdir("missummed")->cd();
      writeMissummed(file);
      out.mkdir("refused")->cd();
      writeRefused(file);
      out.mkdir("plain")->cd();
      writePlain(file);
      out.Write();
   }
}
