package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

const lossyFlag = "--lossy"

// parseLossy splits GLOB=LOSS. A glob may hold "=", and a loss may too.
func parseLossy(item string) (pattern string, loss layout.Loss, err error) {
	i := max(strings.LastIndex(item, "=bits"), strings.LastIndex(item, "=zfp"))
	if i < 1 {
		return "", loss, fmt.Errorf("%s %q: want GLOB=bits:N or GLOB=zfp:MODE, as in 'Jet_*=bits:10'", lossyFlag, item)
	}
	loss, err = layout.ParseLoss(item[i+1:])
	if err != nil {
		return "", loss, fmt.Errorf("%s: %w", lossyFlag, err)
	}
	return item[:i], loss, nil
}

// checkLossy refuses a loss that the output cannot have, whatever the inputs are.
func (o Options) checkLossy() error {
	for _, item := range o.Lossy {
		_, loss, err := parseLossy(item)
		if err != nil {
			return err
		}
		if o.Store == NPY {
			return errors.New("--store npy cannot have --lossy: it compresses nothing, so a loss would gain nothing")
		}
		if err := o.layout().CheckLoss(loss); err != nil {
			return fmt.Errorf("%s %q: %w", lossyFlag, item, err)
		}
	}
	return nil
}

// planLosses finds the products that the globs stand for.
func (c *converter) planLosses(d *dataset) error {
	if c.Append && d.hasLoss(isLossyZFP) && !d.fitsExisting() {
		return fmt.Errorf("these inputs change the products of %s, so it would be written anew, and ZFP would add to its errors; "+
			"--keep or --drop what differs, or convert all the inputs in one run", c.output)
	}
	// An output that grows where it is keeps its losses.
	if c.existing == nil || !d.fitsExisting() {
		for _, t := range d.trees {
			t.bounds = map[int]layout.Bound{}
		}
		for _, item := range c.Lossy {
			if err := d.applyLossy(item); err != nil {
				return err
			}
		}
	}
	c.lossy, d.compression = nil, c.layout().Compression
	for _, t := range d.trees {
		for product, bound := range t.bounds {
			c.lossy = append(c.lossy, layout.LossyProduct{Tree: t.schema.Path, Name: t.schema.Products[product].Name, Loss: bound.Loss})
		}
	}
	return nil
}

func isLossyZFP(l layout.Loss) bool { return l.IsZFP() && !l.IsReversible() }

func (d *dataset) hasLoss(test func(layout.Loss) bool) bool {
	for _, t := range d.trees {
		for _, bound := range t.bounds {
			if test(bound.Loss) {
				return true
			}
		}
	}
	return false
}

// applyLossy tries a glob on the products of the event trees, and then as TREE/PRODUCT on all.
func (d *dataset) applyLossy(item string) error {
	patterns, loss, err := parseLossy(item)
	if err != nil {
		return err
	}
	var all []string
	for _, t := range d.trees {
		all = append(all, t.productNames(t.lossyPrefix())...)
	}
	var unfit error
	misses := matchAll(lossyFlag, []string{patterns}, all, func(pattern string) bool {
		matched := 0
		taken := 0
		for _, t := range d.trees {
			names := t.productNames(t.path() + "/")
			if !strings.Contains(pattern, "/") || len(match(pattern, names)) == 0 {
				names = t.productNames("")
				if !t.hasEvents() {
					continue
				}
			}
			for _, product := range match(pattern, names) {
				matched++
				if t.takeLoss(product, loss, names[product] == pattern) {
					taken++
				}
			}
		}
		if matched > 0 && taken == 0 {
			unfit = cmp.Or(unfit, fmt.Errorf("%s %q matches no product with floats; ZFP takes int32 and int64 too, "+
				"if it is reversible or they are named in full", lossyFlag, pattern))
		}
		return matched > 0
	})
	if len(misses) > 0 {
		return misses[0]
	}
	return unfit
}

// lossyPrefix is what a glob needs before the name of a product.
func (t *mergedTree) lossyPrefix() string {
	if t.hasEvents() {
		return ""
	}
	return t.path() + "/"
}

