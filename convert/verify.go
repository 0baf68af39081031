package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/layout"
	"example.org/root2h5/schema"
)

// ErrDifferent marks the errors which say that an output does not hold what it should,
// as opposed to those which say that this could not be found out.
var ErrDifferent = errors.New("different")

type difference struct{ error }

func (d difference) Unwrap() []error { return []error{d.error, ErrDifferent} }

func differ(format string, args ...any) error { return difference{fmt.Errorf(format, args...)} }

// judge names the output in an error that says that it is not as it was written, and makes that a difference.
func judge(name string, err error) error {
	if errors.Is(err, layout.ErrAltered) || errors.Is(err, layout.ErrChecksum) || errors.Is(err, hdf5io.ErrMalformed) {
		return difference{aboutFile(name, err)}
	}
	return err
}

// Verify reads a ROOT file and its conversion, and compares every value bit for bit.
// It repeats the selection that the output records.
func Verify(ctx context.Context, input, output string, r Resources) (*Summary, error) {
	out, err := openOutput(ctx, output)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	recorded, err := readRecord(out.stored)
	if err != nil {
		return nil, aboutFile(out.name, err)
	}
	in, err := openROOT(ctx, input, recorded.Selection.Recover)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	c, err := recorded.Selection.prepare(ctx, in, r)
	if errors.Is(err, errNoMatch) {
		return nil, differ("%s was not made from %w", out.name, err)
	}
	if err != nil {
		return nil, err
	}
	if err := compareFiles(ctx, c, out.storage, r); err != nil {
		return nil, err
	}
	return c.summarize(in, out.storage), nil
}

// Check reads all of an output, and checks it against the checksums and structure that it records.
func Check(ctx context.Context, output string, r Resources) (*Summary, error) {
	out, err := openOutput(ctx, output)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	if err := out.stored.Check(); err != nil {
		return nil, judge(out.name, err)
	}
	c, err := Selection{}.choose(out)
	if err != nil {
		return nil, err
	}
	progress := newMeter(r, c.trees)
	for _, t := range c.trees {
		if err := batch.Scan(ctx, progress.pipeline(t), func([]*events.Batch) error { return nil }, t.whole); err != nil {
			return nil, judge(out.name, err)
		}
	}
	s := c.summary()
	s.Output, s.OutputBytes = out.name, out.size
	return s, nil
}

// compareFiles trusts nothing that fails its checksum. But a checksum cannot say which value has changed,
// so when one fails, the values are compared without.
func compareFiles(ctx context.Context, c *chosen, out *storage, r Resources) error {
	compare := func(skipChecksums bool) error {
		f, err := out.openConversion(skipChecksums)
		if err != nil {
			return err
		}
		defer f.Close()
		return judge(out.name, untilSettled(ctx, c.trees, r, (&comparison{c, f, ctx, r}).run))
	}
	err := compare(false)
	if errors.Is(err, layout.ErrChecksum) {
		if precise := compare(true); precise != nil {
			return precise
		}
	}
	return err
}

type comparison struct {
	in  *chosen
	out *conversion
	ctx context.Context
	r   Resources
}

func (c *comparison) run() error {
	trees, objects := c.out.Trees(), c.out.Objects()
	err := errors.Join(
		c.sameNames("the tree ", names(c.in.trees, (*tree).path),
			names(trees, func(t events.Source) string { return pathOf(t.Schema().Path) })),
		c.sameNames("the object ", names(c.in.objects, func(o *events.Object) string { return pathOf(o.Path) }),
			names(objects, func(o events.StoredObject) string { return pathOf(o.Path) })))
	if err != nil {
		return err
	}
	if err := c.out.Check(); err != nil {
		return err
	}
	for i, t := range c.in.trees {
		if err := c.compareSchemas(t, trees[i].Schema()); err != nil {
			return err
		}
	}
	progress := newMeter(c.r, c.in.trees)
	for i, t := range c.in.trees {
		if err := c.compareValues(t, trees[i], progress.pipeline(t)); err != nil {
			return err
		}
	}
	for i, want := range c.in.objects {
		got, err := objects[i].Read()
		if err != nil {
			return err
		}
		if err := c.compareObjects(want, got); err != nil {
			return err
		}
	}
	return nil
}

func names[T any](items []T, name func(T) string) []string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = name(item)
	}
	return list
}

// sameNames reports the first name that only one side has.
func (c *comparison) sameNames(prefix string, inROOT, inOutput []string) error {
	if slices.Equal(inROOT, inOutput) {
		return nil
	}
	surplus := map[string]int{}
	for _, name := range inROOT {
		surplus[name]++
	}
	for _, name := range inOutput {
		surplus[name]--
	}
	for _, name := range slices.Concat(inROOT, inOutput) {
		if surplus[name] > 0 {
			return differ("%s%s is missing from %s", prefix, name, c.out.noun)
		} else if surplus[name] < 0 {
			return differ("%s%s is in %s, and not in the ROOT file", prefix, name, c.out.noun)
		}
	}
	i := 0
	for inROOT[i] == inOutput[i] {
		i++
	}
	return differ("%s%s stands where %s has %s", prefix, inROOT[i], c.out.noun, inOutput[i])
}

func (c *comparison) compareSchemas(t *tree, got *schema.Tree) error {
	want := t.source().Schema()
	productName := func(p schema.Product) string { return p.Name }
	if err := c.sameNames("the product "+t.path()+"/", names(want.Products, productName), names(got.Products, productName)); err != nil {
		return err
	}
	if want.Entries != got.Entries {
		return differ("%s: ROOT has %d entries, %s has %d", t.path(), want.Entries, c.out.format, got.Entries)
	}
	// The conversion may have learnt from the data what the ROOT side has yet to. The second Settle is thorough.
	for settled := 0; ; settled++ {
		err := c.compareProducts(t.path(), t.source().Schema().Products, got.Products)
		if err == nil || settled == 2 {
			return err
		}
		if err := t.settle(c.ctx, c.r); err != nil {
			return err
		}
	}
}

func (c *comparison) compareProducts(tree string, want, got []schema.Product) error {
	for i, p := range want {
		if !p.Type.Equal(got[i].Type) {
			return differ("%s/%s: ROOT has the type %v, %s has %v", tree, p.Name, p.Type, c.out.format, got[i].Type)
		}
		if p.Entries != got[i].Entries {
			return differ("%s/%s: ROOT has %d entries, %s has %d", tree, p.Name, p.Entries, c.out.format, got[i].Entries)
		}
	}
	return nil
}
