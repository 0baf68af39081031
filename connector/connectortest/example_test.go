package connectortest_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"

	"example.org/root2h5/connector/connectortest"
	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
)

func ExampleCheckStore() {
	scratch, err := os.MkdirTemp("", "conformance")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(scratch)

	stores := 0
	fmt.Println(connectortest.CheckStore(func() (connectortest.Store, error) {
		stores++
		name := filepath.Join(scratch, strconv.Itoa(stores))
		w, err := npy.Create(name, npy.Options{})
		return connectortest.Store{Writer: w, Open: func() (events.StoreReader, error) { return npy.Open(name, npy.ReadOptions{}) }}, err
	}))
	// Output: <nil>
}