func (t *mergedTree) productNames(prefix string) []string {
	return mapped(t.schema.Products, func(p schema.Product) string { return prefix + p.Name })
}

// takeLoss gives a product a loss, if it is fit for it. A pattern such as Jet_* is not meant to blur IDs and indices,
// and nothing may blur the lengths of lists.
func (t *mergedTree) takeLoss(product int, loss layout.Loss, namedInFull bool) bool {
	kinds := loss.Kinds(t.schema.Products[product].Type)
	if len(kinds) == 0 {
		return false
	}
	if !kinds[0].IsFloat() && !loss.IsReversible() && !namedInFull || loss.BlursCounter(&t.schema, product) {
		return false
	}
	t.bounds[product] = layout.Bound{Loss: loss}
	return true
}

// learnFilters notes how the dataset is stored in an output that has its trees.
func (d *dataset) learnFilters(out *conversion) {
	if f, isHDF5 := out.StoreReader.(*layout.File); isHDF5 {
		d.compression = f.Compression()
		for i, t := range d.trees {
			t.bounds = f.Bounds(i)
		}
	}
}

// measuredError is the worst error in one product.
type measuredError struct {
	Tree, Product int
	Worst         float64
}

// forgive returns the stored values of a product, without the errors that its bound allows.
func (c *comparison) forgive(tree, product int, want, got *events.Column) *events.Column {
	bound, isLossy := c.in.trees[tree].bounds[product]
	if !isLossy {
		return got
	}
	forgiven, worst := bound.Forgive(want, got)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.worst[[2]int{tree, product}] = max(c.worst[[2]int{tree, product}], worst)
	return &forgiven
}

// poolErrors gives the trees the worst errors that any rank has found.
func (c *comparison) poolErrors(ctx context.Context, t team) error {
	var mine []measuredError
	for at, worst := range c.worst {
		mine = append(mine, measuredError{at[0], at[1], worst})
	}
	all, err := pool(ctx, t, mine)
	for _, tree := range c.in.trees {
		tree.worst = map[int]float64{}
	}
	for _, e := range all {
		worst := c.in.trees[e.Tree].worst
		worst[e.Product] = max(worst[e.Product], e.Worst)
	}
	return err
}

// describeBound returns what to add to the report of a value that differs.
func (t *mergedTree) describeBound(product int) string {
	if bound, isLossy := t.bounds[product]; isLossy {
		return fmt.Sprintf(", which %v does not allow", bound.Loss)
	}
	return ""
}

// Lossy is the products of a tree that are stored with one loss.
type Lossy struct {
	Loss     layout.Loss
	Products []string
	// Compared says that the values were compared with the inputs. Worst is then the largest error, which WorstIn has,
	// and Limit that product's [layout.Bound.Limit].
	Compared     bool
	Worst, Limit float64
	WorstIn      string
}

func (t *mergedTree) summarizeLosses() (groups []Lossy) {
	for _, product := range slices.Sorted(maps.Keys(t.bounds)) {
		bound := t.bounds[product]
		name := t.schema.Products[product].Name
		i := slices.IndexFunc(groups, func(g Lossy) bool { return g.Loss == bound.Loss })
		if i < 0 {
			i = len(groups)
			groups = append(groups, Lossy{Loss: bound.Loss, Compared: t.worst != nil})
		}
		g := &groups[i]
		g.Products = append(g.Products, name)
		if g.Compared && (len(g.Products) == 1 || t.worst[product] > g.Worst) {
			g.Worst = t.worst[product]
			g.Limit = bound.Limit()
			g.WorstIn = name
		}
	}
	return groups
}

// plugins names the filters that libhdf5 lacks.
func (d *dataset) plugins() (names []string) {
	if d.compression.NeedsPlugin() {
		names = append(names, string(d.compression.Codec))
	}
	if d.hasLoss(layout.Loss.IsZFP) {
		names = append(names, "zfp")
	}
	return names
}
