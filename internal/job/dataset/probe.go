package dataset

import (
	"context"
	"errors"
	"slices"

	"github.com/zeebo/xxh3"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/recipe"
	"example.org/root2h5/internal/root/edm"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// Where their identities cannot tell whether two files hold the same events, a probe reads the events.

// probe returns the event trees of one file, as a source's run would take them from a range of its entries. It must be closed.
func (l *Loader) probe(ctx context.Context, location string, source *record.Source, entries events.Range) (*Dataset, error) {
	like := source.Run
	run := record.NewRun([]string{location}, like.Reading)
	run.Sources[0].Sample = source.Sample
	run.Totals = like.Totals
	run.Selection.Entries = &entries
	run.Scrutiny = record.CheckAllEntries
	run.FirstRevision = like.FirstRevision
	run.IsRecorded = true
	run.Lenders = like.Lenders
	d := l.alone().New()
	d.OnlyEvents = true
	m := d.newMerger(run)
	m.hasEarlierInputs = true // the globs and triggers of the run may have been meant for its other inputs
	if err := m.borrow(ctx); err != nil {
		return nil, err
	}
	if err := m.surveyAll(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// firstEvents has a digest of the first value of each product, by tree and by name.
type firstEvents map[string]map[string]uint64

func (l *Loader) readFirstEvents(ctx context.Context, s *record.Source) (firstEvents, error) {
	unshaped := &record.Run{Reading: record.Reading{Selection: s.Run.Selection}}
	d, err := l.probe(ctx, s.Location, &record.Source{Run: unshaped}, events.Range{End: 1})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	digests := firstEvents{}
	for _, t := range d.Trees {
		if t.schema.Entries == 0 {
			continue
		}
		digests[t.Path()] = map[string]uint64{}
		products := slices.DeleteFunc(events.AllProducts(t), func(i int) bool { return t.schema.Products[i].Entries == 0 })
		for window, err := range batch.Ordered(ctx, t, products, events.Range{End: 1}, l.Pipeline()) {
			if err != nil {
				return nil, err
			}
			for i, column := range window.Columns {
				digests[t.Path()][t.schema.Products[products[i]].Name] = xxh3.Hash(serialize.AppendJSON(nil, column, 0))
			}
		}
	}
	return digests, nil
}

// Likeness counts the event trees of a file by how they compare with some rows. It leaves out those with nothing to compare.
type Likeness struct{ Equal, Different int }

// CompareWithRows takes a file as a recorded source was taken, and compares its first so many events with the rows that
// an output has of that source.
func (l *Loader) CompareWithRows(ctx context.Context, location string, output *input.File, recorded *record.Source, limit int64) (Likeness, error) {
	var found Likeness
	if shaping := recorded.Run.Shaping; shaping.Has(recipe.Unique) || len(shaping.Split) > 0 || shaping.Shuffle != nil {
		return found, nil // the output's rows are not those of this file alone, in their order
	}
	for i, stored := range output.Conversion.Trees() {
		at := slices.IndexFunc(recorded.Trees, func(c record.Contribution) bool { return c.Path == input.JoinPath(stored.Schema().Path) })
		if at < 0 || recorded.Trees[at].Rows.Len() == 0 {
			continue
		}
		c := recorded.Trees[at]
		c.Rows.End = c.Rows.Start + min(limit, c.Rows.Len())
		if !recorded.Run.Shaping.ChangesRows() {
			c.Entries.End = c.Entries.Start + c.Rows.Len()
		}
		bounds := output.Conversion.Bounds(i)
		exact := slices.DeleteFunc(events.AllProducts(stored), func(product int) bool {
			_, isLossy := bounds[product]
			return isLossy || edm.PointsToParentage(stored.Schema().Products[product])
		})
		switch err := l.compareTree(ctx, location, recorded, c.Entries, events.Select(stored, exact, c.Rows)); {
		case err == nil:
			found.Equal++
		case errors.Is(err, errRowsDiffer):
			found.Different++
		case !errors.Is(err, errNothingToCompare) && !errors.Is(err, job.ErrBadOption):
			return found, err
		}
	}
	return found, nil
}

var (
	errRowsDiffer       = errors.New("the rows differ")
	errNothingToCompare = errors.New("there is nothing to compare")
)

// compareTree compares the products that both a file and some stored rows have, in the stored types.
func (l *Loader) compareTree(ctx context.Context, location string, like *record.Source, entries events.Range, stored events.Source) error {
	d, err := l.probe(ctx, location, like, entries)
	if err != nil {
		return err
	}
	defer d.Close()
	t := d.treeAt[input.PathKey(stored.Schema().Path)]
	if t == nil {
		return errNothingToCompare
	}
	if t.schema.Entries < stored.Schema().Entries {
		return errRowsDiffer
	}
	own := events.Select(t, events.AllProducts(t), events.Range{End: stored.Schema().Entries})
	var common []int
	for i, at := range schema.MatchProducts(stored.Schema(), own.Schema()) {
		if at >= 0 && fitsIn(own.Schema().Products[at], stored.Schema().Products[i]) {
			common = append(common, i)
		}
	}
	if len(common) == 0 {
		return errNothingToCompare
	}
	stored = events.Select(stored, common, events.All)
	own, err = merge.Adapt(own, stored.Schema().Products, nil)
	if err != nil {
		return err
	}
	return batch.Scan(ctx, l.Pipeline(), func(batches []*events.Batch) error {
		for i := range batches[0].Columns {
			if !batches[0].Columns[i].Equal(&batches[1].Columns[i]) {
				return errRowsDiffer
			}
		}
		return nil
	}, stored, own)
}

func fitsIn(own, stored schema.Product) bool {
	merged, err := schema.Merge(stored.Type, own.Type)
	return err == nil && merged.Equal(stored.Type) && own.Entries == stored.Entries
}
