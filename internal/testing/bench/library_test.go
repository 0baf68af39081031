package bench

import (
	"cmp"
	"errors"
	"flag"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go-hep.org/x/hep/groot"
	"go-hep.org/x/hep/groot/rtree"

	"example.org/root2h5"
)

// nano is like a NanoAOD event. Both libraries take the same struct and tags.
type nano struct {
	Run   uint32 `groot:"run"`
	Lumi  uint32 `groot:"luminosityBlock"`
	Event uint64 `groot:"event"`

	NJet         int32     `groot:"nJet"`
	JetPt        []float32 `groot:"Jet_pt[nJet]"`
	JetEta       []float32 `groot:"Jet_eta[nJet]"`
	JetPhi       []float32 `groot:"Jet_phi[nJet]"`
	JetMass      []float32 `groot:"Jet_mass[nJet]"`
	JetArea      []float32 `groot:"Jet_area[nJet]"`
	JetBtag      []float32 `groot:"Jet_btagDeepB[nJet]"`
	JetID        []int32   `groot:"Jet_jetId[nJet]"`
	JetParticles []uint8   `groot:"Jet_nConstituents[nJet]"`

	NMuon      int32     `groot:"nMuon"`
	MuonPt     []float32 `groot:"Muon_pt[nMuon]"`
	MuonEta    []float32 `groot:"Muon_eta[nMuon]"`
	MuonPhi    []float32 `groot:"Muon_phi[nMuon]"`
	MuonIso    []float32 `groot:"Muon_pfRelIso04_all[nMuon]"`
	MuonCharge []int32   `groot:"Muon_charge[nMuon]"`
	MuonTight  []bool    `groot:"Muon_tightId[nMuon]"`

	NGen      int32     `groot:"nGenPart"`
	GenPt     []float32 `groot:"GenPart_pt[nGenPart]"`
	GenEta    []float32 `groot:"GenPart_eta[nGenPart]"`
	GenPhi    []float32 `groot:"GenPart_phi[nGenPart]"`
	GenID     []int32   `groot:"GenPart_pdgId[nGenPart]"`
	GenMother []int16   `groot:"GenPart_genPartIdxMother[nGenPart]"`

	MetPt    float32 `groot:"MET_pt"`
	MetPhi   float32 `groot:"MET_phi"`
	Weight   float32 `groot:"genWeight"`
	Vertices int32   `groot:"PV_npvs"`
	IsoMu24  bool    `groot:"HLT_IsoMu24"`
	Ele32    bool    `groot:"HLT_Ele32_WPTight_Gsf"`
	PFJet500 bool    `groot:"HLT_PFJet500"`
	PFMET120 bool    `groot:"HLT_PFMET120_PFMHT120_IDTight"`
}

