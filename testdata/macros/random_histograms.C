// Writes random histograms to PREFIX_0.root, PREFIX_1.root and PREFIX_2.root, sums the files with hadd, and describes
// in PREFIX.json what ROOT reads from each input and from the sum. Those that ROOT refuses to merge are in refused/.
//
// It avoids the sums that hadd gets wrong. docs/histograms.md lists them, and histograms.C has examples.
#include <TFile.h>
#include <TH1.h>
#include <TH2.h>
#include <TH3.h>
#include <TProfile.h>
#include <TProfile2D.h>
#include <TProfile3D.h>
#include <TROOT.h>
#include <TRandom3.h>
#include <TSystem.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

const int files = 3;
TRandom3 dice;

int roll(int sides) { return dice.Integer(sides); }
bool oneIn(int n) { return roll(n) == 0; }

// How an axis varies from file to file.
enum Mode { same, uneven, shifted, extendable, automatic, filledByLabel, labelledAhead, partlyLabelled };

struct Case {
   int dims;
   bool alone; // only the first file has the histogram
   bool profile, profileWeights, mixedClasses, flowInSums;
   char type;
   Mode mode[3];
   int bins[3];
   double low[3], width[3];

   int count(Mode m) const { return std::count(mode, mode + dims, m); }
   bool has(Mode m) const { return count(m) > 0; }
   bool hasLabels() const { return has(filledByLabel) || has(labelledAhead) || has(partlyLabelled); }
};

Case randomCase()
{
   Case c{1 + roll(2) + oneIn(4), oneIn(10), oneIn(4), oneIn(2), oneIn(4), oneIn(8), "CSILFD"[roll(6)]};
   const std::vector<std::vector<Mode>> families = {
      {same, uneven}, {same, shifted, shifted}, {same, extendable, extendable}, {automatic, automatic, same},
      {filledByLabel, filledByLabel, labelledAhead, same, shifted}, {same, partlyLabelled}};
   const auto &family = families[roll(families.size())];
   for (int i = 0; i < c.dims; ++i) {
      c.mode[i] = family[roll(family.size())];
      c.bins[i] = 2 + roll(c.dims == 1 ? 11 : 3);
      c.low[i] = roll(9) - 4;
      c.width[i] = std::vector<double>{0.1, 0.25, 1, 30}[roll(4)];
   }
   const bool labelsOnZ = c.dims == 3 && (c.mode[2] == filledByLabel || c.mode[2] == labelledAhead);
   c.alone = c.alone || labelsOnZ || (c.profile && c.has(automatic));
   if (c.profile && c.has(automatic)) // TProfile3D overlooks a z axis that alone lacks limits
      c.mode[0] = automatic;
   // When an axis changes, hadd forgets this setting of the first histogram.
   c.flowInSums = c.flowInSums && (c.alone || c.count(same) + c.count(uneven) == c.dims);
   if (c.profile && c.dims == 3) // TProfile3D overlooks it when it computes statistics from bins
      c.flowInSums = false;
   return c;
}

