package events_test

import (
	"fmt"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

// Reading two entries of a list gives their items end to end, and where each list ends.
func ExampleReader() {
	source := eventstest.NewSource("Events", 3)
	source.Add("Jet_pt", schema.ListOf(schema.Of(schema.Float32)), []int{90}, []int{50, 30}, []int{20})

	products := []int{0}
	reader, b := source.NewReader(products), events.NewBatch(source.Schema(), products)
	defer reader.Close()
	b.Reset(events.Range{Start: 1, End: 3})
	if err := reader.Read(b); err != nil {
		panic(err)
	}
	jets := &b.Columns[0]
	fmt.Println(jets.Ends, jets.Items().Float(0), jets.Items().Float(2))
	// Output: [2 3] 50 20
}
