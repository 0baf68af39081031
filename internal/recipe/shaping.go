package recipe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/internal/recipe/steps"
	"example.org/root2h5/internal/spelling"
)

// Shaping makes a training set of the event trees. convert.Shaping describes the fields.
type Shaping struct {
	Cut     string   `json:"cut,omitempty"`
	Pad     []string `json:"pad,omitempty"`
	Fill    []string `json:"fill,omitempty"`
	Set     []string `json:"set,omitempty"`
	Steps   []Step   `json:"steps,omitempty"`
	Samples []Sample `json:"samples,omitempty"`
	Split   []string `json:"split,omitempty"`
	Shuffle *int64   `json:"shuffle,omitempty"`
}

// Sample is some consecutive inputs of a job, with constants and steps of their own.
type Sample struct {
	// Name is for the cut flow, and may be empty.
	Name string `json:"name,omitempty"`
	// Inputs counts the sample's inputs. They follow those of the sample before.
	Inputs int      `json:"inputs"`
	Set    []string `json:"set,omitempty"`
	// Steps run before the common ones.
	Steps []Step `json:"steps,omitempty"`
}

// The options of a Shaping, as messages name them.
const (
	CutOption   = "Options.Cut"
	PadOption   = "Options.Pad"
	FillOption  = "Options.Fill"
	SetOption   = "Options.Set"
	SplitOption = "Options.Split"
	KeepOption  = "Options.Keep"
	DropOption  = "Options.Drop"
)

// SourceEntry is the product that gives each row's entry in its source, wherever rows and entries may differ.
const SourceEntry = "source_entry"

// Check refuses a shaping that cannot be meant, whatever the inputs are.
func (s Shaping) Check() error {
	for sample := range s.SampleCount() {
		for i, step := range s.StepsOf(sample) {
			if !slices.Contains(Kinds, step.Kind) {
				return fmt.Errorf("%s: there is no such kind of step", step.label(i))
			}
		}
	}
	_, err := s.SplitNames()
	return err
}

// CheckInputs refuses samples that do not add up to the inputs of a job.
func (s Shaping) CheckInputs(inputs int) error {
	total := 0
	for _, sample := range s.Samples {
		if sample.Inputs < 1 {
			return errors.New("a sample has no input")
		}
		total += sample.Inputs
	}
	if len(s.Samples) > 0 && total != inputs {
		return fmt.Errorf("the samples have %d inputs, and the job has %d", total, inputs)
	}
	return nil
}

// SampleCount returns the number of samples. A job without any is one sample.
func (s Shaping) SampleCount() int { return max(1, len(s.Samples)) }

// SampleOf returns the index of the sample that an input of the job is in.
func (s Shaping) SampleOf(input int) int {
	for i, sample := range s.Samples {
		if input < sample.Inputs {
			return i
		}
		input -= sample.Inputs
	}
	return 0
}

// SampleName returns what to call a sample, or "" in a job without samples.
func (s Shaping) SampleName(sample int) string {
	switch {
	case sample >= len(s.Samples):
		return ""
	case s.Samples[sample].Name != "":
		return s.Samples[sample].Name
	}
	return fmt.Sprint("sample ", sample+1)
}

// StepsOf returns all the steps of a sample, in order: its own, Cut, and the common ones.
func (s Shaping) StepsOf(sample int) (list []Step) {
	if sample < len(s.Samples) {
		list = slices.Clone(s.Samples[sample].Steps)
	}
	if s.Cut != "" {
		list = append(list, Step{Kind: Cut, Text: s.Cut, isCutOption: true})
	}
	return append(list, s.Steps...)
}

// SetOf returns all the constants of a sample. One of its own replaces a common one of the same name.
func (s Shaping) SetOf(sample int) []string {
	if sample >= len(s.Samples) {
		return s.Set
	}
	own := s.Samples[sample].Set
	common := slices.DeleteFunc(slices.Clone(s.Set), func(setting string) bool { return setsName(own, constantName(setting)) })
	return append(common, own...)
}

func constantName(setting string) string {
	name, _, _ := strings.Cut(setting, "=")
	return strings.TrimSpace(name)
}

