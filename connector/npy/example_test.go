package npy_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.org/root2h5"
	"example.org/root2h5/connector/npy"
)

func Example() {
	type Event struct{ JetPt []float32 }
	scratch, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(scratch)
	name := filepath.Join(scratch, "run7.npy")

	store, err := npy.Create(name, npy.Options{})
	check(err)
	defer store.Discard()
	w, err := root2h5.NewWriter[Event](store.AddTree)
	check(err)
	check(errors.Join(w.Write(&Event{[]float32{50, 30}}), w.Write(&Event{[]float32{20}}), w.Close(), store.Close()))

	files, err := os.ReadDir(filepath.Join(name, "Events", "JetPt"))
	check(err)
	fmt.Println(files[0].Name(), files[1].Name())

	dir, err := npy.Open(name, npy.ReadOptions{})
	check(err)
	defer dir.Close()
	for event, err := range root2h5.Events[Event](context.Background(), dir.Trees()[0]) {
		check(err)
		fmt.Println(event.JetPt)
	}
	// Output:
	// cumulative_length.npy flattened_data.npy
	// [50 30]
	// [20]
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
