package matrix_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"example.org/root2h5/matrix"
)

func ExampleDense() {
	source := sample() // or a file from root2h5.Open, or a tree from package rootio
	muons, err := matrix.Dense(context.Background(), source, []string{"Muon_pt", "muons/tight"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(muons))
	// Output:
	// ⎡1.5    1⎤
	// ⎢2.5    0⎥
	// ⎣3.5    1⎦
}

func ExampleVector() {
	pt, err := matrix.Vector(context.Background(), sample(), "Jet_pt")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pt.Len(), "jets with", mat.Sum(pt), "GeV")
	// Output: 3 jets with 60 GeV
}
