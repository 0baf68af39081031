// Names that a terminal, a path or a picture could take for more than text, and things that hang on trees and histograms.
#include <TF1.h>
#include <TFile.h>
#include <TH1F.h>
#include <TNamed.h>
#include <TTree.h>

void unruly()
{
   TFile file("unruly.root", "RECREATE");
   TTree tree("Events", "\033[31mtitle");
   int value;
   for (const char *name : {"../x", "\033[2Jwipe\a", "two\nlines", "\u009b1m\u202eright", "</text>&$\\frac{(", "del\177\377"})
      tree.Branch(name, &value, "value/I");
   TTree other("\033]0;tree\a", "");
   other.Branch("value", &value);
   other.SetWeight(0.5);
   TH1F labels("\033[1mlabels", "\033[5mtitle;\033[7maxis", 2, 0, 2);
   labels.GetXaxis()->SetBinLabel(1, "\033[2Jfirst");
   labels.GetXaxis()->SetBinLabel(2, "second\r");
   TH1F fitted("fitted", "", 4, 0, 4);
   for (value = 0; value < 4; ++value) {
      tree.Fill();
      other.Fill();
      labels.Fill(value % 2);
      fitted.Fill(value, value + 1);
   }
   fitted.Fit("pol1", "Q0");
   TF1("\033[2Jfunction", "x").Write();
   file.Write();
}
