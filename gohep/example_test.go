package gohep_test

import (
	"context"
	"fmt"
	"log"
	"reflect"

	"go-hep.org/x/hep/fwk"
	"go-hep.org/x/hep/fwk/job"
	"go-hep.org/x/hep/groot"
	"go-hep.org/x/hep/groot/rtree"
	"go-hep.org/x/hep/hbook"

	"example.org/root2h5"
	"example.org/root2h5/gohep"
)

type Event struct {
	Number int64
	JetPt  []float32
}

// spectrum is an fwk task that fills a histogram with the jets' pT.
type spectrum struct {
	fwk.TaskBase
	histogram *hbook.H1D
}

func (s *spectrum) Configure(fwk.Context) error {
	return s.DeclInPort("JetPt", reflect.TypeFor[[]float32]())
}
func (s *spectrum) StartTask(fwk.Context) error { return nil }
func (s *spectrum) StopTask(fwk.Context) error  { return nil }

func (s *spectrum) Process(ctx fwk.Context) error {
	jets, err := ctx.Store().Get("JetPt")
	if err != nil {
		return err
	}
	for _, pt := range jets.([]float32) {
		s.histogram.Fill(float64(pt), 1)
	}
	return nil
}

func init() {
	fwk.Register(reflect.TypeFor[spectrum](), func(typ, name string, app fwk.App) (fwk.Component, error) {
		return &spectrum{fwk.NewTask(typ, name, app), hbook.NewH1D(2, 0, 100)}, nil
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// hundredEvents returns an HDF5 file in memory.
func hundredEvents() *root2h5.File {
	var image []byte
	w := must(root2h5.CreateImage[Event](&image))
	for i := range 100 {
		must(0, w.Write(&Event{Number: int64(i), JetPt: []float32{float32(i), 20}}))
	}
	must(0, w.Close())
	return must(root2h5.OpenImage(image))
}

// An fwk job reads a file, and fills an hbook histogram.
func Example() {
	file := hundredEvents()
	defer file.Close()

	app := job.New(job.P{"EvtMax": int64(-1), "NProcs": 0, "MsgLevel": job.MsgLevel("ERROR")})
	app.Create(job.C{Type: "go-hep.org/x/hep/fwk.InputStream", Name: "input", Props: job.P{
		"Ports": gohep.Ports[Event](), "Streamer": &gohep.Input[Event]{Source: file},
	}})
	task := app.Create(job.C{Type: "example.org/root2h5/gohep_test.spectrum", Name: "spectrum"})
	app.Run()

	h := task.(*spectrum).histogram
	fmt.Println(h.Entries(), "jets:", h.Value(0), "below 50 GeV and", h.Value(1), "above")
	// Output: 200 jets: 150 below 50 GeV and 50 above
}

func ExampleNewSource() {
	file := must(groot.Open("../testdata/nano.root"))
	defer file.Close()
	source := must(gohep.NewSource(must(file.Get("Events")).(rtree.Tree), "nMuon"))

	muons, _, err := root2h5.Column[int64](context.Background(), source, "nMuon", root2h5.Entries(0, 1))
	fmt.Println(muons, err)
	// Output: [6] <nil>
}
