package convert

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/schema"
	"example.org/root2h5/serialize"
)

// admitted is the files that a dataset has events or objects of.
type admitted struct {
	byIdentity map[identity]*source
	// byUUID has those without one under "".
	byUUID map[string][]*source
	// firstEvents has the digests that have been needed so far.
	firstEvents map[*source]firstEvents
}

func newAdmitted() admitted {
	return admitted{map[identity]*source{}, map[string][]*source{}, map[*source]firstEvents{}}
}

func (a admitted) add(s *source) {
	a.byIdentity[s.identity] = s
	a.byUUID[s.UUID] = append(a.byUUID[s.UUID], s)
}

// admit refuses a file whose events the dataset has already: a copy of another, or another state of it.
//
// A file keeps its UUID when it grows or is updated, but so do files that were made from one template. Their events
// tell the two cases apart.
func (j *job) admit(ctx context.Context, d *dataset, s *source) error {
	if other := d.admitted.byIdentity[s.identity]; other != nil && s.coversAllBytes() {
		return conflict{errTwice(s.Name, d.describeSource(other))}
	}
	for _, other := range d.admitted.byUUID[s.UUID] {
		shares, err := j.sharesEvents(ctx, d, s, other)
		switch {
		case err != nil:
			return err
		case shares && other.admits(s.identity):
			return conflict{errTwice(s.Name, d.describeSource(other))}
		case shares:
			return conflict{fmt.Errorf("%s has changed, and is another state of %s, so its events would be counted twice",
				s.Name, d.describeSource(other))}
		}
	}
	d.admitted.add(s)
	return nil
}

func (d *dataset) describeSource(s *source) string {
	if s.location == "" {
		return fmt.Sprintf("%s, which is in %s already", s.Name, d.existing.name)
	}
	return s.Name
}

// sharesEvents compares a file with one that has the same UUID, or that has none either.
func (j *job) sharesEvents(ctx context.Context, d *dataset, s, other *source) (bool, error) {
	isRecorded := other.location == ""
	switch {
	case s.UUID != "" && isRecorded:
		found, err := j.findRows(ctx, d.existing, other, s.location, 1)
		return found.equal > 0 || found.different == 0, err
	case s.UUID != "":
		return j.startAlike(ctx, d.admitted, s, other)
	case isRecorded && (other.admits(s.identity) || path.Base(other.Name) == path.Base(s.Name)):
		// Without a UUID, only its name hints that a file may have grown.
		found, err := j.findRows(ctx, d.existing, other, s.location, events.All.End)
		return found.different == 0 && (found.equal > 0 || other.admits(s.identity) && other.Name == s.Name), err
	}
	return false, nil
}

// startAlike reports whether two files have the same first event in some tree, or no events to compare.
func (j *job) startAlike(ctx context.Context, a admitted, files ...*source) (bool, error) {
	for _, s := range files {
		if _, known := a.firstEvents[s]; known {
			continue
		}
		digest, err := j.firstEvent(ctx, s)
		if err != nil {
			return false, err
		}
		a.firstEvents[s] = digest
	}
	compared := false
	for tree, products := range a.firstEvents[files[0]] {
		others, inBoth := a.firstEvents[files[1]][tree]
		if inBoth && agree(products, others) {
			return true, nil
		}
		compared = compared || inBoth
	}
	return !compared, nil
}

// firstEvents has a digest of the first value of each product, by tree and by name.
type firstEvents map[string]map[string]uint64

// agree passes over the products that only one side has, since a branch may have been added.
func agree(a, b map[string]uint64) bool {
	for name, digest := range a {
		if other, inBoth := b[name]; inBoth && other != digest {
			return false
		}
	}
	return true
}

