package steps

import "fmt"

// Kind says what a step does.
type Kind string

// The kinds of step, with an example of the text of each.
const (
	Cut      Kind = "cut"       // nJet >= 2
	Define   Kind = "define"    // HT = sum(Jet_pt)
	Select   Kind = "select"    // Jet where Jet_pt > 30
	Sort     Kind = "sort"      // Jet by -Jet_pt
	Rows     Kind = "rows"      // Jet
	LumiMask Kind = "lumi-mask" // keeps the events in the step's Lumis
	Mask     Kind = "mask"      // keeps the rows that MeasureOptions.Mask chooses
)

// Step is one step of a recipe.
type Step struct {
	Kind  Kind
	Text  string
	Lumis []LumiRange
}

// Error is a mistake in a step, or a value that the step cannot work with.
type Error struct {
	// Step is an index into the steps.
	Step int
	// Err holds an *expr.PositionError if the mistake has a place in the step's text.
	Err error
}

func (e *Error) Error() string { return fmt.Sprintf("step %d: %v", e.Step+1, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// inStep returns nil if err is nil.
func inStep(step int, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Step: step, Err: err}
}
