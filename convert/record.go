package convert

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
)

// recordName is the name under which an output holds its record.
const recordName = "conversion"

// record says what an output was made from, and how. docs/format.md describes it.
type record struct {
	fileFormat
	// Runs has the conversion, and then each append.
	Runs []*run `json:"runs"`
	// Trees has one item for each tree of the output.
	Trees []treeRecord `json:"trees"`
	// Job is a digest of the inputs and options of the last run.
	Job string `json:"job"`
	// Checkpoint is set only in a file that is not finished.
	Checkpoint *checkpoint `json:"checkpoint,omitempty"`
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
	ROOTVersion int  `json:"root_version,omitempty"`
	Recovered   bool `json:"recovered,omitempty"`
	// Streamers is the name under which the output holds the file's streamer infos, and StreamersKeyLen the size of
	// the key that stood before them, which their references count.
	Streamers       string         `json:"streamers,omitempty"`
	StreamersKeyLen int            `json:"streamers_key_length,omitempty"`
	Trees           []contribution `json:"trees,omitempty"`
	Skipped         []SkippedKey   `json:"not_converted,omitempty"`

	// location is the path or URL, credentials included.
	location string
}

func (s *source) isBad() bool { return s.Bad != "" }

// leaveOut also forgets what an earlier attempt found in the file.
func (s *source) leaveOut(reason string) {
	*s = source{Name: s.Name, Bad: reason, location: s.location}
}

// identity tells a file from others, under any name. UUID is empty if the file has none.
type identity struct {
	UUID string `json:"uuid,omitempty"`
	Size int64  `json:"size,omitempty"`
}

// contribution says which entries of one tree were read from a source, and which rows of the output they became.
type contribution struct {
	Path    string       `json:"path"`
	Entries events.Range `json:"entries"`
	Rows    events.Range `json:"rows"`
	Padded  []Padded     `json:"padded,omitempty"`
}

type treeRecord struct {
	Path string `json:"path"`
	// Provisional says that no input had entries, so that the products are those of the first that will.
	Provisional bool `json:"provisional,omitempty"`
	// Absent has, for each product that some sources lack, the rows that were filled in.
	Absent map[string][]events.Range `json:"absent,omitempty"`
	// Dropped are the products that were left out because some sources lack them.
	Dropped []string `json:"dropped,omitempty"`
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
