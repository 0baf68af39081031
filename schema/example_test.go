package schema_test

import (
	"fmt"

	"example.org/root2h5/schema"
)

// A list of records is stored as a record of lists.
func ExampleType_Hoist() {
	muons := schema.ListOf(schema.RecordOf("Muon",
		schema.Field{Name: "pt", Type: schema.Of(schema.Float32)},
		schema.Field{Name: "hits", Type: schema.ListOf(schema.Of(schema.Float64, 3))}))
	fmt.Println(muons)
	for _, member := range muons.Hoist().Members {
		fmt.Println(member.Name, "is", member.Type, "at list depth", member.Lists)
	}
	// Output:
	// list<{pt: float32, hits: list<float64[3]>}>
	// pt is float32 at list depth 1
	// hits is float64[3] at list depth 2
}
