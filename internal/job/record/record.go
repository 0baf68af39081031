// Package record is what an output says about how it was made. docs/format.md describes its JSON.
//
// A [Record] has a [Run] for the conversion and for each append. A run has its options and its [Source]s, and each source
// says which of its entries became which rows. [Settings] is all the options that decide an output, as one value:
// resuming, appending and verifying compare or repeat just that.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job"
	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/remote"
	"example.org/root2h5/internal/store/wholefile"
)

// Revision is that of the rules by which a new output is made. The first release wrote none, which reads as 0.
const Revision = 1

// Record says what an output was made from, and how.
type Record struct {
	// Needs names the features without which a program cannot repeat the runs.
	Needs []string `json:"needs,omitempty"`
	// Revision is that of the first run. Appends keep it.
	Revision int `json:"revision,omitempty"`
	Format
	// Runs has the conversion, and then each append.
	Runs []*Run `json:"runs"`
	// Trees has one item for each tree of the output.
	Trees []Tree `json:"trees"`
	// Job is a digest of the inputs and settings of the last run.
	Job string `json:"job"`
	// Extends is the stamp of the output before the last run, if that was an append.
	Extends string `json:"extends,omitempty"`
	// Checkpoint is set only in a file that is not finished.
	Checkpoint *Checkpoint `json:"checkpoint,omitempty"`
}

// Checkpoint says how far an unfinished output has got.
type Checkpoint struct {
	// Tree is the one that is being written, and Step its first that has not been.
	Tree int `json:"tree"`
	Step int `json:"step"`
}

// HasProgress reports whether any rows have been written. A nil checkpoint has none.
func (c *Checkpoint) HasProgress() bool { return c != nil && c.Tree+c.Step > 0 }

// Tree is what is known of one tree of the output, beyond its values.
type Tree struct {
	Path string `json:"path"`
	// Provisional says that no input had entries, so that the products are those of the first that will.
	Provisional bool `json:"provisional,omitempty"`
	// Absent has, for each product or member that some sources lack, the rows that were filled in.
	Absent map[string][]events.Range `json:"absent,omitempty"`
	// Dropped are the products and members that were left out because some sources lack them.
	Dropped []string `json:"dropped,omitempty"`
	// Unselected are the products that some source has, and that its run did not select.
	Unselected []string `json:"unselected,omitempty"`
}

// Scrutiny is how much of the data is read before types are taken as certain. A job that finds a type too narrow
// starts over with the next.
type Scrutiny int

// The levels of scrutiny.
const (
	TrustDescriptions Scrutiny = iota
	CheckFirstEntries
	CheckAllEntries
)

// Run is some inputs that were converted with one set of options.
type Run struct {
	Reading
	// Scrutiny is what the inputs needed.
	Scrutiny Scrutiny  `json:"scrutiny,omitempty"`
	Sources  []*Source `json:"sources"`
	// Totals has, for each sample, the value of each total in its steps.
	Totals []map[string]float64 `json:"totals,omitempty"`
	// Lenders are the files whose class descriptions its inputs may borrow.
	Lenders []*input.Lender `json:"lenders,omitempty"`
	Lending Lending         `json:"-"`

	// FirstRevision says that the run is of an output whose record has revision 0.
	FirstRevision bool `json:"-"`
	// IsRecorded says that it was read from a record.
	IsRecorded bool `json:"-"`
}

// NewRun returns a run whose sources have not been looked at yet. The locations are paths or URLs.
func NewRun(locations []string, reading Reading) *Run {
	r := &Run{Reading: reading}
	for i, location := range locations {
		r.Sources = append(r.Sources, &Source{Name: remote.Redact(location), Sample: reading.Shaping.SampleOf(i), Location: location, Run: r})
	}
	if len(locations) > 1 {
		r.Scrutiny = CheckFirstEntries // or a guess about one file's types might clash with a guess about another's
	}
	return r
}

// IsOfFirstRelease reports whether the run was recorded with no digests, and no names for what it left out.
func (r *Run) IsOfFirstRelease() bool {
	return !slices.ContainsFunc(r.Sources, func(s *Source) bool { return s.Digest != "" })
}

// MayLackSomething reports whether the output may hold less than its inputs did.
func (r *Record) MayLackSomething() bool {
	chooses := func(run *Run) bool {
		s := run.Selection
		return len(s.Keep)+len(s.Drop)+len(run.Shaping.Pad)+len(run.Shaping.Split) > 0 || s.Entries != nil || run.Shaping.HasSteps()
	}
	isPartial := func(s *Source) bool { return s.IsBad() || s.Recovered || s.Partial || len(s.Skipped) > 0 }
	return len(r.Lossy) > 0 || slices.ContainsFunc(r.Runs, chooses) || slices.ContainsFunc(SourcesOf(r.Runs), isPartial) ||
		slices.ContainsFunc(r.Trees, func(t Tree) bool { return len(t.Dropped) > 0 })
}

// SourcesOf returns the sources of some runs, in order.
func SourcesOf(runs []*Run) (all []*Source) {
	for _, r := range runs {
		all = append(all, r.Sources...)
	}
	return all
}

// Write stores the record in an output.
func (r *Record) Write(w events.StoreWriter) error {
	r.Needs = r.features()
	data, err := json.Marshal(r)
	w.SetMeta(input.RecordName, data)
	return err
}

// Read returns the record of an output. If that has none, as a file of the library does not, the error matches
// fs.ErrNotExist. If it is of a later version, the error matches [errors.ErrUnsupported].
func Read(f *input.File) (*Record, error) {
	r, err := decode(f.Conversion)
	if err != nil {
		return nil, wholefile.About(f.Name, fmt.Errorf("its record of the conversion: %w", err))
	}
	r.describe(f.Conversion)
	for _, run := range r.Runs {
		run.FirstRevision = r.Revision == 0
		run.IsRecorded = true
		for _, s := range run.Sources {
			s.Run = run
		}
	}
	return r, nil
}

// ReadFinished is Read for an output that must not be a checkpoint.
func ReadFinished(f *input.File) (*Record, error) {
	r, err := Read(f)
	if err == nil && r.Checkpoint != nil {
		return nil, job.Errorf(job.ErrDifferent, "%s is the checkpoint of a conversion that is not finished", f.Name)
	}
	if err != nil {
		return nil, err
	}
	return r, r.readLenders(f)
}

func decode(c *input.Conversion) (*Record, error) {
	data, err := c.Meta(input.RecordName)
	if err != nil {
		return nil, err
	}
	if err := checkFeatures(data); err != nil {
		return nil, err
	}
	r := new(Record)
	if err := json.Unmarshal(data, r); err != nil {
		return nil, err
	}
	isIncomplete := func(run *Run) bool {
		return run == nil || len(run.Sources) == 0 || slices.Contains(run.Sources, nil) || slices.Contains(run.Lenders, nil)
	}
	if len(r.Runs) == 0 || slices.ContainsFunc(r.Runs, isIncomplete) {
		return nil, errors.New("it names no sources")
	}
	for _, run := range r.Runs {
		if slices.ContainsFunc(run.Sources, func(s *Source) bool { return s.Sample < 0 || s.Sample >= run.Shaping.SampleCount() }) {
			return nil, errors.New("a source is of no sample")
		}
	}
	return r, nil
}
