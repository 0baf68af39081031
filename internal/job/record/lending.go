package record

import (
	"fmt"
	"slices"

	"example.org/root2h5/internal/job/input"
	"example.org/root2h5/internal/store/wholefile"
)

// Lending says how far a new run has looked for lenders of class descriptions.
type Lending int

// The stages of lending.
const (
	NotBegun Lending = iota
	FromOptions
	FromInputs
)

// AddLenders adds the lenders whose descriptions the run does not have yet.
func (r *Run) AddLenders(lenders ...*input.Lender) {
	r.Lenders = input.DistinctLenders(slices.Concat(r.Lenders, lenders))
}

// readLenders takes the descriptions of the lenders from the output.
func (r *Record) readLenders(f *input.File) (err error) {
	for _, run := range r.Runs {
		for _, lender := range run.Lenders {
			lender.Data, err = f.Conversion.Meta(lender.Streamers)
			if err != nil {
				// Not %w, since the lack of a record is what fs.ErrNotExist means to the callers.
				return wholefile.About(f.Name, fmt.Errorf("the class descriptions of %s: %s", lender.Name, err.Error()))
			}
		}
	}
	return nil
}
