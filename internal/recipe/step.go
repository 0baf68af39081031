package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/steps"
	"example.org/root2h5/internal/spelling"
)

// Kind says what a step does. It is the name of the step's flag, and its key in a recipe file.
type Kind string

// The kinds of step. The public package recipe describes them.
const (
	Cut      Kind = "cut"
	Define   Kind = "define"
	Select   Kind = "select"
	Sort     Kind = "sort"
	Rows     Kind = "rows"
	LumiMask Kind = "lumi-mask"
	Unique   Kind = "unique"
)

// Kinds has every kind of step.
var Kinds = []Kind{Cut, Define, Select, Sort, Rows, LumiMask, Unique}

// Step is one step of a recipe.
type Step struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text,omitempty"`
	// Lumis is what a LumiMask keeps. It has no Text.
	Lumis Lumis `json:"lumis,omitempty"`
	// Place, such as jets.yaml:12, starts any error about the step. It is not recorded.
	Place string `json:"-"`

	// isCutOption says that the step stands for Shaping.Cut.
	isCutOption bool
}

// String returns the step as a line of a cut flow.
func (s Step) String() string {
	if s.Kind == LumiMask {
		return fmt.Sprintf("%s of %d runs", s.Kind, len(s.Lumis))
	}
	return string(s.Kind) + " " + strings.Join(strings.Fields(s.Text), " ")
}

// changesRows reports whether the step may drop or repeat entries.
func (s Step) changesRows() bool { return s.Kind != Define && s.Kind != Select && s.Kind != Sort }

// names returns the bare names that the step reads.
func (s Step) names() []string { return expr.Mentions(s.Text) }

// label is how a message names the step that has an index.
func (s Step) label(index int) string {
	if s.isCutOption {
		return CutOption
	}
	label := fmt.Sprintf("step %d, %s", index+1, s.Kind)
	if s.Text != "" {
		label += fmt.Sprintf(" %.200q", s.Text)
	}
	if s.Place != "" {
		label = s.Place + ": " + label
	}
	return label
}

// keys returns the parts of the key of a Unique.
func (s Step) keys() []string { return spelling.SplitGlobs(s.Text) }

// forEngine returns steps as package steps takes them. A Unique is a mask that [Plan.Measure] supplies.
func forEngine(list []Step) []steps.Step {
	converted := make([]steps.Step, len(list))
	for i, s := range list {
		converted[i] = steps.Step{Kind: steps.Kind(s.Kind), Text: s.Text, Lumis: s.Lumis.ranges()}
		if s.Kind == Unique {
			converted[i].Kind = steps.Mask
		}
	}
	return converted
}

// nameStep says which of some steps an error of package steps is about. It leaves any other error as it is.
func nameStep(list []Step, err error) error {
	if failed, ok := errors.AsType[*steps.Error](err); ok {
		return fmt.Errorf("%s: %w", list[failed.Step].label(failed.Step), failed.Err)
	}
	return err
}

func hasKind(list []Step, kind Kind) bool {
	return slices.ContainsFunc(list, func(s Step) bool { return s.Kind == kind })
}