TH1 *book(const Case &c, int file)
{
   int n[3];
   double low[3], high[3];
   const bool hasLimits = c.count(automatic) == c.dims && oneIn(4);
   for (int i = 0; i < c.dims; ++i) {
      double width = c.width[i];
      n[i] = c.bins[i];
      low[i] = c.low[i];
      if (c.mode[i] == shifted) {
         width *= 1 + roll(2);
         low[i] += width * (roll(7) - 3 + (oneIn(20) ? 0.3 : 0));
         n[i] += roll(2);
      } else if (c.mode[i] == filledByLabel || c.mode[i] == labelledAhead) {
         width = 1;
         low[i] = 0;
         n[i] += roll(2);
      }
      high[i] = c.mode[i] == automatic && !hasLimits ? low[i] : low[i] + n[i] * width;
   }
   // The first file decides the class of the sum, which must hold what the others add.
   const char type = c.mixedClasses ? (file == 0 ? 'D' : "SILFD"[roll(5)]) : c.type;
   TString name = c.profile ? TString(c.dims == 1 ? "TProfile" : Form("TProfile%dD", c.dims)) : TString::Format("TH%d%c", c.dims, type);
   TH1 *h = nullptr;
#define BOOK(Class, ...) if (name == #Class) h = new Class("", "", __VA_ARGS__);
#define BOOK_ALL(N, Profile, ...) \
   BOOK(TH##N##C, __VA_ARGS__) BOOK(TH##N##S, __VA_ARGS__) BOOK(TH##N##I, __VA_ARGS__) BOOK(TH##N##L, __VA_ARGS__) \
   BOOK(TH##N##F, __VA_ARGS__) BOOK(TH##N##D, __VA_ARGS__) BOOK(Profile, __VA_ARGS__)
   BOOK_ALL(1, TProfile, n[0], low[0], high[0])
   BOOK_ALL(2, TProfile2D, n[0], low[0], high[0], n[1], low[1], high[1])
   BOOK_ALL(3, TProfile3D, n[0], low[0], high[0], n[1], low[1], high[1], n[2], low[2], high[2])
   return h;
}

TAxis *axisOf(TH1 *h, int i) { return i == 0 ? h->GetXaxis() : i == 1 ? h->GetYaxis() : h->GetZaxis(); }

void prepareAxis(TAxis *axis, Mode mode)
{
   const int bins = axis->GetNbins();
   if (mode == uneven) {
      std::vector<double> edges;
      for (int i = 0; i <= bins; ++i)
         edges.push_back(axis->GetXmin() + i * i * 0.3);
      axis->Set(bins, edges.data());
   } else if (mode == extendable) {
      axis->SetCanExtend(true);
   } else if (mode == labelledAhead) {
      const int first = roll(4), direction = oneIn(2) ? 1 : -1;
      for (int bin = 1; bin <= bins; ++bin)
         axis->SetBinLabel(bin, Form("cut %d", first + direction * bin));
   } else if (mode == partlyLabelled) {
      axis->SetBinLabel(2, "second");
   }
}

double coordinate(const Case &c, TH1 *h, int i)
{
   TAxis *axis = axisOf(h, i);
   const double low = axis->GetXmin(), span = axis->GetXmax() - low;
   switch (c.mode[i]) {
   case filledByLabel: return axis->GetBinCenter(axis->FindBin(Form("cut %d", roll(7))));
   case labelledAhead: return axis->GetBinCenter(1 + roll(axis->GetNbins()));
   case automatic: return c.low[i] + c.width[i] * (oneIn(2) ? roll(c.bins[i] + 1) : dice.Uniform(0, c.bins[i]));
   case extendable: return c.low[i] + c.width[i] * dice.Uniform(-1, 2) * c.bins[i];
   case shifted: return low + span * dice.Uniform(0, oneIn(30) ? 2 : 1);
   default: return oneIn(4) && !c.has(extendable) ? axis->GetBinLowEdge(1 + roll(axis->GetNbins() + 1)) : low + span * dice.Uniform(-0.1, 1.1);
   }
}

void fill(const Case &c, TH1 *h, double weight)
{
   double x[3];
   for (int i = 0; i < c.dims; ++i)
      x[i] = coordinate(c, h, i);
   const double value = dice.Uniform(-1, 9);
   if (auto p = dynamic_cast<TProfile3D *>(h))
      p->Fill(x[0], x[1], x[2], value, weight);
   else if (auto p = dynamic_cast<TProfile2D *>(h))
      p->Fill(x[0], x[1], value, weight);
   else if (auto p = dynamic_cast<TProfile *>(h))
      p->Fill(x[0], value, weight);
   else if (auto p = dynamic_cast<TH3 *>(h))
      p->Fill(x[0], x[1], x[2], weight);
   else if (auto p = dynamic_cast<TH2 *>(h))
      p->Fill(x[0], x[1], weight);
   else
      h->Fill(x[0], weight);
}

TH1 *randomHistogram(const Case &c, int file)
{
   TH1 *h = book(c, file);
   for (int i = 0; i < c.dims; ++i)
      prepareAxis(axisOf(h, i), c.mode[i]);
   if (c.flowInSums)
      h->SetStatOverflows(TH1::kConsider);
   h->SetBit(TH1::kIsAverage, oneIn(10));
   const bool weighted = c.profile ? c.profileWeights : oneIn(2);
   const bool hasLimits = !h->GetBuffer();
   if (!c.hasLabels() && (!hasLimits || oneIn(3)))
      h->SetBuffer(100);
   if (weighted && !c.alone && (c.profile || h->GetBuffer()))
      h->Sumw2();
   // Weights are such that no class rounds or overflows a sum.
   const bool whole = c.mixedClasses || (c.type != 'F' && c.type != 'D');
   const int most = c.has(automatic) && !weighted && c.type != 'C' ? 80 : 12;
   const bool mayBeEmpty = file > 0 || !(c.has(partlyLabelled) || (c.dims > 1 && c.has(filledByLabel)));
   // ROOT takes a bin whose weights cancel for an empty one, and may then drop its squares or its label.
   const bool mayCancel = !c.profile && !c.has(automatic) && !c.has(extendable) && (c.dims > 1 || !c.has(filledByLabel));
   const int leastWeight = mayCancel ? -1 : 1;
   for (int i = mayBeEmpty && oneIn(6) ? 0 : 1 + roll(most); i > 0; --i)
      fill(c, h, !weighted ? 1 : (roll(5) + leastWeight) * (whole ? 1 : 0.75));
   if (h->GetBuffer())
      return h;
   if (!c.profile && !c.has(filledByLabel) && oneIn(4))
      h->SetBinContent(h->GetBin(1, 1, 1), 1 + roll(9));
   if (oneIn(8)) // TProfile3D overlooks a range on z
      axisOf(h, roll(c.profile ? std::min(c.dims, 2) : c.dims))->SetRange(2, 2 + roll(3));
   return h;
}

// Reports whether ROOT merges copies of some histograms, one after the other.
bool merges(const std::vector<TH1 *> &inputs)
{
   const int level = gErrorIgnoreLevel;
   gErrorIgnoreLevel = kFatal;
   std::unique_ptr<TH1> sum((TH1 *)inputs[0]->Clone());
   bool ok = true;
   for (size_t i = 1; ok && i < inputs.size(); ++i) {
      TList next;
      next.SetOwner();
      next.Add(inputs[i]->Clone());
      ok = sum->Merge(&next) >= 0;
   }
   gErrorIgnoreLevel = level;
   return ok;
}

void printNumbers(FILE *out, const char *name, int count, const std::function<double(int)> &number)
{
   fprintf(out, "\"%s\":[", name);
   for (int i = 0; i < count; ++i)
      fprintf(out, "%s%.17g", i ? "," : "", number(i));
   fprintf(out, "],");
}

// Prints the arrays with the last axis varying fastest.
void describe(FILE *out, TH1 *h)
{
   h->BufferEmpty();
   const int dims = h->GetDimension();
   const int ny = dims > 1 ? h->GetNbinsY() + 2 : 1, nz = dims > 2 ? h->GetNbinsZ() + 2 : 1;
   auto printCells = [&](const char *name, const std::function<double(int)> &content) {
      printNumbers(out, name, h->GetNcells(), [&](int i) { return content(h->GetBin(i / nz / ny, i / nz % ny, i % nz)); });
   };
   auto printArray = [&](const char *name, const TArrayD *array) {
      if (array->GetSize())
         printCells(name, [&](int cell) { return array->At(cell); });
   };
   auto printProfile = [&](auto *p) {
      if (!p)
         return false;
      printCells("sumw_with_flow", [&](int cell) { return p->GetBinEntries(cell); });
      printArray("sumw2_with_flow", p->GetBinSumw2());
      printArray("sumwy_with_flow", p);
      printArray("sumwy2_with_flow", p->GetSumw2());
      return true;
   };
   fprintf(out, "{\"numbers\":{");
   const bool profile = printProfile(dynamic_cast<TProfile *>(h)) || printProfile(dynamic_cast<TProfile2D *>(h)) ||
                        printProfile(dynamic_cast<TProfile3D *>(h));
   if (!profile) {
      printCells("weights_with_flow", [&](int cell) { return h->GetBinContent(cell); });
      printArray("sumw2_with_flow", h->GetSumw2());
   }
   const int my = h->GetNbinsY(), mz = h->GetNbinsZ();
   printNumbers(out, "weights", h->GetNbinsX() * my * mz,
                [&](int i) { return h->GetBinContent(h->GetBin(i / mz / my + 1, i / mz % my + 1, i % mz + 1)); });
   double stats[TH1::kNstat] = {};
   h->GetStats(stats);
   printNumbers(out, "sums", (dims == 1 ? 4 : dims == 2 ? 7 : 11) + 2 * profile, [&](int i) { return stats[i]; });
   for (int i = 0; i < dims; ++i)
      printNumbers(out, Form("edges_%d", i), axisOf(h, i)->GetNbins() + 1, [&](int bin) { return axisOf(h, i)->GetBinLowEdge(bin + 1); });
   fprintf(out, "\"fills\":[%.17g]},\"labels\":[", h->GetEntries());
   for (int i = 0; i < dims; ++i) {
      fprintf(out, "%s[", i ? "," : "");
      for (int bin = 1; bin <= axisOf(h, i)->GetNbins(); ++bin)
         fprintf(out, "%s\"%s\"", bin > 1 ? "," : "", axisOf(h, i)->GetBinLabel(bin));
      fprintf(out, "]");
   }
   fprintf(out, "]}");
}

void describeFile(FILE *out, const TString &name)
{
   TFile file(name);
   const char *separator = "";
   fprintf(out, "{");
   for (auto key : *file.GetListOfKeys()) {
      if (std::unique_ptr<TH1> h{file.Get<TH1>(key->GetName())}) {
         fprintf(out, "%s\n\"%s\":", separator, key->GetName());
         describe(out, h.get());
         separator = ",";
      }
   }
   fprintf(out, "}");
}

void random_histograms(int seed, int count, const char *prefix)
{
   TH1::AddDirectory(false);
   dice.SetSeed(seed);
   std::vector<TString> names;
   std::vector<std::unique_ptr<TFile>> inputs;
   for (int file = 0; file < files; ++file) {
      names.push_back(TString::Format("%s_%d.root", prefix, file));
      inputs.emplace_back(new TFile(names.back(), "RECREATE"));
      inputs.back()->mkdir("refused");
   }
   for (int i = 0; i < count; ++i) {
      const Case c = randomCase();
      std::vector<TH1 *> histograms;
      for (int file = 0; file < (c.alone ? 1 : files); ++file)
         histograms.push_back(randomHistogram(c, file));
      const bool ok = merges(histograms);
      for (size_t file = 0; file < histograms.size(); ++file) {
         histograms[file]->SetName(Form("h%d", i));
         histograms[file]->SetTitle(Form("modes %d %d %d", c.mode[0], c.mode[1], c.mode[2]));
         inputs[file]->GetDirectory(ok ? "" : "refused")->WriteTObject(histograms[file]);
         delete histograms[file];
      }
   }
   inputs.clear();

   const TString sum = TString::Format("%s_sum.root", prefix);
   TString command = TString::Format("'%s/hadd' -v 0 -f '%s'", TROOT::GetBinDir().Data(), sum.Data());
   for (const auto &name : names)
      command += " '" + name + "'";
   if (gSystem->Exec(command) != 0)
      throw std::runtime_error("hadd failed");
   FILE *out = fopen(Form("%s.json", prefix), "w");
   fprintf(out, "[");
   for (const auto &name : names) {
      describeFile(out, name);
      fprintf(out, ",");
   }
   describeFile(out, sum);
   fprintf(out, "]\n");
   fclose(out);
   gSystem->Unlink(sum);
}
