// Writes the inputs of corners.py into the current directory:  root -l -b -q 'corners.C+O(SEED)'
#include <ROOT/RNTupleModel.hxx>
#include <ROOT/RNTupleWriter.hxx>
#include <TFile.h>
#include <TRandom3.h>
#include <TSystem.h>
#include <TTree.h>

#include <string>
#include <vector>

namespace {

TRandom3 draw;

// Groups of ten branches, as in NanoAOD: a counter, five arrays that it counts, and four single values.
void ntuple(const std::string& path, int branches, long events) {
  constexpr int most = 16;
  struct Group {
    int count, items[2][most], number;
    float values[3][most], value;
    bool flags[2];
  };
  std::vector<Group> groups(branches / 10);
  TFile file(path.c_str(), "recreate", "", 505);
  TTree tree("Events", "");
  for (size_t i = 0; i < groups.size(); ++i) {
    Group& g = groups[i];
    const std::string name = "G" + std::to_string(i), count = "n" + name;
    const auto add = [&](const std::string& branch, void* at, const std::string& type) {
      tree.Branch(branch.c_str(), at, (branch + type).c_str());
    };
    add(count, &g.count, "/I");
    for (int k = 0; k < 3; ++k) add(name + "_f" + std::to_string(k), g.values[k], "[" + count + "]/F");
    for (int k = 0; k < 2; ++k) add(name + "_i" + std::to_string(k), g.items[k], "[" + count + "]/I");
    for (int k = 0; k < 2; ++k) add("HLT_" + name + "_" + std::to_string(k), &g.flags[k], "/O");
    add("Sum" + name, &g.value, "/F");
    add("Num" + name, &g.number, "/I");
  }
  for (long e = 0; e < events; ++e) {
    for (Group& g : groups) {
      g.count = std::min<int>(most, draw.Poisson(2));
      for (int j = 0; j < g.count; ++j) {
        for (auto& values : g.values) values[j] = draw.Exp(30);
        for (auto& items : g.items) items[j] = int(draw.Integer(8)) - 1;
      }
      for (bool& flag : g.flags) flag = draw.Rndm() < 0.05;
      g.value = draw.Gaus(), g.number = draw.Integer(60);
    }
    tree.Fill();
  }
  file.Write("", TObject::kOverwrite);
}

// One branch of waveforms has nearly all the bytes.
void dominant(const char* path, int compression) {
  TFile file(path, "recreate", "", compression);
  TTree tree("Events", "");
  std::vector<float> samples;
  int event;
  tree.Branch("event", &event);
  tree.Branch("samples", &samples);
  for (event = 0; event < 40000; ++event) {
    samples.resize(1000 + draw.Integer(1000));
    for (float& sample : samples) sample = int(draw.Gaus(400, 30)) / 8.f;
    tree.Fill();
  }
  file.Write("", TObject::kOverwrite);
}

void rntuple(const char* path) {
  auto model = ROOT::RNTupleModel::Create();
  std::vector<std::shared_ptr<double>> numbers;
  std::vector<std::shared_ptr<std::vector<float>>> floats;
  std::vector<std::shared_ptr<std::vector<int>>> ints;
  for (int i = 0; i < 12; ++i) {
    const std::string n = std::to_string(i);
    numbers.push_back(model->MakeField<double>("d" + n));
    floats.push_back(model->MakeField<std::vector<float>>("f" + n));
    ints.push_back(model->MakeField<std::vector<int>>("i" + n));
  }
  auto writer = ROOT::RNTupleWriter::Recreate(std::move(model), "Events", path);
  for (int e = 0; e < 400000; ++e) {
    for (int i = 0; i < 12; ++i) {
      *numbers[i] = draw.Gaus(0, 100);
      floats[i]->resize(draw.Poisson(1 + i)), ints[i]->resize(floats[i]->size());
      for (float& value : *floats[i]) value = draw.Exp(30);
      for (int& value : *ints[i]) value = int(draw.Integer(30)) - 1;
    }
    writer->Fill();
  }
}

}  // namespace

void corners(int seed = 1) {
  draw.SetSeed(seed);
  ntuple("branches-1000.root", 1000, 5000);
  ntuple("branches-10000.root", 10000, 5000);
  ntuple("branches-2600.root", 2600, 20);
  ntuple("events-1.root", 100, 100000);
  ntuple("events-10.root", 100, 1000000);
  for (const int files : {100, 1000}) {
    const std::string directory = "files-" + std::to_string(files);
    gSystem->mkdir(directory.c_str());
    for (int i = 0; i < files; ++i) ntuple(directory + "/" + std::to_string(i) + ".root", 200, 200);
  }
  dominant("dominant-zlib.root", 101);
  dominant("dominant-zstd.root", 505);
  rntuple("rntuple.root");
}
