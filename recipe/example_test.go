package recipe_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/recipe"
	"example.org/root2h5/rootio"
	"example.org/root2h5/serialize"
)

// firstTree returns the first tree of a ROOT file, which stays open.
func firstTree(name string) events.Source {
	file, err := os.Open(name)
	if err != nil {
		log.Fatal(err)
	}
	info, err := file.Stat()
	if err != nil {
		log.Fatal(err)
	}
	opened, err := rootio.Open(file, info.Size(), name, rootio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	tree, err := opened.Tree(opened.Keys[slices.IndexFunc(opened.Keys, opened.IsTree)])
	if err != nil {
		log.Fatal(err)
	}
	return tree
}

func ExampleRecipe_Apply() {
	jets := recipe.Recipe{
		Steps: []recipe.Step{
			recipe.Unique("event"),
			recipe.Rows("Jet"),
			recipe.Cut("Jet_pt > 6"),
			recipe.Define("weight = xsec / total(Runs.genEventSumw)"),
		},
		Keep:   []string{"Jet_pt", "weight"},
		Set:    []string{"xsec=5"},
		Totals: map[string]float64{"Runs.genEventSumw": 10},
	}
	ctx := context.Background()
	view, err := jets.Apply(ctx, firstTree("../testdata/dataset_old.root"), batch.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("cut flow:", view.CutFlow)
	for window, err := range batch.Ordered(ctx, view, events.AllProducts(view), events.Range{End: view.Schema().Entries}, batch.Options{}) {
		if err != nil {
			log.Fatal(err)
		}
		for i, column := range window.Columns {
			fmt.Println(view.Schema().Products[i].Name, string(serialize.AppendJSON(nil, column, 0)))
		}
	}
	// Output:
	// cut flow: [10 9 3 3]
	// Jet_pt 7
	// Jet_position 0
	// weight 0.5
	// source_entry 7
	// xsec 5
}
