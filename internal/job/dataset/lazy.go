package dataset

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/schema"
)

// Lazy is the one tree of some inputs, for a caller who reads few of its products. It is an [events.Settler]: where
// [Open] reads all products first, Lazy trusts their descriptions, and looks into only those that turn out not to fit.
// It needs an [events.Guard].
type Lazy struct {
	dataset *Dataset
	tree    *Tree
	// describe surveys the inputs anew, and looks into the named products.
	describe func(scrutinized map[string]record.Scrutiny) (*Dataset, error)
}

// OpenLazy reads the descriptions of some inputs, and what a recipe needs. The context governs all later reads. The result must be closed.
func OpenLazy(ctx context.Context, inputs []string, reading record.Reading, options Options) (*Lazy, error) {
	inputs = slices.Clone(inputs)
	l := &Lazy{describe: func(scrutinized map[string]record.Scrutiny) (*Dataset, error) {
		own := options
		own.readsFew = true
		own.scrutinized = scrutinized
		d, err := open(ctx, inputs, reading, own, record.TrustDescriptions, func(*Dataset) error { return nil })
		if errors.Is(err, job.ErrConflict) { // perhaps only the guesses about the inputs' types clash
			return Describe(ctx, inputs, reading, own)
		}
		return d, err
	}}
	if err := l.load(nil); err != nil {
		return nil, err
	}
	return l, nil
}

// load replaces the dataset.
func (l *Lazy) load(scrutinized map[string]record.Scrutiny) error {
	d, err := l.describe(scrutinized)
	if err != nil {
		return err
	}
	tree, err := d.OnlyTree()
	if err == nil && l.tree != nil && (!slices.Equal(tree.Names(), l.tree.Names()) || tree.schema.Entries != l.tree.schema.Entries) {
		err = input.ErrChanged(tree.Path())
	}
	if err != nil {
		d.Close()
		return err
	}
	if l.dataset != nil {
		l.dataset.Close()
	}
	l.dataset = d
	l.tree = tree
	return nil
}

// Schema implements [events.Source].
func (l *Lazy) Schema() *schema.Tree { return l.tree.Schema() }

// Streams implements [events.Source].
func (l *Lazy) Streams(product int) []events.Stream { return l.tree.Streams(product) }

// NewReader implements [events.Source].
func (l *Lazy) NewReader(products []int) events.Reader { return l.tree.NewReader(products) }

// Settle implements [events.Settler]. The first call for a product looks at each input's first entries, and the second at all.
func (l *Lazy) Settle(_ context.Context, products []int, _ events.Range, _ int) error {
	scrutinized := map[string]record.Scrutiny{}
	maps.Copy(scrutinized, l.dataset.scrutinized)
	for _, i := range products {
		if p := &l.tree.schema.Products[i]; !p.Type.Kind.IsNumber() {
			scrutinized[p.Name] = min(scrutinized[p.Name]+1, record.CheckAllEntries)
		}
	}
	if maps.Equal(scrutinized, l.dataset.scrutinized) {
		return nil
	}
	if err := l.dataset.CheckInputs(); err != nil {
		return err
	}
	return l.load(scrutinized)
}

// Close closes the inputs. It fails if one of them has changed since it was opened.
func (l *Lazy) Close() error {
	defer l.dataset.Close()
	return l.dataset.CheckInputs()
}

// scrutinize looks into the products that a Lazy has asked for, and into any that a recipe may make them from.
func (l *Loader) scrutinize(ctx context.Context, f *input.File, whole events.Source, c *Choice) error {
	if len(l.scrutinized) == 0 {
		return nil
	}
	all := whole.Schema().Products
	highest := slices.Max(slices.Collect(maps.Values(l.scrutinized)))
	for level := record.CheckFirstEntries; level <= highest; level++ {
		products := slices.DeleteFunc(slices.Clone(c.Products), func(i int) bool { return l.scrutinized[all[i].Name] < level })
		if c.Plan != nil {
			products = job.Union(products, c.Plan.Reads)
		}
		if _, err := settle(ctx, f, whole, products, c.Range, level, l.Resources); err != nil {
			return err
		}
	}
	return nil
}

// OnlyTree returns the one tree of a dataset, or the one that the selection leaves products of.
func (d *Dataset) OnlyTree() (*Tree, error) {
	const mostNamed = 8
	withProducts := slices.DeleteFunc(slices.Clone(d.Trees), func(t *Tree) bool { return len(t.Schema().Products) == 0 })
	if len(withProducts) == 1 {
		return withProducts[0], nil
	}
	if len(d.Trees) == 1 {
		return d.Trees[0], nil
	}
	name := d.Runs[0].Sources[0].Name
	if len(d.Trees) == 0 {
		return nil, job.Errorf(job.ErrBadOption, "%s: there is no tree to make a table of", name)
	}
	paths := job.Map(d.Trees, (*Tree).Path)
	if len(paths) > mostNamed {
		paths = append(paths[:mostNamed], "…")
	}
	return nil, job.Errorf(job.ErrBadOption, "%s: a table holds one tree, so choose with Options.Trees among %s", name, strings.Join(paths, ", "))
}
