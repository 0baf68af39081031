package dataset

import (
	"slices"

	"example.org/root2h5/batch"
	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/schema"
)

// Existing returns a dataset that has the content of an output, and knows its sources from its record.
// Runs that are added to it are appends.
func (l *Loader) Existing(output *input.File, recorded *record.Record) (*Dataset, error) {
	d := l.New()
	d.existing = output
	d.addAttributes(attributesOf(output))
	var unnamed []input.Selection
	for _, run := range recorded.Runs {
		d.addRun(run)
		if run.IsOfFirstRelease() {
			unnamed = append(unnamed, run.Selection)
		}
	}
	for i, stored := range output.Conversion.Trees() {
		s := stored.Schema()
		t := d.addTree(s.Path)
		t.unnamedSelections = unnamed
		t.Bounds = output.Conversion.Bounds(i)
		if i < len(recorded.Trees) {
			t.before = recorded.Trees[i]
		}
		p := &Part{Name: output.Name, stored: stored, empty: s.Entries == 0 && t.before.Provisional}
		p.Choice = Choice{Range: events.All, AllProducts: len(s.Products), AllEntries: s.Entries, Rows: s.Entries, Runs: batch.Runs(stored)}
		if err := t.add(p, s); err != nil {
			return nil, err
		}
	}
	for _, stored := range output.Conversion.Objects() {
		o := d.addObject(stored.Path, stored.Class, stored.Title)
		o.stored = &stored
		o.bytes = stored.Bytes
	}
	for _, s := range record.SourcesOf(recorded.Runs) {
		if err := d.recall(s); err != nil {
			return nil, wholefile.About(output.Name, err)
		}
	}
	return d, nil
}

// recall notes a source that the existing output has.
func (d *Dataset) recall(s *record.Source) error {
	if s.IsBad() {
		return nil
	}
	if !s.Unread {
		d.admitted.add(s)
	}
	hasEvents := slices.ContainsFunc(s.Trees, func(c record.Contribution) bool {
		// A record of the first release does not say which trees hold events.
		isEventTree := c.HasEvents || s.Digest == "" && !input.IsCMSBookkeeping(c.Path)
		return isEventTree && max(c.AllEntries, c.Entries.End) > 0
	})
	if hasEvents {
		d.withEvents = append(d.withEvents, s)
	}
	return readStreamers(d.existing.Conversion, s, d.Streamers)
}

// readStreamers adds to a map the streamer infos that a conversion holds for one of its sources.
func readStreamers(conversion *input.Conversion, s *record.Source, streamers map[string][]byte) error {
	for _, origin := range slices.Concat(s.Originals(), s.Lenders, []record.Origin{{Streamers: s.Streamers}}) {
		if origin.Streamers == "" || streamers[origin.Streamers] != nil {
			continue
		}
		data, err := conversion.Meta(origin.Streamers)
		if err != nil {
			return err
		}
		streamers[origin.Streamers] = data
	}
	return nil
}

// FitsExisting reports whether the existing output has the merged products, so that it can grow where it is.
// Otherwise it has to be written anew, with its old rows widened and filled.
func (d *Dataset) FitsExisting() bool {
	return d.existing != nil && !slices.ContainsFunc(d.Trees, func(t *Tree) bool {
		stored := t.Parts[0].stored
		return stored != nil && !schema.SameProducts(t.schema.Products, stored.Schema().Products)
	})
}

// SkipExisting leaves the existing output's rows out of the steps, and its unchanged objects out of EachObject.
func (d *Dataset) SkipExisting() {
	for _, t := range d.Trees {
		t.Parts[0].written = t.Parts[0].stored != nil
	}
	for _, o := range d.Objects {
		o.Written = !o.hasInputs
	}
}

// RecordedContributions returns what the sources of the existing output gave to each tree, by its path.
func (d *Dataset) RecordedContributions() map[string][]record.Contribution {
	byTree := map[string][]record.Contribution{}
	for _, s := range record.SourcesOf(d.Runs) {
		for _, c := range s.Trees {
			if s.Location == "" {
				byTree[c.Path] = append(byTree[c.Path], c)
			}
		}
	}
	return byTree
}
