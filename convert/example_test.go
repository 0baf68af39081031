package convert_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"example.org/root2h5/convert"
)

func ExampleConvert() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	options := convert.Options{Verify: true}
	options.Keep = []string{"event", "Jet_*"}
	options.Cut = "event % 2 == 0"
	summary, err := convert.Convert(context.Background(), []string{"../testdata/nano.root"}, filepath.Join(dir, "jets.h5"), options)
	os.RemoveAll(dir)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Trees[0].Entries, "of", summary.Trees[0].AllEntries)
	// Output: 50 of 100
}
