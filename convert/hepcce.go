package convert

import (
	"context"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/internal/store/eventid"
	"example.org/root2h5/layout"
)

// HEPCCEObstacles are what keeps HEP-CCE's reader from reading an event tree right.
type HEPCCEObstacles struct {
	// NotClasses are the products whose rows are not objects of a class. The reader crashes on them.
	NotClasses []string
	// SeveralBlocks says that the events are of more than one luminosity block. The reader gives all that of the first.
	SeveralBlocks bool
	// MadeUpIDs says that some events have their row as their number, or 0 as their run or block.
	MadeUpIDs bool
}

// isForHEPCCE reports whether the output has the format of HEP-CCE's reader.
func (c *converter) isForHEPCCE() bool { return c.Layout == layout.Packed && c.Serializer == ROOT }

// eventIDs returns the [layout.Options.EventIDs] of the output.
func (c *converter) eventIDs() eventid.Reader {
	if !c.isForHEPCCE() {
		return nil
	}
	return func(rows events.Range) ([]uint64, eventid.Lumi, error) { return c.stepIDs(rows) }
}

// identifyStep prepares to give the layout the IDs of a step, whose batches count their rows from its start.
func (c *converter) identifyStep(ctx context.Context, t *mergedTree, s step) error {
	if !c.isForHEPCCE() || !slices.Equal(t.schema.Path, c.eventTree) {
		return nil
	}
	if s.part.source != nil {
		sources, err := c.job.idSources(ctx, s)
		if err != nil {
			return inputError{s.part.source, err}
		}
		c.stepIDs = eventid.NewReader(s.first, sources...)
		return nil
	}
	stored, err := eventid.StoredReader(s.part.stored)
	c.stepIDs = func(rows events.Range) ([]uint64, eventid.Lumi, error) {
		return stored(events.Range{Start: s.Start + rows.Start, End: s.Start + rows.End})
	}
	return err
}

// idSources returns the rows of a step as its input gives them and then, if the selection leaves out any products,
// with just those that identify the events.
func (j *job) idSources(ctx context.Context, s step) ([]events.Source, error) {
	p := s.part
	in, view, err := j.openPart(ctx, p)
	if err != nil {
		return nil, err
	}
	sources := []events.Source{blamed{events.Select(view, allProducts(view), s.Range), p.source}}
	if len(p.Products) == p.AllProducts {
		return sources, nil
	}
	// The tree is opened again, since settling more products would change the one that is being read.
	whole, err := in.keys[p.Key].openTree()
	if err != nil {
		return nil, err
	}
	products := eventid.Products(whole.Schema())
	needed := origin{Needed: products, Read: p.Read, Scrutiny: max(p.run.Scrutiny, checkFirstEntries)}
	if _, err := settle(ctx, in, whole, &needed, j.Resources); err != nil {
		return nil, err
	}
	ids := events.Select(whole, products, p.Read)
	if p.Shaped != nil && p.Shaped.Mask != nil {
		// A product that is out of step with its tree cannot be cut.
		products = slices.DeleteFunc(slices.Clone(products), func(i int) bool { return whole.Schema().Products[i].Entries != p.AllEntries })
		ids = shape.Filter(events.Select(whole, products, events.All), p.Shaped.Mask)
	}
	ids = events.Select(ids, allProducts(ids), s.Range)
	in.prefetch(ids)
	return append(sources, blamed{ids, p.source}), nil
}

// noteHEPCCE adds to a summary what HEP-CCE's reader cannot take of the output.
func (c *converter) noteHEPCCE(summary *Summary, written *storage) error {
	if !c.isForHEPCCE() {
		return nil
	}
	output, err := written.openConversion(false)
	if err != nil {
		return err
	}
	defer output.Close()
	for i, tree := range output.Trees() {
		lumi, isLumi := eventid.LumiOf(tree)
		if !isLumi {
			continue
		}
		obstacles := HEPCCEObstacles{SeveralBlocks: lumi.Several, MadeUpIDs: lumi.MadeUp}
		for _, p := range tree.Schema().Products {
			if p.Form == "" || wire.WhyBare(p.Form) != "" {
				obstacles.NotClasses = append(obstacles.NotClasses, p.Name)
			}
		}
		summary.Trees[i].HEPCCE = obstacles
	}
	return nil
}
