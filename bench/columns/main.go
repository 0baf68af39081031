// Command columns reads every number of a file's one tree, a column on each core, and prints how many seconds that took.
// The file is ROOT or HDF5. readers.py runs it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/root2h5"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/rootio"
	"example.org/root2h5/schema"
)

func read[V any](source events.Source, name string) (any, error) {
	values, offsets, err := root2h5.Column[V](context.Background(), source, name)
	return []any{values, offsets}, err
}

var readers = map[schema.Kind]func(events.Source, string) (any, error){
	schema.Bool: read[bool], schema.Float32: read[float32], schema.Float64: read[float64],
	schema.Int8: read[int8], schema.Int16: read[int16], schema.Int32: read[int32], schema.Int64: read[int64],
	schema.Uint8: read[uint8], schema.Uint16: read[uint16], schema.Uint32: read[uint32], schema.Uint64: read[uint64],
}

func open(path string) (events.Source, error) {
	if !strings.HasSuffix(path, ".root") {
		return root2h5.Open(path)
	}
	stored, size, err := wholefile.Open(path)
	if err != nil {
		return nil, err
	}
	file, err := rootio.Open(stored, size, path, rootio.Options{})
	if err != nil {
		return nil, err
	}
	return file.Tree(file.Keys[0])
}

func main() {
	start := time.Now()
	source, err := open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	products := source.Schema().Products
	columns := make([]any, len(products)) // all are kept, as uproot keeps them
	var readings errgroup.Group
	readings.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range products {
		t := p.Type
		for t.Kind == schema.List {
			t = t.Elem
		}
		readings.Go(func() (err error) {
			columns[i], err = readers[t.Kind](source, p.Name)
			return err
		})
	}
	if err := readings.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(time.Since(start).Seconds())
}
