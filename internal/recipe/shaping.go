package recipe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// Shaping makes a training set of the event trees. convert.Shaping describes the fields.
type Shaping struct {
	Cut  string   `json:"cut,omitempty"`
	Pad  []string `json:"pad,omitempty"`
	Fill []string `json:"fill,omitempty"`
	Set  []string `json:"set,omitempty"`
}

// The options of a Shaping, as messages name them.
const (
	CutOption  = "Options.Cut"
	PadOption  = "Options.Pad"
	FillOption = "Options.Fill"
	SetOption  = "Options.Set"
)

// SourceEntry is the product that gives, after a cut, each event's entry in its source.
const SourceEntry = "source_entry"

// Additions returns the option behind each product that the shaping adds, by the product's name.
func (s Shaping) Additions() map[string]string {
	added := map[string]string{}
	if s.Cut != "" {
		added[SourceEntry] = CutOption
	}
	for _, setting := range s.Set {
		name, _, _ := strings.Cut(setting, "=")
		added[name] = SetOption + " " + name
	}
	return added
}

// Tree is the chosen part of one tree of an input.
type Tree struct {
	Path     string
	Whole    events.Source
	Products []int
	Entries  events.Range
	// HasEvents says that the shaping is meant for this tree.
	HasEvents bool
	// Group has the indices of the tree and its friends, which have to keep the same entries.
	Group []int
}

func (t *Tree) chosen() events.Source { return events.Select(t.Whole, t.Products, t.Entries) }

// Setting says what a job is like beyond the input that is being planned.
type Setting struct {
	// HasOtherInputs says that a trigger bit which this input lacks may be in another.
	HasOtherInputs bool
	// FillsMissing says that Fill is also for products that some inputs lack.
	FillsMissing bool
	// IsRecorded says that the shaping is repeated from a record, and is taken as it is.
	IsRecorded bool
}

// Plan checks the shaping against the trees of one input, and returns a plan for each tree, or nil for one that stays
// as it is. Where several trees hold events, a cut is meant for those that it fits.
// The misses are globs that match nothing here, but may in another input.
func (s Shaping) Plan(trees []Tree, setting Setting) (plans []*Plan, misses []spelling.NoMatchError, err error) {
	plans = make([]*Plan, len(trees))
	if s.Cut == "" && len(s.Pad)+len(s.Fill)+len(s.Set) == 0 {
		return plans, nil, nil
	}
	var misfit error
	for i, t := range trees {
		if !t.HasEvents {
			continue
		}
		if err := s.checkConstants(t, setting); err != nil {
			return nil, nil, err
		}
		plan := &Plan{Cut: s.Cut, Set: s.Set}
		if s.Cut != "" && (t.Whole.Schema().Entries > 0 || !setting.HasOtherInputs) {
			if err := plan.checkCut(t, setting.HasOtherInputs); err != nil {
				misfit = cmp.Or(misfit, fmt.Errorf("%s: %s: %w", t.Path, CutOption, err))
				continue
			}
		}
		plans[i] = plan
	}
	if misfit != nil && cmp.Or(plans...) == nil {
		return nil, nil, misfit
	}
	misses, err = s.planPads(trees, plans, setting)
	if s.Cut != "" {
		followLeaders(trees, plans, s.Cut)
	}
	return plans, misses, err
}

func (s Shaping) checkConstants(t Tree, setting Setting) error {
	if setting.IsRecorded {
		return nil
	}
	for _, constant := range s.Set {
		if err := shape.CheckSetting(constant, t.Whole.Schema()); err != nil {
			return fmt.Errorf("%s: %w", SetOption, err)
		}
	}
	return nil
}

// followLeaders makes the friends of a tree that is cut keep the same entries.
func followLeaders(trees []Tree, plans []*Plan, cut string) {
	for i, t := range trees {
		first := slices.IndexFunc(t.Group, func(member int) bool { return plans[member] != nil })
		if first < 0 || i != t.Group[0] {
			continue
		}
		leader := t.Group[first]
		for _, member := range t.Group {
			if member == leader {
				continue
			}
			if plans[member] == nil {
				plans[member] = &Plan{Cut: cut, OnlyRows: true}
			}
			plans[member].Follows = true
			plans[member].Leader = leader
		}
	}
}

