package layout

import (
	"fmt"
	"maps"
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

const (
	lossyAttr      = "lossy"
	worstErrorAttr = "worst_error"
)

// LossyProduct asks for a product to be stored with a loss.
type LossyProduct struct {
	// Tree is the path of its tree.
	Tree []string
	Name string
	Loss Loss
}

// CheckLoss refuses a loss that the layout cannot have, and says what to do instead.
func (o Options) CheckLoss(l Loss) error {
	if !l.isValid() {
		return errLoss(l.String())
	}
	return o.Layout.arrangement().checkLoss(l, o)
}

func refuseZFP(l Loss, layout Layout) error {
	if l.IsZFP() {
		return fmt.Errorf("ZFP needs datasets of numbers, which the %v layout does not have; use bits:N or the columns layout", layout)
	}
	return nil
}

// BlursCounter reports whether the loss would change a product that holds the lengths of the tree's lists.
func (l Loss) BlursCounter(tree *schema.Tree, product int) bool {
	p := tree.Products[product]
	return !l.IsReversible() && slices.ContainsFunc(l.Kinds(p.Type), func(k schema.Kind) bool { return !k.IsFloat() }) &&
		slices.ContainsFunc(tree.Products, func(list schema.Product) bool { return list.Counter != "" && list.Counter == p.Name })
}

// losses returns the loss of each of a tree's lossy products, by index. If a product is given several, the last one holds.
func (o Options) losses(tree *schema.Tree) (map[int]Loss, error) {
	losses := map[int]Loss{}
	for _, lossy := range o.Lossy {
		if !slices.Equal(lossy.Tree, tree.Path) {
			continue
		}
		found := false
		for i, p := range tree.Products {
			if p.Name != lossy.Name || len(lossy.Loss.Kinds(p.Type)) == 0 {
				continue
			}
			if lossy.Loss.BlursCounter(tree, i) {
				return nil, fmt.Errorf("product %q holds the lengths of lists, which %v would change", p.Name, lossy.Loss)
			}
			losses[i] = lossy.Loss
			found = true
			if lossy.Loss.IsZFP() && p.Compound != "" {
				return nil, fmt.Errorf("product %q is in the compound %q, and ZFP needs a dataset of numbers; "+
					"use bits:N, or leave it out of the compound", p.Name, p.Compound)
			}
		}
		if !found {
			return nil, fmt.Errorf("tree %q has no product %q with numbers that %v applies to", tree.Path, lossy.Name, lossy.Loss)
		}
		if err := o.CheckLoss(lossy.Loss); err != nil {
			return nil, fmt.Errorf("product %q: %w", lossy.Name, err)
		}
	}
	return losses, nil
}

// addLosses notes the losses of a tree in attributes, and finds the arrays that ZFP takes.
func (p *plan) addLosses(tree *schema.Tree, o Options) (err error) {
	p.losses, err = o.losses(tree)
	if err != nil || len(p.losses) == 0 {
		return err
	}
	p.zfp = map[*columnar.Array]int{}
	names := columnar.ProductNames(tree)
	for _, product := range slices.Sorted(maps.Keys(p.losses)) {
		loss := p.losses[product]
		if p.compounds[p.nodes[product].Data] != nil {
			p.group.setText(lossyAttr+" "+names[product], loss.String())
			continue
		}
		link := slices.IndexFunc(p.group.children, func(o object) bool { return o.name == p.links[product][0].name })
		p.group.children[link].setText(lossyAttr, loss.String())
		if loss.IsZFP() {
			p.addZFP(&p.nodes[product], loss.Kinds(tree.Products[product].Type), product)
		}
	}
	return nil
}

// addZFP passes over the offsets, which are in Ends.
func (p *plan) addZFP(n *columnar.Node, kinds []schema.Kind, product int) {
	if n.Data != nil && slices.Contains(kinds, n.Data.Row.Kind) {
		p.zfp[n.Data] = product
	}
	for i := range n.Children {
		p.addZFP(&n.Children[i], kinds, product)
	}
}

// useZFP gives a dataset the filter, and chunks of whole blocks that are no longer than a ZFP header can say.
// Its streams have no checksum of their own.
func useZFP(spec *hdf5io.DatasetSpec, loss Loss) {
	const blockSide, mostAxes, headerBits = 4, 4, 48
	longest := int64(1) << (headerBits / min(1+len(spec.Dims), mostAxes))
	spec.ChunkRows = max(blockSide, min(spec.ChunkRows, longest)/blockSide*blockSide)
	spec.Filters.ZFP = loss.zfpMode()
	spec.Filters.Fletcher32 = true
}

// Finish writes the partial chunk of a dataset, when the tree is closed.
func (t *treeWriter) Finish(d *hdf5io.DatasetWriter) error {
	if t.options.WillContinue != nil && t.options.WillContinue() {
		return d.Suspend()
	}
	return d.Finish()
}

// recordBounds puts the losses in the catalog, and ZFP's worst errors there and in attributes.
func (t *treeWriter) recordBounds(entry *treeEntry) error {
	entry.Lossy = map[int]Bound{}
	for product, loss := range t.plan.losses {
		entry.Lossy[product] = Bound{loss, t.before.Lossy[product].Worst}
	}
	for a, product := range t.plan.zfp {
		d := &t.datasets[a.Index]
		bound := entry.Lossy[product]
		entry.Lossy[product] = Bound{bound.Loss, max(bound.Worst, d.WorstError(), d.adoptedError)}
	}
	for a, product := range t.plan.zfp {
		if err := t.datasets[a.Index].SetAttr(worstErrorAttr, entry.Lossy[product].Worst); err != nil {
			return err
		}
	}
	return nil
}

// lossyProducts returns the options that give the tree its losses again.
func (e *treeEntry) lossyProducts() (list []LossyProduct) {
	for product, bound := range e.Lossy {
		list = append(list, LossyProduct{e.Schema.Path, e.Schema.Products[product].Name, bound.Loss})
	}
	return list
}

func (e *treeEntry) checkBounds() error {
	for product, bound := range e.Lossy {
		if product < 0 || product >= len(e.Schema.Products) || !bound.Loss.isValid() || bound.Worst < 0 {
			return fmt.Errorf("%q: product %d has an impossible loss", e.Group, product)
		}
	}
	return nil
}
