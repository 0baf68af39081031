package tbuffer_test

import (
	"fmt"
	"log"

	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize/tbuffer"
)

func ExampleSerializer() {
	charges := eventstest.ColumnOf(schema.ListOf(schema.Of(schema.Int16)), []int{1, -1})
	tree := &schema.Tree{Products: []schema.Product{{Name: "charges", Type: charges.Type}}}
	encoder, err := tbuffer.Serializer{}.NewEncoder(tree, 0)
	if err != nil {
		log.Fatal(err)
	}
	row, err := encoder.Append(nil, &charges, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n", row)
	// Output: 00 00 00 02 00 01 ff ff
}
