package convert_test

import (
	"context"
	"log"
	"os"

	"example.org/root2h5/convert"
	"example.org/root2h5/events"
)

func ExampleDump() {
	part := convert.Selection{Keep: []string{"event", "nMuon"}, Entries: &events.Range{End: 1}}
	if err := convert.Dump(context.Background(), os.Stdout, "../testdata/nano.root", part); err != nil {
		log.Fatal(err)
	}
	// Output: {"@tree":"Events","@entry":0,"event":4294967266,"nMuon":6}
}
