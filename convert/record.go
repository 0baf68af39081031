package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/wholefile"
)

// recordName is the name under which an output holds its record.
const recordName = "conversion"

const currentRevision = 1

// record says what an output was made from, and how. docs/format.md describes it.
type record struct {
	// Revision is that of the rules by which the first run chose the event trees. Appends keep it.
	Revision int `json:"revision,omitempty"`
	fileFormat
	// Runs has the conversion, and then each append.
	Runs []*run `json:"runs"`
	// Trees has one item for each tree of the output.
	Trees []treeRecord `json:"trees"`
	// Job is a digest of the inputs and options of the last run.
	Job string `json:"job"`
	// Extends is the stamp of the output before the last run, if that was an append.
	Extends string `json:"extends,omitempty"`
	// Checkpoint is set only in a file that is not finished.
	Checkpoint *checkpoint `json:"checkpoint,omitempty"`

	declined map[string]SkippedKey
}

// run is some inputs that were converted with one set of options.
type run struct {
	Selection Selection `json:"selection"`
	Shaping   Shaping   `json:"shaping,omitzero"`
	Missing   Missing   `json:"missing,omitempty"`
	// MissingFill has the items of Shaping.Fill that products get where an input lacks them.
	MissingFill []string `json:"missing_fill,omitempty"`
	// Scrutiny is how closely the data had to be looked at before its types were certain.
	Scrutiny scrutiny  `json:"scrutiny,omitempty"`
	Sources  []*source `json:"sources"`

	// isProbe says that the run is one input of another, converted again to be compared. Its globs need not match.
	isProbe bool
	// isRecorded says that it was read from a record.
	isRecorded bool
}

// isOfFirstRevision reports whether the run was recorded with no digests, and no names for what it left out.
func (r *run) isOfFirstRevision() bool {
	return !slices.ContainsFunc(r.Sources, func(s *source) bool { return s.Digest != "" })
}

func (r *run) addSources(locations []string) {
	for _, location := range locations {
		r.Sources = append(r.Sources, &source{Name: remote.Redact(location), location: location, run: r})
	}
}

// options stands for those of the run, and is equal for equal ones.
func (r *run) options() string {
	options := []any{r.Selection, r.Shaping, r.Missing}
	for _, item := range r.MissingFill {
		options = append(options, item)
	}
	text, _ := json.Marshal(options) // nothing in these can fail to be encoded
	return string(text)
}

// source is one input.
type source struct {
	Name string `json:"name"`
	// Bad says why the file was left out, if it was. It then has nothing else.
	Bad string `json:"bad,omitempty"`
	identity
	// Stamp is what its file system or server said of its state. While that stays the same, so does the content.
	Stamp string `json:"stamp,omitempty"`
	// Unread says that --entries takes none of its events, and so nothing else of it either.
	Unread      bool `json:"unread,omitempty"`
	ROOTVersion int  `json:"root_version,omitempty"`
	Recovered   bool `json:"recovered,omitempty"`
	// Streamers is the name under which the output holds the file's streamer infos, and StreamersKeyLen the size of
	// the key that stood before them, which their references count.
	Streamers       string         `json:"streamers,omitempty"`
	StreamersKeyLen int            `json:"streamers_key_length,omitempty"`
	Trees           []contribution `json:"trees,omitempty"`
	Skipped         []SkippedKey   `json:"not_converted,omitempty"`

	// location is the path or URL, credentials included.
	// It is empty for a file that is known only from the record.
	location string
	run      *run
}

// skip adds keys that are not converted, unless they are known already.
func (s *source) skip(keys []SkippedKey) {
	if len(keys) == 0 {
		return
	}
	known := map[SkippedKey]bool{}
	for _, key := range s.Skipped {
		known[key] = true
	}
	s.Skipped = append(s.Skipped, slices.DeleteFunc(keys, func(key SkippedKey) bool { return known[key] })...)
}

func (s *source) isBad() bool { return s.Bad != "" }

// leaveOut also forgets what an earlier attempt found in the file.
func (s *source) leaveOut(reason string) {
	*s = source{Name: s.Name, Bad: reason, Stamp: wholefile.Stamp(s.location), location: s.location, run: s.run}
}

// contribution says which entries of one tree were read from a source, and which rows of the output they became.
type contribution struct {
	Path    string       `json:"path"`
	Entries events.Range `json:"entries"`
	Rows    events.Range `json:"rows"`
	Padded  []Padded     `json:"padded,omitempty"`
	// AllEntries counts the entries that the source has.
	AllEntries int64 `json:"all_entries,omitempty"`
	// HasEvents says that it is an event tree, and IsFriend that its rows belong to those of one.
	HasEvents bool `json:"events,omitempty"`
	IsFriend  bool `json:"friend,omitempty"`
}

type treeRecord struct {
	Path string `json:"path"`
	// Provisional says that no input had entries, so that the products are those of the first that will.
	Provisional bool `json:"provisional,omitempty"`
	// Absent has, for each product that some sources lack, the rows that were filled in.
	Absent map[string][]events.Range `json:"absent,omitempty"`
	// Dropped are the products that were left out because some sources lack them.
	Dropped []string `json:"dropped,omitempty"`
	// Unselected are the products that some source has, and that its run did not select.
	Unselected []string `json:"unselected,omitempty"`
}

func (r *record) write(w events.StoreWriter) error {
	data, err := json.Marshal(r)
	w.SetMeta(recordName, data)
	return err
}

func readRecord(f events.StoreReader) (r *record, err error) {
	data, err := f.Meta(recordName)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err == nil {
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("its record of the conversion: %w", err)
	}
	for _, recorded := range r.Runs {
		recorded.Selection.firstRevision = r.Revision == 0
		recorded.isRecorded = true
		for _, s := range recorded.Sources {
			s.run = recorded
		}
	}
	return r, nil
}

func (r *record) validate() error {
	incomplete := r == nil || len(r.Runs) == 0
	for i := 0; !incomplete && i < len(r.Runs); i++ {
		incomplete = r.Runs[i] == nil || len(r.Runs[i].Sources) == 0 || slices.Contains(r.Runs[i].Sources, nil)
	}
	if incomplete {
		return errors.New("it names no sources")
	}
	return nil
}

func sourcesOf(runs []*run) (all []*source) {
	for _, r := range runs {
		all = append(all, r.Sources...)
	}
	return all
}
