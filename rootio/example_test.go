package rootio_test

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"example.org/root2h5/rootio"
)

func ExampleOpen() {
	data, err := os.ReadFile("../testdata/nano.root")
	if err != nil {
		log.Fatal(err)
	}
	file, err := rootio.Open(bytes.NewReader(data), int64(len(data)), "nano.root", rootio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, key := range file.Keys {
		if !file.IsTree(key) {
			continue
		}
		tree, err := file.Tree(key) // an events.Source, as root2h5.Events takes
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(key, tree.Schema().Entries)
	}
	// Output:
	// Events 100
	// Runs 1
}