func setsName(settings []string, name string) bool {
	return slices.ContainsFunc(settings, func(setting string) bool { return constantName(setting) == name })
}

// storedSet returns the constants of a sample that become products. With globs to keep, a constant that is there for
// the steps and that other samples lack, such as a cross section, is stored only if it matches.
func (s Shaping) storedSet(sample int, keep []string) []string {
	return slices.DeleteFunc(slices.Clone(s.SetOf(sample)), func(setting string) bool {
		name := constantName(setting)
		isInAll := true
		for other := range s.Samples {
			isInAll = isInAll && setsName(s.SetOf(other), name)
		}
		if isInAll || len(keep) == 0 || !slices.Contains(s.Names(), name) {
			return false
		}
		isKept := false
		var one spelling.Products[struct{}]
		one.Add("", name, struct{}{})
		one.Each(KeepOption, keep, func(int) { isKept = true })
		return !isKept
	})
}

// AllSteps returns the steps of every sample, with the common ones again for each.
func (s Shaping) AllSteps() (list []Step) {
	for sample := range s.SampleCount() {
		list = append(list, s.StepsOf(sample)...)
	}
	return list
}

// Names returns the bare names that any step or split reads, sorted and each once.
func (s Shaping) Names() (names []string) {
	for _, step := range s.AllSteps() {
		names = append(names, step.names()...)
	}
	for _, item := range s.Split {
		names = append(names, Step{Text: item}.names()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CutText returns the cuts that all samples have, as one expression.
func (s Shaping) CutText() string {
	var cuts []string
	for _, step := range s.StepsOf(len(s.Samples)) {
		if step.Kind == Cut {
			cuts = append(cuts, step.Text)
		}
	}
	if len(cuts) < 2 {
		return strings.Join(cuts, "")
	}
	return "(" + strings.Join(cuts, ") && (") + ")"
}

// Totals returns the arguments of total in the steps of a sample, such as Runs.genEventSumw.
func (s Shaping) Totals(sample int) []string { return steps.Totals(forEngine(s.StepsOf(sample))) }

// HasSteps reports whether there is a cut or any other step.
func (s Shaping) HasSteps() bool { return len(s.AllSteps()) > 0 }

// Has reports whether any sample has a step of a kind.
func (s Shaping) Has(kind Kind) bool { return hasKind(s.AllSteps(), kind) }

// ChangesRows reports whether the rows of an output may be other than the entries that are read, in their order.
func (s Shaping) ChangesRows() bool {
	return len(s.Split) > 0 || s.Shuffle != nil || slices.ContainsFunc(s.AllSteps(), Step.changesRows)
}

// FirstToChangeRows returns the kind of the first step that may drop or repeat entries, or "" if none does.
func (s Shaping) FirstToChangeRows() Kind {
	for _, step := range s.AllSteps() {
		if step.changesRows() {
			return step.Kind
		}
	}
	return ""
}

func (s Shaping) isEmpty() bool {
	return len(s.Pad)+len(s.Fill)+len(s.Set)+len(s.Samples) == 0 && !s.HasSteps() && !s.ChangesRows()
}

// Texts returns every text in the shaping.
func (s Shaping) Texts() []string {
	texts := slices.Concat(s.Pad, s.Fill, s.Set, s.Split)
	for _, sample := range s.Samples {
		texts = append(append(texts, sample.Name), sample.Set...)
	}
	for _, step := range s.AllSteps() {
		texts = append(texts, step.Text)
	}
	return texts
}

// Additions returns the option behind each product that every row gets, by the product's name.
func (s Shaping) Additions() map[string]string {
	added := map[string]string{}
	if s.Cut != "" {
		added[SourceEntry] = CutOption
	} else if s.ChangesRows() {
		added[SourceEntry] = "a step that chooses rows"
	}
	for sample := range s.SampleCount() {
		for _, setting := range s.SetOf(sample) {
			added[constantName(setting)] = SetOption + " " + constantName(setting)
		}
	}
	return added
}

// SplitItem splits GLOB=VALUE at the last "=". Without one, all of it is the value.
func SplitItem(item string) (pattern, value string) {
	i := strings.LastIndexByte(item, '=')
	return item[:max(i, 0)], item[i+1:]
}
