package dataset

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/job/record"
)

// inheritRecord carries on the record of an input that is itself a conversion, and returns it. For any other input, and
// for a file that the library wrote, it returns nil.
func (s *surveyor) inheritRecord() (*record.Record, error) {
	conversion := s.file.Conversion
	if conversion == nil {
		return nil, nil
	}
	described := &s.found.Source
	described.Store = conversion.Format
	if conversion.Format == input.ArrowFormat {
		return nil, nil
	}
	described.Layout = conversion.Layout.String()
	recorded, err := record.ReadFinished(s.file.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil && !s.merger.NeedsIdentity {
		return nil, nil //nolint:nilerr // a job that writes no record can still read the values
	}
	if err != nil {
		return nil, errors.New(err.Error()) // whatever is wrong with an input is no difference in the output
	}
	described.Record, err = conversion.Meta(input.RecordName)
	if err != nil {
		return nil, s.file.About(err)
	}
	described.Partial = recorded.MayLackSomething()
	friends := map[string]bool{}
	for _, source := range record.SourcesOf(recorded.Runs) {
		described.Origins = append(described.Origins, source.Originals()...)
		described.Lenders = append(described.Lenders, source.Lenders...)
		for _, c := range source.Trees {
			if c.IsFriend {
				friends[c.Path] = true
			}
		}
		if err := readStreamers(conversion, source, s.found.Streamers); err != nil {
			return nil, s.file.About(err)
		}
	}
	for _, run := range recorded.Runs {
		for _, l := range run.Lenders {
			described.Lenders = append(described.Lenders, record.Origin{Name: l.Name, Streamers: l.Streamers, StreamersKeyLen: l.KeyLength})
			s.found.Streamers[l.Streamers] = l.Data
		}
	}
	s.file.Friends = slices.Collect(maps.Keys(friends))
	return recorded, nil
}

// inheritTrees notes which values of a conversion were filled in, and which products it left out.
// It also makes the origins forget the trees that are not taken.
func (s *surveyor) inheritTrees(recorded *record.Record) {
	if recorded == nil {
		return
	}
	byPath := map[string]record.Tree{}
	for _, t := range recorded.Trees {
		byPath[t.Path] = t
	}
	isShuffled := recorded.Runs[0].Shaping.Shuffle != nil
	taken := map[string]bool{}
	for i := range s.found.Trees {
		t := &s.found.Trees[i]
		path := input.JoinPath(t.Schema.Path)
		taken[path] = true
		if !isShuffled { // or its ranges are of the rows before the shuffle
			t.Choice.Absent = byPath[path].Absent
		}
		t.InheritedGaps = slices.Concat(byPath[path].Unselected, byPath[path].Dropped)
	}
	for _, origin := range s.found.Source.Origins {
		for path := range origin.Rows {
			if !taken[path] || isShuffled {
				delete(origin.Rows, path)
			}
		}
	}
}
