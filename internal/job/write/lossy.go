package write

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/dataset"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/layout"
)

const lossyOption = "Options.Lossy"

// parseLossy splits GLOB=LOSS. A glob may hold "=", and a loss may too.
func parseLossy(item string) (pattern string, loss layout.Loss, err error) {
	i := max(strings.LastIndex(item, "=bits"), strings.LastIndex(item, "=zfp"))
	if i < 1 {
		return "", loss, fmt.Errorf("%s %q: want GLOB=bits:N or GLOB=zfp:MODE, as in 'Jet_*=bits:10'", lossyOption, item)
	}
	loss, err = layout.ParseLoss(item[i+1:])
	if err != nil {
		return "", loss, fmt.Errorf("%s: %w", lossyOption, err)
	}
	return item[:i], loss, nil
}

// checkLossy refuses a loss that the output cannot have, whatever the inputs are.
func checkLossy(o Options) error {
	for _, item := range o.Lossy {
		_, loss, err := parseLossy(item)
		if err != nil {
			return err
		}
		if err := o.layoutOptions().CheckLoss(loss); err != nil {
			return fmt.Errorf("%s %q: %w", lossyOption, item, err)
		}
	}
	return nil
}

// planLosses gives the trees the bounds of the products that the globs stand for.
func (w *writer) planLosses() error {
	if w.grows {
		return nil // the output keeps its losses
	}
	if slices.ContainsFunc(lossyProducts(w.dataset), func(p layout.LossyProduct) bool { return p.Loss.IsZFP() && !p.Loss.IsReversible() }) {
		return fmt.Errorf("these inputs change the products of %s, so it would be written anew, and ZFP would add to its errors; "+
			"Options.Keep or Options.Drop what differs, or convert all the inputs in one run", w.name)
	}
	for _, t := range w.dataset.Trees {
		t.Bounds = map[int]layout.Bound{}
	}
	for _, item := range w.Lossy {
		if err := applyLossy(w.dataset, item); err != nil {
			return err
		}
	}
	return nil
}

func lossyProducts(d *dataset.Dataset) (products []layout.LossyProduct) {
	for _, t := range d.Trees {
		s := t.Schema()
		for product, bound := range t.Bounds {
			products = append(products, layout.LossyProduct{Tree: s.Path, Name: s.Products[product].Name, Loss: bound.Loss})
		}
	}
	return products
}

// applyLossy gives a loss to the products that its globs match.
func applyLossy(d *dataset.Dataset, item string) error {
	patterns, loss, err := parseLossy(item)
	if err != nil {
		return err
	}
	var suggestions []string
	for _, t := range d.Trees {
		if t.HasEvents() {
			suggestions = append(suggestions, t.Names()...)
		} else {
			suggestions = append(suggestions, productPaths(t)...)
		}
	}
	var unfit error
	misses := spelling.MatchAll(lossyOption, []string{patterns}, suggestions, func(pattern string) bool {
		var matched, taken int
		for _, t := range d.Trees {
			names := namesToMatch(t, pattern)
			for _, product := range spelling.Match(pattern, names) {
				matched++
				if canTakeLoss(t, product, loss, names[product] == pattern) {
					t.Bounds[product] = layout.Bound{Loss: loss}
					taken++
				}
			}
		}
		if matched > 0 && taken == 0 {
			unfit = cmp.Or(unfit, fmt.Errorf("%s %q matches no product with floats; ZFP takes int32 and int64 too, "+
				"if it is reversible or they are named in full", lossyOption, pattern))
		}
		return matched > 0
	})
	if len(misses) > 0 {
		return misses[0]
	}
	return unfit
}

// namesToMatch returns what a pattern is tried on. It reaches a tree other than an event tree only as TREE/PRODUCT.
func namesToMatch(t *dataset.Tree, pattern string) []string {
	if paths := productPaths(t); strings.Contains(pattern, "/") && len(spelling.Match(pattern, paths)) > 0 {
		return paths
	}
	if t.HasEvents() {
		return t.Names()
	}
	return nil
}

func productPaths(t *dataset.Tree) []string {
	return job.Map(t.Names(), func(name string) string { return t.Path() + "/" + name })
}

// canTakeLoss reports whether a product is fit for a loss. A pattern such as Jet_* is not meant to blur IDs and indices,
// and nothing may blur the lengths of lists.
func canTakeLoss(t *dataset.Tree, product int, loss layout.Loss, namedInFull bool) bool {
	kinds := loss.Kinds(t.Schema().Products[product].Type)
	if len(kinds) == 0 || loss.BlursCounter(t.Schema(), product) {
		return false
	}
	return kinds[0].IsFloat() || loss.IsReversible() || namedInFull
}
