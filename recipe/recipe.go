// Package recipe turns events into the rows that you want, over any [events.Source].
//
// A [Recipe] is some steps, and what to keep and pad of their result. [Recipe.Apply] returns a view, which can be read
// or copied to any sink. The same [Step] and [Sample] values go into convert.Options. docs/recipes.md describes the
// steps, and docs/cuts.md their expressions.
package recipe

import (
	"context"
	"fmt"
	"io"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe"
)

// Step is one step of a recipe, which the functions of this package make. Its String method describes it.
// If you set its field Place, such as "jets.yaml:12", that starts any error about the step.
type Step = recipe.Step

// Sample is some consecutive inputs of a conversion. Its fields are a Name for the cut flow, the number of its Inputs,
// the constants that it Sets as NAME=VALUE, and Steps that run before the common ones.
type Sample = recipe.Sample

// Lumis has, for each run, ranges of luminosity blocks from the first to the last, both included.
// It is a map[uint32][][2]uint32.
type Lumis = recipe.Lumis

// ReadLumis reads a CMS golden JSON.
func ReadLumis(r io.Reader) (Lumis, error) { return recipe.ReadLumis(r) }

// Cut keeps the rows that pass, as in "nJet >= 2".
func Cut(condition string) Step { return Step{Kind: recipe.Cut, Text: condition} }

// Define adds or replaces a product, as in "HT = sum(Jet_pt)".
func Define(definition string) Step { return Step{Kind: recipe.Define, Text: definition} }

// Select keeps some items of a collection, as in "Jet where Jet_pt > 30".
func Select(selector string) Step { return Step{Kind: recipe.Select, Text: selector} }

// Sort sorts the items of a collection, as in "Jet by -Jet_pt".
func Sort(order string) Step { return Step{Kind: recipe.Sort, Text: order} }

// Rows makes one row of each item of a collection, such as "Jet".
func Rows(collection string) Step { return Step{Kind: recipe.Rows, Text: collection} }

// LumiMask keeps the events that are in some luminosity blocks.
func LumiMask(lumis Lumis) Step { return Step{Kind: recipe.LumiMask, Lumis: lumis} }

// Unique keeps the first row of each key, such as "run,luminosityBlock,event".
func Unique(key string) Step { return Step{Kind: recipe.Unique, Text: key} }

// Recipe says what to make of the events of a source.
type Recipe struct {
	// Steps run in order.
	Steps []Step
	// Keep and Drop are globs for the products and members that the steps leave. Without Keep, all are kept.
	Keep, Drop []string
	// Pad has items GLOB=N, which make arrays of lists, and Fill items VALUE or GLOB=VALUE for the places that are left.
	Pad, Fill []string
	// Set has items NAME=VALUE, which each add a constant that the steps can read too.
	Set []string
	// Totals has the value of each total in the steps, by its argument, such as "Runs.genEventSumw".
	Totals map[string]float64
}

// View is the rows that a recipe makes of a source. It is valid as long as the source is.
type View struct {
	events.Source
	// CutFlow counts the rows after each step.
	CutFlow []int64
	// Renumbered names the indices that were kept right, and Unresolved those whose target could not be told.
	Renumbered, Unresolved []string
}

// Apply checks the recipe against a source, and then reads what decides the rows. All else is read when the view is.
// If the steps may drop or repeat events, the view has the product source_entry. After [events.ErrStaleSchema], settle
// the source and apply the recipe again.
func (r Recipe) Apply(ctx context.Context, source events.Source, options batch.Options) (*View, error) {
	shaping := recipe.Shaping{Steps: r.Steps, Pad: r.Pad, Fill: r.Fill, Set: r.Set}
	for _, name := range shaping.Totals(0) {
		if _, ok := r.Totals[name]; !ok {
			return nil, fmt.Errorf("total(%s) needs a value in Recipe.Totals", name)
		}
	}
	tree := recipe.Tree{Whole: source, Shaping: shaping, Totals: r.Totals}
	rows, plan, err := recipe.Apply(ctx, tree, r.Keep, r.Drop, options)
	if err != nil {
		return nil, err
	}
	return &View{Source: rows, CutFlow: plan.CutFlow, Renumbered: plan.Renumbered, Unresolved: plan.Unresolved}, nil
}

// Prune implements [events.Pruner].
func (v *View) Prune(parts events.Parts) events.Source { return events.Prune(v.Source, parts) }
