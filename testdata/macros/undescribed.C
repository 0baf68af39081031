// Values whose encoding the file's class descriptions leave open, or do not give at all.
#include <ROOT/RField.hxx>
#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleWriter.hxx>
#include <TArrayC.h>
#include <TBuffer.h>
#include <TFile.h>
#include <TStreamerInfo.h>
#include <TTree.h>

#include <map>
#include <vector>

enum Colour { kUmber = -2, kOchre = 7 };
enum class Flags : unsigned int { high = 3000000000u };
enum class Port : unsigned short { last = 65535 };
enum class Sign : signed char { minus = -1 };
enum class Mask : long long { near = 5, far = 5000000000LL };
enum Layer { kInner = 1, kOuter = 2 };

struct Point {
   float x = 0;
};

struct Never {
   int n = 0;
};

struct Enums {
   Flags flag = Flags::high;
   std::vector<Flags> flags;
   Port port = Port::last;
   std::vector<Port> ports;
   std::map<Port, int> byPort;
   std::vector<std::vector<Layer>> layers;
   std::vector<Sign> signs;
   std::vector<std::vector<Sign>> nestedSigns;
   std::vector<Mask> masks;
   std::vector<std::vector<Mask>> nestedMasks;
   int after = 0;
};

// The file describes none of these pairs, nor Never.
struct Maps {
   std::map<Colour, double> weights;
   std::map<Colour, Point> points;
   std::map<int, Never> never;
};

// Writes its described members, without a byte count or version.
struct Pulse {
   int channel = 0;
   short height = 0;
   ClassDefNV(Pulse, 2)
};

void Pulse::Streamer(TBuffer &buffer)
{
   if (buffer.IsReading())
      buffer >> channel >> height;
   else
      buffer << channel << height;
}

struct Readout {
   Pulse first;
   std::vector<Pulse> pulses;
   int after = 0;
};

// The file does not describe it.
struct Lost {
   int n = 0;
   double grid[2][2] = {};
   TString label;
   short *samples = nullptr; //[n]
   Double32_t packed = 0;    //[0,10]
   ClassDefNV(Lost, 2)
};

// Only lender.root describes it.
struct Cell {
   int id = 0;
   float energy = 0;
   ClassDefNV(Cell, 3)
};

#ifdef __ROOTCLING__
#pragma link C++ class Pulse-;
#pragma link C++ class vector<Pulse>+;
#pragma link C++ class vector<Cell>+;
#pragma link C++ class vector<Colour>+;
#pragma link C++ class vector<vector<Layer>>+;
#pragma link C++ class vector<vector<Sign>>+;
#pragma link C++ class vector<vector<Mask>>+;
#endif

// Takes a class's streamer info off the list of those that the file will store.
static void forget(TFile &file, const char *type)
{
   file.GetClassIndex()->AddAt(0, TClass::GetClass(type)->GetStreamerInfo()->GetNumber());
}

static void writeStreamed(TFile &file, const Enums &enums)
{
   auto model = ROOT::RNTupleModel::Create();
   model->AddField(std::make_unique<ROOT::RStreamerField>("enums", "Enums"));
   auto writer = ROOT::RNTupleWriter::Append(std::move(model), "Streamed", file);
   *std::static_pointer_cast<Enums>(writer->GetModel().GetDefaultEntry().GetPtr<void>("enums")) = enums;
   writer->Fill();
}

static void writeUndescribed()
{
   std::vector<Colour> colours;
   Enums enums;
   Maps maps;
   Readout readout;
   Lost lost;
   short samples[] = {5, 6, 7};
   std::vector<Cell> cells, noCells;
   Cell cell;

   TFile file("undescribed.root", "RECREATE", "", 0); // not compressed, so that tests can change entries
   TTree tree("Events", "");
   tree.Branch("colours", &colours);
   tree.Branch("enums", &enums, 32000, 0);
   tree.Branch("enumsSplit.", &enums, 32000, 99);
   tree.Branch("maps", &maps, 32000, 0);
   tree.Branch("readout", &readout, 32000, 0);
   tree.Branch("lost.", &lost, 32000, 99);
   tree.Branch("cell", &cell, 32000, 0);
   tree.Branch("cells", &cells, 32000, 0);
   tree.Branch("noCells", &noCells, 32000, 0);
   lost.samples = samples;
   for (int i = 0; i < 3; ++i) {
      tree.Fill(); // every container of entry i has i items
      colours.push_back(i ? kOchre : kUmber);
      enums.flags.push_back(Flags::high);
      enums.ports.push_back(Port::last);
      enums.byPort[Port(65535 - i)] = i;
      enums.layers.push_back({kInner, kOuter});
      enums.signs.push_back(Sign::minus);
      enums.nestedSigns.push_back({Sign::minus});
      enums.masks.push_back(Mask::near); // ROOT writes only 32 bits here
      enums.nestedMasks.push_back({Mask::far});
      enums.after = readout.after = 40 + i;
      maps.weights[colours.back()] = i + 0.5;
      maps.points[colours.back()].x = i + 0.25;
      readout.first.channel = 100 + i;
      readout.first.height = -i;
      readout.pulses.push_back(readout.first);
      lost.n = i + 1;
      lost.grid[1][0] = i;
      lost.label += "a";
      cell.id = i;
      cell.energy = i + 0.5;
      cells.push_back(cell);
   }
   tree.Write();
   file.WriteObject(&enums, "enums");
   Pulse::Class()->GetStreamerInfo()->ForceWriteInfo(&file, true);
   for (auto type : {"pair<Colour,double>", "pair<Colour,Point>", "pair<int,Never>", "Never", "Lost", "Cell"})
      forget(file, type);
}

static void writeLender()
{
   TFile file("lender.root", "RECREATE");
   Cell cell;
   file.WriteObject(&cell, "cell");
   Enums enums;
   enums.layers = {{kInner, kOuter}};
   writeStreamed(file, enums);
}

// The baskets of `there` go to a second file.
static void writeSiblings()
{
   auto sibling = new TFile("sibling.baskets", "RECREATE"); // the branch may delete it
   TFile file("sibling.root", "RECREATE");
   int here, there;
   TTree tree("Events", "");
   tree.Branch("here", &here);
   tree.Branch("there", &there, 200)->SetFile(sibling);
   for (here = 0; here < 100; ++here) {
      there = -here;
      tree.Fill();
   }
   tree.Write();
   sibling->Close();
}

void undescribed()
{
   TVirtualStreamerInfo::SetStreamMemberWise(false);
   writeUndescribed();
   writeLender();
   writeSiblings();
}
