package eventstest_test

import (
	"fmt"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
)

func ExampleNewSource() {
	source := eventstest.NewSource("Events", 2)
	source.Add("pt", schema.ListOf(schema.Of(schema.Float32)), []float32{30, 20}, []float32{50})
	fmt.Println(source.Schema().Products[0].Type, source.Columns[0].Ends)
	// Output: list<float32> [2 3]
}