// checkCut finds what a cut reads. A trigger bit that the file lacks is false, if some other input turns out to have it.
func (p *Plan) checkCut(t Tree, hasOtherInputs bool) error {
	whole := t.Whole.Schema()
	names := make([]string, len(whole.Products))
	for i, product := range whole.Products {
		names[i] = product.Name
	}
	used, err := expr.Names(p.Cut)
	if err != nil {
		return err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(used))) {
		switch i := slices.Index(names, name); {
		case i >= 0 && IsTriggerBit(whole.Products[i]):
			p.Triggers = append(p.Triggers, name)
		case i < 0 && hasOtherInputs && isTriggerName(name):
			p.Assumed = append(p.Assumed, spelling.NoMatch(CutOption, name, names))
		}
	}
	_, condition, err := p.condition(t.Whole)
	if err != nil {
		return err
	}
	for _, i := range t.Products {
		if whole.Products[i].Entries != whole.Entries {
			return fmt.Errorf("%s has %d entries and its tree %d, so it cannot be cut; Options.Drop leaves it out",
				names[i], whole.Products[i].Entries, whole.Entries)
		}
	}
	p.Reads = slices.DeleteFunc(slices.Clone(condition.Products), func(i int) bool { return i >= len(names) })
	return nil
}

// IsTriggerBit knows NanoAOD's. The trigger menu changes between runs, and a path that is not in it did not fire.
func IsTriggerBit(p schema.Product) bool {
	return isTriggerName(p.Name) && p.Type.Equal(schema.Of(schema.Bool))
}

func isTriggerName(name string) bool {
	return slices.ContainsFunc([]string{"HLT", "L1", "DST_", "AlCa_", "MC_", "Dataset_"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// list is a chosen product that can be padded.
type list struct {
	tree   int
	source events.Source
	// pad has a Length of 0 until a glob asks for it.
	pad shape.Pad
}

func (s Shaping) planPads(trees []Tree, plans []*Plan, setting Setting) (misses []spelling.NoMatchError, err error) {
	var lists spelling.Products[list]
	for i, t := range trees {
		if plans[i] == nil {
			continue
		}
		chosen := t.chosen()
		for product, p := range chosen.Schema().Products {
			if shape.CanPad(p.Type) {
				lists.Add(t.Path, p.Name, list{i, chosen, shape.Pad{Product: product}})
			}
		}
	}
	for _, item := range s.Pad {
		pattern, digits := SplitItem(item)
		length, err := strconv.Atoi(digits)
		if pattern == "" || err != nil || length < 1 {
			return nil, fmt.Errorf("%s %q: want GLOB=N, with N at least 1", PadOption, item)
		}
		for _, miss := range lists.Each(PadOption, []string{pattern}, func(i int) { lists.Items[i].pad.Length = length }) {
			miss.Among = "that is kept and is a list of numbers"
			misses = append(misses, miss)
		}
	}
	unmatched, unused := s.fillPads(&lists)
	for _, l := range lists.Items {
		if l.pad.Length > 0 {
			plans[l.tree].Pads = append(plans[l.tree].Pads, l.pad)
		}
	}
	if setting.FillsMissing { // the items may be meant for other products, and the dataset checks them
		return misses, nil
	}
	return append(misses, unmatched...), unused
}

// fillPads gives the pads their values. The error is about the first item that no pad has a use for.
func (s Shaping) fillPads(lists *spelling.Products[list]) (misses []spelling.NoMatchError, unused error) {
	for _, item := range s.Fill {
		if len(s.Pad) == 0 {
			return nil, fmt.Errorf("%s %q has no use without %s or Options.Missing fill", FillOption, item, PadOption)
		}
		pattern, value := SplitItem(item)
		fits := !slices.ContainsFunc(lists.Items, func(l list) bool { return l.pad.Length > 0 })
		misses = append(misses, lists.Each(FillOption, []string{cmp.Or(pattern, "*")}, func(i int) {
			l := &lists.Items[i]
			// A value for all, such as -999, passes over the products that cannot hold it.
			if l.pad.Length > 0 && (pattern != "" || l.canHold(value)) {
				l.pad.Fill = value
				fits = true
			}
		})...)
		if !fits && pattern == "" {
			unused = cmp.Or(unused, fmt.Errorf("%s %q is not a number that any padded product can hold", FillOption, item))
		}
	}
	return misses, unused
}

func (l *list) canHold(value string) bool {
	alone := events.Select(l.source, []int{l.pad.Product}, events.All)
	_, err := shape.NewPadding(alone, []shape.Pad{{Length: l.pad.Length, Fill: value}})
	return err == nil
}

// SplitItem splits GLOB=VALUE at the last "=". Without one, all of it is the value.
func SplitItem(item string) (pattern, value string) {
	i := strings.LastIndexByte(item, '=')
	return item[:max(i, 0)], item[i+1:]
}
