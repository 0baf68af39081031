package serialize_test

import (
	"fmt"
	"log"

	"example.org/root2h5/events"
	"example.org/root2h5/events/eventstest"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

func ExampleMsgPack() {
	paths := eventstest.ColumnOf(schema.ListOf(schema.Of(schema.String)), []string{"mu", "e"})
	codec := serialize.NewMsgPack(paths.Type)
	row, err := codec.Append(nil, &paths, 0)
	if err != nil {
		log.Fatal(err)
	}
	decoded := events.NewColumn(paths.Type)
	if err := codec.Decode(&decoded, row); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x is %s\n", row, serialize.AppendJSON(nil, &decoded, 0))
	// Output: 92 a2 6d 75 a1 65 is ["mu","e"]
}
