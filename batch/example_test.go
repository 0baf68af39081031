package batch_test

import (
	"context"
	"fmt"
	"sync/atomic"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

// Batches are visited concurrently, so the sum is atomic.
func ExampleScan() {
	source := eventstest.NewSource("Events", 5)
	source.Add("nJet", schema.Of(schema.Int32), 2, 0, 3, 1, 4)

	var jets atomic.Int64
	err := batch.Scan(context.Background(), batch.Options{Events: 2}, func(batches []*events.Batch) error {
		for row := range int(batches[0].Len()) {
			jets.Add(batches[0].Columns[0].Int(row))
		}
		return nil
	}, source)
	fmt.Println(jets.Load(), err)
	// Output: 10 <nil>
}
