// Small inputs for whole jobs: appending, resuming, and trees whose rows belong together.
// They are not compressed, so that a test can make more of them by changing bytes.

// An event's id is kMark plus its number, which a test finds and replaces.
const int kMark = 0x5A5A0000;

// A sample has events with an id, a sum of weights, a histogram with one entry for each event, and a parameter.
void sample(const char* url, int first, int events, const char* trigger = nullptr, bool withRuns = true) {
  TFile file(url, "RECREATE", "", 0);
  TTree tree("Events", "");
  TH1D count("count", "", 1, 0, 1);
  int id;
  bool fired = true;
  tree.Branch("id", &id);
  if (trigger) tree.Branch(trigger, &fired);
  for (int i = 0; i < events; i++) {
    id = kMark + first + i;
    tree.Fill();
    count.Fill(0.5);
  }
  tree.Write();
  count.Write();
  TParameter<double>("xsec", 1.5).Write();
  if (!withRuns) return;
  TTree runs("Runs", "");
  double sum = events;
  runs.Branch("genEventSumw", &sum);
  runs.Fill();
  runs.Write();
}

// The same file at an automatic save of 5 events, and closed with 10.
void growing(const char* url, const char* name, const char* early) {
  TFile file(url, "RECREATE", "", 0);
  TTree tree("Events", "");
  int id;
  tree.Branch("id", &id);
  for (id = 0; id < 10; id++) {
    tree.Fill();
    if (id != 4) continue;
    tree.AutoSave("SaveSelf");
    file.Flush();
    gSystem->CopyFile(name, early, true);
  }
  tree.Write();
}

// Each tree has one product, which is the number of the entry.
TTree* counting(const char* name, const char* product, int entries) {
  auto tree = new TTree(name, "");
  int i;
  tree->Branch(product, &i);
  for (i = 0; i < entries; i++) tree->Fill();
  tree->ResetBranchAddresses();
  return tree;
}

void jobs() {
  gSystem->mkdir("jobs");
  gSystem->cd("jobs");
  sample("plain.root", 0, 10);
  sample("trigger.root", 0, 10, "HLT_aaaa");
  sample("no_runs.root", 0, 10, nullptr, false);
  sample("no_uuid_a.root?reproducible=sample", 0, 10);
  sample("no_uuid_b.root?reproducible=sample", 10, 10);

  gSystem->CopyFile("plain.root", "updated.root", true);
  {
    TFile file("updated.root", "UPDATE");
    TParameter<double>("xsec", 2.5).Write(nullptr, TObject::kOverwrite);
  }
  growing("grown.root", "grown.root", "early.root");
  growing("no_uuid_grown.root?reproducible=sample", "no_uuid_grown.root", "no_uuid_early.root");
  {
    TFile file("friends.root", "RECREATE");
    auto events = counting("Events", "x", 10);
    auto indexed = counting("Indexed", "x", 10);
    indexed->BuildIndex("x");
    events->AddFriend(counting("Weights", "w", 10), "alias");
    events->AddFriend(indexed);
    counting("Scores", "score", 10)->AddFriend(events);
    counting("Unrelated", "u", 10);
    file.Write();
  }
  {
    TFile file("short_friend.root", "RECREATE");
    auto events = counting("Events", "x", 10);
    events->AddFriend(counting("Weights", "w", 8));
    file.Write();
  }
  {
    TFile file("nominal.root", "RECREATE");
    auto nominal = counting("nominal", "x", 10);
    nominal->AddFriend(counting("scores", "score", 10));
    counting("shifted", "x", 10);
    counting("sumWeights", "total", 10);
    file.Write();
  }
  {
    TFile file("event_data.root", "RECREATE");
    counting("EventData", "x", 10);
    counting("EventTag", "tag", 10);
    counting("##Links", "link", 12);
    file.Write();
  }
  {
    TFile file("maps.root", "RECREATE", "", 505);
    counting("Events", "x", 10)->Write();
    for (int k = 0; k < 24; k++) {
      TH2D map(Form("map%d", k), "", 600, 0, 1, 600, 0, 1);
      map.Fill(0.5, 0.5, k + 1);
      map.Write();
    }
  }
}
