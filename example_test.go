package root2h5_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"example.org/root2h5"
	"example.org/root2h5/layout"
	"example.org/root2h5/rootio"
)

type Muon struct {
	Pt     float32
	Charge int8
}

type Event struct {
	Run   uint32 `root2h5:"run"`
	Muons []Muon `root2h5:"muons"`
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	dir, err := os.MkdirTemp("", "example")
	must(err)
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "events.h5")

	w, err := root2h5.Create[Event](path)
	must(err)
	defer w.Discard() // leaves no file, unless Close is reached
	must(w.Write(&Event{Run: 7, Muons: []Muon{{31.5, -1}, {12, 1}}}))
	must(w.Write(&Event{Run: 8}))
	must(w.Close())

	f, err := root2h5.Open(path)
	must(err)
	defer f.Close()
	for event, err := range root2h5.Events[Event](context.Background(), f) {
		must(err)
		fmt.Println(event.Run, event.Muons)
	}
	// Output:
	// 7 [{31.5 -1} {12 1}]
	// 8 []
}

// threeEvents returns a file in memory.
func threeEvents() *root2h5.File {
	var image []byte
	w, err := root2h5.CreateImage[Event](&image)
	must(err)
	for _, event := range []Event{{7, []Muon{{31.5, -1}, {12, 1}}}, {8, nil}, {9, []Muon{{50, 1}}}} {
		must(w.Write(&event))
	}
	must(w.Close())
	f, err := root2h5.OpenImage(image)
	must(err)
	return f
}

// The fields choose what is read, and may be wider than what is stored.
func ExampleEvents() {
	type Momenta struct {
		Muons []struct{ Pt float64 } `root2h5:"muons"`
	}
	for event, err := range root2h5.Events[Momenta](context.Background(), threeEvents(), root2h5.Entries(1, 3)) {
		must(err)
		fmt.Println(event.Muons)
	}
	// Output:
	// []
	// [{50}]
}

func ExampleEvents_rootFile() {
	file, err := os.Open("testdata/nano.root")
	must(err)
	defer file.Close()
	info, err := file.Stat()
	must(err)
	f, err := rootio.Open(file, info.Size(), file.Name(), rootio.Options{})
	must(err)
	tree, err := f.Tree(f.Keys[0])
	must(err)

	type Nano struct {
		Event  uint64  `groot:"event"`
		Charge []int32 `groot:"Muon_charge[nMuon]"`
	}
	for event, err := range root2h5.Events[Nano](context.Background(), tree, root2h5.Entries(0, 1)) {
		must(err)
		fmt.Println(*event)
	}
	// Output: {4294967266 [-1 -1 1 -1 -1 1]}
}

func ExampleReader() {
	r, err := root2h5.NewReader[Event](context.Background(), threeEvents())
	must(err)
	defer r.Close()
	last, err := r.At(context.Background(), r.Len()-1)
	must(err)
	fmt.Println(*last)
	// Output: {9 [{50 1}]}
}

func ExampleColumn() {
	pt, offsets, err := root2h5.Column[float32](context.Background(), threeEvents(), "muons/Pt")
	must(err)
	fmt.Println(pt, offsets[0])
	// Output: [31.5 12 50] [0 2 2 3]
}

// A ring goes to another process as the bytes of an HDF5 file.
func ExampleCreateImage() {
	type Cell struct {
		Name string
		Next *Cell
	}
	type Zone struct{ First *Cell }
	a := &Cell{Name: "a"}
	a.Next = &Cell{Name: "b", Next: a}

	var image []byte
	w, err := root2h5.CreateImage[Zone](&image)
	must(err)
	must(w.Write(&Zone{a}))
	must(w.Close())

	f, err := root2h5.OpenImage(image)
	must(err)
	for zone, err := range root2h5.Events[Zone](context.Background(), f) {
		must(err)
		fmt.Println(zone.First.Name, zone.First.Next.Name, zone.First.Next.Next == zone.First)
	}
	// Output: a b true
}

// A store takes several trees, one after another.
func ExampleNewWriter() {
	file, err := os.CreateTemp("", "example")
	must(err)
	defer os.Remove(file.Name())
	store := layout.NewWriter(file, layout.Options{Compression: layout.DefaultCompression})
	for _, name := range []string{"signal", "control"} {
		w, err := root2h5.NewWriter[Event](store.AddTree, root2h5.Tree(name))
		must(err)
		must(w.Write(&Event{Run: 7}))
		must(w.Close())
	}
	must(store.Close())
	must(file.Close())

	f, err := root2h5.Open(file.Name(), root2h5.Tree("control"))
	must(err)
	defer f.Close()
	fmt.Println(f.Schema().Path, f.Schema().Entries, len(f.Store.Trees()))
	// Output: [control] 1 2
}
