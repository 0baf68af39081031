package record

import (
	"encoding/json"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/store/wholefile"
)

// Source is one input.
type Source struct {
	Name string `json:"name"`
	// Bad says why the file was left out, if it was. It then has nothing else but its Stamp.
	Bad string `json:"bad,omitempty"`
	// Sample is the index of its sample in its run's shaping.
	Sample int `json:"sample,omitempty"`
	input.Identity
	// Stamp is what its file system or server said of its state. While that stays the same, so does the content.
	Stamp string `json:"stamp,omitempty"`
	// Unread says that the range of entries takes none of its events, and so nothing else of it either.
	Unread      bool `json:"unread,omitempty"`
	ROOTVersion int  `json:"root_version,omitempty"`
	Recovered   bool `json:"recovered,omitempty"`
	// Streamers is the name under which the output holds the file's streamer infos, and StreamersKeyLen the size of
	// the key that stood before them, which their references count.
	Streamers       string             `json:"streamers,omitempty"`
	StreamersKeyLen int                `json:"streamers_key_length,omitempty"`
	Trees           []Contribution     `json:"trees,omitempty"`
	Skipped         []input.SkippedKey `json:"not_converted,omitempty"`

	// The next are set if the input is itself a conversion. Store is its format, Layout its layout, Record its own record as it
	// was, and Origins the files that it was made from in the end.
	Store   string          `json:"store,omitempty"`
	Layout  string          `json:"layout,omitempty"`
	Record  json.RawMessage `json:"record,omitempty"`
	Origins []Origin        `json:"origins,omitempty"`
	// Partial says that the conversion may lack something of its own inputs.
	Partial bool `json:"partial,omitempty"`
	// Lenders are the files that lent class descriptions to those origins.
	Lenders []Origin `json:"lenders,omitempty"`

	// Location is the path or URL, credentials included. It is empty for a file that is known only from the record.
	Location string `json:"-"`
	Run      *Run   `json:"-"`
}

// Contribution says which entries of one tree were read from a source, and which rows of the output they became.
type Contribution struct {
	Path    string       `json:"path"`
	Entries events.Range `json:"entries"`
	Rows    events.Range `json:"rows"`
	Padded  []Padded     `json:"padded,omitempty"`
	// AllEntries counts the entries that the source has.
	AllEntries int64 `json:"all_entries,omitempty"`
	// Repeats counts the entries that were read and left out, since the tree had an equal row already.
	Repeats int64 `json:"repeats,omitempty"`
	// HasEvents says that it is an event tree, and IsFriend that its rows go with those of another tree.
	HasEvents bool `json:"events,omitempty"`
	IsFriend  bool `json:"friend,omitempty"`
	Effects
}

// Effects is what a recipe did to one tree of one source.
type Effects struct {
	// CutFlow counts the rows after each step of the source's sample.
	CutFlow []int64 `json:"cut_flow,omitempty"`
	// Renumbered names the indices that were kept right, and Unresolved those whose target could not be told.
	Renumbered []string `json:"renumbered,omitempty"`
	Unresolved []string `json:"unresolved,omitempty"`
	// Narrowed names the products that lost some of their members.
	Narrowed []string `json:"narrowed,omitempty"`
}

// Totals returns the value of each total in the steps of the source's sample. It is nil until they are known.
func (s *Source) Totals() map[string]float64 {
	if s.Sample < 0 || s.Sample >= len(s.Run.Totals) {
		return nil
	}
	return s.Run.Totals[s.Sample]
}

// Padded is lists that were padded to one length and share a mask. convert.Padded describes the fields.
type Padded struct {
	Valid  string `json:"valid"`
	Length int    `json:"length"`
	CutOff int64  `json:"cut_off"`
}

// Origin is a file whose events have come into the output by way of an earlier conversion.
type Origin struct {
	Name string `json:"name"`
	input.Identity
	Streamers       string `json:"streamers,omitempty"`
	StreamersKeyLen int    `json:"streamers_key_length,omitempty"`
	// Rows has the rows of the output that come from it, by the path of their tree.
	Rows map[string]events.Range `json:"rows,omitempty"`
}

// IsBad reports whether the file was left out.
func (s *Source) IsBad() bool { return s.Bad != "" }

// LeaveOut marks the file as bad, and forgets what an earlier attempt found in it.
func (s *Source) LeaveOut(reason string) {
	*s = Source{Name: s.Name, Sample: s.Sample, Bad: reason, Stamp: wholefile.Stamp(s.Location), Location: s.Location, Run: s.Run}
}

// IsStillBad reports whether a given file is a recorded bad one that nobody has mended since, as far as its stamp tells.
func (s *Source) IsStillBad(given *Source) bool {
	hasNoStamp := s.Stamp == "" && s.Run.IsOfFirstRelease()
	return s.IsBad() && s.Name == given.Name && (hasNoStamp || s.Stamp == wholefile.Stamp(given.Location))
}

// Skip adds keys that are not converted, unless they are known already.
func (s *Source) Skip(keys []input.SkippedKey) {
	if len(keys) == 0 {
		return
	}
	known := map[input.SkippedKey]bool{}
	for _, key := range s.Skipped {
		known[key] = true
	}
	s.Skipped = append(s.Skipped, slices.DeleteFunc(keys, func(key input.SkippedKey) bool { return known[key] })...)
}

// Originals returns the files that the source's events are from in the end: itself, or its origins.
func (s *Source) Originals() []Origin {
	if len(s.Origins) > 0 || s.IsBad() || s.Unread {
		return s.Origins
	}
	own := Origin{s.Name, s.Identity, s.Streamers, s.StreamersKeyLen, map[string]events.Range{}}
	for _, c := range s.Trees {
		own.Rows[c.Path] = c.Rows
	}
	return []Origin{own}
}