func (j *job) firstEvent(ctx context.Context, s *source) (firstEvents, error) {
	selection := s.run.Selection
	selection.Entries = &events.Range{End: 1}
	probe := j.alone()
	defer probe.keep(nil)
	d, err := probe.surveyOne(ctx, &run{Selection: selection}, s.location)
	if err != nil {
		return nil, err
	}
	digests := firstEvents{}
	for _, t := range d.trees {
		if !t.hasEvents() || t.rows() == 0 {
			continue
		}
		digests[t.path()] = map[string]uint64{}
		err := probe.read(ctx, t, step{part: t.parts[0], Range: events.All}, func(source events.Source) error {
			products := slices.DeleteFunc(allProducts(source), func(i int) bool { return source.Schema().Products[i].Entries == 0 })
			for window, err := range batch.Ordered(ctx, source, products, events.Range{End: 1}, j.pipeline()) {
				if err != nil {
					return err
				}
				for i, column := range window.Columns {
					digests[t.path()][t.schema.Products[products[i]].Name] = xxh3.Hash(serialize.AppendJSON(nil, column, 0))
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return digests, nil
}

// alone returns a job that this rank does by itself.
func (j *job) alone() *job {
	r := j.Resources
	r.Progress = nil
	return &job{Resources: r, lifetime: j.lifetime}
}

// surveyOne returns the dataset of one file, with the options of a run.
func (j *job) surveyOne(ctx context.Context, options *run, location string) (*dataset, error) {
	r := *options
	r.Sources = nil
	r.addSources([]string{location})
	r.Scrutiny = checkAllEntries
	r.isProbe = true
	d := newDataset()
	return d, j.surveyRun(ctx, d, &r)
}

// rowMatch is how the events of a file compare with the rows that an output has of a source.
type rowMatch int

const (
	// rowsUnknown says that there was nothing to compare.
	rowsUnknown rowMatch = iota
	rowsEqual
	rowsDiffer
)

// treeMatches counts the event trees of a file by how they compare.
type treeMatches struct{ equal, different int }

var errRowsDiffer = errors.New("the rows differ")

// findRows converts a file in memory as a recorded source was converted, and compares the first so many events with
// those that the output has of that source.
func (j *job) findRows(ctx context.Context, out *input, recorded *source, location string, limit int64) (found treeMatches, err error) {
	for _, c := range recorded.Trees {
		if c.Rows.Len() == 0 {
			continue
		}
		match, err := j.findRowsOf(ctx, out, recorded.run, c, location, limit)
		switch {
		case err != nil:
			return found, err
		case match == rowsEqual:
			found.equal++
		case match == rowsDiffer:
			found.different++
		}
	}
	return found, nil
}

func (j *job) findRowsOf(ctx context.Context, out *input, r *run, c contribution, location string, limit int64) (rowMatch, error) {
	options := *r
	options.Selection.Entries = &c.Entries
	if r.Shaping.Cut == "" && limit < c.Entries.Len() {
		options.Selection.Entries = &events.Range{Start: c.Entries.Start, End: c.Entries.Start + limit}
	}
	probe := j.alone()
	defer probe.keep(nil)
	d, err := probe.surveyOne(ctx, &options, location)
	if _, misfits := errors.AsType[optionError](err); misfits {
		return rowsUnknown, nil
	} else if err != nil {
		return rowsUnknown, err
	}
	at := slices.IndexFunc(out.stored.Trees(), func(t events.Source) bool { return pathOf(t.Schema().Path) == c.Path })
	if at < 0 {
		return rowsUnknown, nil
	}
	stored := out.stored.Trees()[at]
	t := d.byPath[pathKey(stored.Schema().Path)]
	rows := events.Range{Start: c.Rows.Start, End: c.Rows.Start + min(limit, c.Rows.Len())}
	if t == nil || !t.hasEvents() {
		return rowsUnknown, nil
	}
	if t.rows() < rows.Len() {
		return rowsDiffer, nil
	}
	match := rowsUnknown
	err = probe.read(ctx, t, step{part: t.parts[0], Range: events.Range{End: rows.Len()}}, func(source events.Source) (err error) {
		match, err = compareCommon(ctx, source, events.Select(stored, out.stored.exactProducts(at), rows), j.pipeline())
		return err
	})
	return match, err
}

// compareCommon compares the products that both a file and some stored rows have, in the stored types.
func compareCommon(ctx context.Context, file, stored events.Source, options batch.Options) (rowMatch, error) {
	var common []int
	for i, own := range schema.MatchProducts(stored.Schema(), file.Schema()) {
		if own >= 0 && fitsIn(file.Schema().Products[own], stored.Schema().Products[i]) {
			common = append(common, i)
		}
	}
	if len(common) == 0 {
		return rowsUnknown, nil
	}
	stored = events.Select(stored, common, events.All)
	file, err := merge.Adapt(file, stored.Schema().Products, nil)
	if err != nil {
		return rowsUnknown, err
	}
	err = batch.Scan(ctx, options, func(batches []*events.Batch) error {
		for i := range batches[0].Columns {
			if !batches[0].Columns[i].Equal(&batches[1].Columns[i]) {
				return errRowsDiffer
			}
		}
		return nil
	}, stored, file)
	if errors.Is(err, errRowsDiffer) {
		return rowsDiffer, nil
	}
	return rowsEqual, err
}

func fitsIn(own, stored schema.Product) bool {
	merged, err := schema.Merge(stored.Type, own.Type)
	return err == nil && merged.Equal(stored.Type) && own.Entries == stored.Entries
}
