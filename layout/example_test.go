package layout_test

import (
	"context"
	"errors"
	"fmt"
	"os"

	"example.org/root2h5/batch"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// A source is copied to an HDF5 file, which is then opened.
func Example() {
	stopIf := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	source := eventstest.NewSource("Events", 2)
	source.Add("Jet_pt", schema.ListOf(schema.Of(schema.Float32)), []int{50, 30}, []int{20})
	file, err := os.CreateTemp("", "*.h5")
	stopIf(err)
	defer os.Remove(file.Name())
	defer file.Close()

	w := layout.NewWriter(file, layout.Options{Layout: layout.Columns, Compression: layout.DefaultCompression})
	sink, err := w.AddTree(source.Schema())
	stopIf(err)
	stopIf(batch.Copy(context.Background(), sink, source, batch.Options{}))
	stopIf(errors.Join(sink.Close(source.Schema().Entries), w.Close()))

	info, err := file.Stat()
	stopIf(err)
	stored, err := layout.Open(file, info.Size(), layout.ReadOptions{})
	stopIf(err)
	tree := stored.Trees()[0].Schema()
	fmt.Println(tree.Path, tree.Entries, tree.Products[0].Type)
	// Output: [Events] 2 list<float32>
}