func repeat[T any](n int32, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func drawEvent(r *rand.Rand, entry int) nano {
	// NanoAOD keeps about 10 bits of most mantissas.
	rounded := func(x float64) float32 { return math.Float32frombits(math.Float32bits(float32(x)) &^ (1<<13 - 1)) }
	pt := func() float32 { return rounded(15 + 30*r.ExpFloat64()) }
	eta := func() float32 { return rounded(1.8 * r.NormFloat64()) }
	phi := func() float32 { return rounded(math.Pi * (2*r.Float64() - 1)) }
	unit := func() float32 { return rounded(r.Float64()) }
	jets, muons, gens := 2+r.Int32N(10), r.Int32N(4), 10+r.Int32N(30)
	return nano{
		Run: 1, Lumi: uint32(entry / 1000), Event: uint64(3*entry + r.IntN(3)),
		NJet: jets, JetPt: repeat(jets, pt), JetEta: repeat(jets, eta), JetPhi: repeat(jets, phi),
		JetMass: repeat(jets, pt), JetArea: repeat(jets, unit), JetBtag: repeat(jets, unit),
		JetID:        repeat(jets, func() int32 { return 2 * r.Int32N(4) }),
		JetParticles: repeat(jets, func() uint8 { return uint8(r.IntN(40)) }),
		NMuon:        muons, MuonPt: repeat(muons, pt), MuonEta: repeat(muons, eta), MuonPhi: repeat(muons, phi),
		MuonIso:    repeat(muons, unit),
		MuonCharge: repeat(muons, func() int32 { return 2*r.Int32N(2) - 1 }),
		MuonTight:  repeat(muons, func() bool { return r.IntN(3) > 0 }),
		NGen:       gens, GenPt: repeat(gens, pt), GenEta: repeat(gens, eta), GenPhi: repeat(gens, phi),
		GenID:     repeat(gens, func() int32 { return r.Int32N(45) - 22 }),
		GenMother: repeat(gens, func() int16 { return int16(r.Int32N(gens) - 1) }),
		MetPt:     pt(), MetPhi: phi(), Weight: 1, Vertices: 10 + r.Int32N(40),
		IsoMu24: r.IntN(5) == 0, Ele32: r.IntN(8) == 0, PFJet500: r.IntN(100) == 0, PFMET120: r.IntN(30) == 0,
	}
}

var sample = sync.OnceValue(func() []nano {
	r, all := rand.New(rand.NewPCG(1, 2)), make([]nano, 200_000)
	for i := range all {
		all[i] = drawEvent(r, i)
	}
	return all
})

// digest is a little work on each event, which shows that it was read.
func (e *nano) digest() float64 {
	sum := float64(e.MetPt) + float64(e.Event) + float64(e.GenID[len(e.GenID)-1]) + float64(len(e.MuonTight))
	for _, pt := range e.JetPt {
		sum += float64(pt)
	}
	return sum
}

// library writes and reads all products of the same events, at compression level 1.
type library struct {
	name  string
	write func(b *testing.B, path string, all []nano)
	read  func(b *testing.B, path string) (digest float64)
}

var libraries = []library{
	{"root2h5", writeHDF5("deflate:1"), readHDF5}, {"root2h5-zstd", writeHDF5("zstd:1"), readHDF5}, {"rtree", writeROOT, readROOT},
}

func writeHDF5(codec string) func(*testing.B, string, []nano) {
	return func(b *testing.B, path string, all []nano) {
		w, err := root2h5.Create[nano](path, root2h5.Overwrite(), root2h5.Compression(codec))
		require.NoError(b, err)
		var event nano
		for i := 0; i < len(all) && err == nil; i++ {
			event = all[i]
			err = w.Write(&event)
		}
		require.NoError(b, w.Close())
	}
}

func readHDF5(b *testing.B, path string) (digest float64) {
	f, err := root2h5.Open(path)
	require.NoError(b, err)
	defer f.Close()
	for event, err := range root2h5.Events[nano](b.Context(), f) {
		if err != nil {
			b.Fatal(err)
		}
		digest += event.digest()
	}
	return digest
}

func writeROOT(b *testing.B, path string, all []nano) {
	f, err := groot.Create(path)
	require.NoError(b, err)
	var event nano
	w, err := rtree.NewWriter(f, "Events", rtree.WriteVarsFromStruct(&event), rtree.WithZlib(1))
	for i := 0; i < len(all) && err == nil; i++ {
		event = all[i]
		_, err = w.Write()
	}
	if errors.Is(err, io.ErrShortWrite) {
		b.Skip("go-hep cannot write these events with this klauspost/compress: see bench/library.sh")
	}
	require.NoError(b, err)
	require.NoError(b, w.Close())
	require.NoError(b, f.Close())
}

func readROOT(b *testing.B, path string) (digest float64) {
	f, err := groot.Open(path)
	require.NoError(b, err)
	defer f.Close()
	tree, err := f.Get("Events")
	require.NoError(b, err)
	var event nano
	r, err := rtree.NewReader(tree.(rtree.Tree), rtree.ReadVarsFromStruct(&event))
	require.NoError(b, err)
	defer r.Close()
	require.NoError(b, r.Read(func(rtree.RCtx) error {
		digest += event.digest()
		return nil
	}))
	return digest
}

var keptFiles = flag.String("files", "", "where BenchmarkEvents keeps its files, and uses those it finds")

func report(b *testing.B, path string) {
	info, err := os.Stat(path)
	require.NoError(b, err)
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(sample())), "ns/event")
	b.ReportMetric(float64(info.Size())/1e6, "file-MB")
}

func BenchmarkWrite(b *testing.B) {
	for _, l := range libraries {
		b.Run(l.name, func(b *testing.B) {
			path, all := filepath.Join(b.TempDir(), "events"), sample()
			for b.Loop() {
				l.write(b, path, all)
			}
			report(b, path)
		})
	}
}

func BenchmarkEvents(b *testing.B) {
	var want float64
	for i := range sample() {
		want += sample()[i].digest()
	}
	for _, l := range libraries {
		b.Run(l.name, func(b *testing.B) {
			path := filepath.Join(cmp.Or(*keptFiles, b.TempDir()), l.name)
			if _, err := os.Stat(path); err != nil {
				l.write(b, path, sample())
			}
			for b.Loop() {
				require.Equal(b, want, l.read(b, path))
			}
			report(b, path)
		})
	}
}
