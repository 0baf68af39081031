package recipe

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
)

// TotalIn returns the product in the argument of a total, if the rest of that is the path of a tree.
func TotalIn(name string, tree []string) (product string, ok bool) {
	return strings.CutPrefix(name, strings.Join(tree, ".")+".")
}

// Sum returns the sum of all the numbers in a product, in the order of its entries. Older NanoAODs have an underscore after
// the names in their Runs, and that product counts too.
func Sum(ctx context.Context, tree events.Source, product string, options batch.Options) (sum float64, err error) {
	own := tree.Schema()
	var quantities []*expr.Quantity
	var products []int
	for _, name := range []string{product, product + "_"} {
		if indexOf(own, name) < 0 {
			continue
		}
		q, err := expr.NewQuantity("`"+strings.ReplaceAll(name, "`", "``")+"`", own)
		if err != nil {
			return 0, err
		}
		quantities = append(quantities, q)
		products = append(products, q.Products...)
	}
	if len(quantities) == 0 {
		q, err := expr.NewQuantity(product, own) // a member, or else the error suggests a name
		if err != nil {
			return 0, err
		}
		quantities = append(quantities, q)
		products = q.Products
	}
	for window, err := range batch.Ordered(ctx, tree, products, events.Range{End: own.Entries}, options) {
		if err != nil {
			return 0, err
		}
		numbers, err := numbersOf(quantities, window)
		if err != nil {
			return 0, err
		}
		for _, number := range numbers {
			sum += number
		}
	}
	return sum, nil
}

// numbersOf returns the numbers of one quantity. If there are two, they are the two names of a product in a merger of old
// and new files, where each entry has one and the other is filled in.
func numbersOf(quantities []*expr.Quantity, window *batch.Window) ([]float64, error) {
	if len(quantities) == 1 {
		return quantities[0].Append(nil, window.Columns, window.Range)
	}
	numbers, err := quantities[0].Append(nil, window.Columns[:1], window.Range)
	if err != nil {
		return nil, err
	}
	older, err := quantities[1].Append(nil, window.Columns[1:], window.Range)
	for i := range min(len(numbers), len(older)) {
		if (math.IsNaN(numbers[i]) || numbers[i] == 0) && !math.IsNaN(older[i]) {
			numbers[i] = older[i]
		}
	}
	return numbers, err
}

// HasSampleLike reports whether one of the shaping's samples has the constants and steps of a sample of another shaping.
func (s Shaping) HasSampleLike(other Shaping, sample int) bool {
	sameStep := func(a, b Step) bool {
		return a.Kind == b.Kind && a.Text == b.Text && maps.EqualFunc(a.Lumis, b.Lumis, slices.Equal)
	}
	for own := range s.SampleCount() {
		if slices.Equal(s.SetOf(own), other.SetOf(sample)) && slices.EqualFunc(s.StepsOf(own), other.StepsOf(sample), sameStep) {
			return true
		}
	}
	return false
}
