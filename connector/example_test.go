package connector_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"example.org/root2h5"
	"example.org/root2h5/connector"
	"example.org/root2h5/layout"
)

// Events go to two files at once, and a trace counts what each is given.
func ExampleMirror() {
	type Event struct{ Energy float64 }
	var trace connector.Trace
	store := connector.Mirror(
		trace.Writer("columns", layout.NewWriter(new(image), layout.Options{Layout: layout.Columns})),
		trace.Writer("products", layout.NewWriter(new(image), layout.Options{Layout: layout.Products})))

	w, err := root2h5.NewWriter[Event](store.AddTree)
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(w.Write(&Event{13.6}), w.Write(&Event{91.2}), w.Close(), store.Close()); err != nil {
		log.Fatal(err)
	}
	for _, stage := range trace.Stages() {
		fmt.Println(stage.Name, stage.Bytes)
	}
	// Output:
	// columns 16
	// columns (close) 0
	// products 16
	// products (close) 0
}

// Only the first of three passes reaches the source.
func ExampleCache() {
	var trace connector.Trace
	source := connector.NewCache(64 << 20).Source(trace.Source("file", numbers(1000, 7)))
	for range 3 {
		if _, _, err := root2h5.Column[int64](context.Background(), source, "x"); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(trace.Stages()[0].Bytes, "bytes read")
	// Output: 8000 bytes read
}
