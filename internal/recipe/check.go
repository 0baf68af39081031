package recipe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/recipe/steps"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// Tree is the chosen part of one tree of an input, and what the job is to do with it.
type Tree struct {
	Path  string
	Whole events.Source
	// Unoffered counts the last products of Whole, which expressions can read but globs cannot choose.
	Unoffered int
	// Products are the chosen ones, which [Plans] finds, and Entries is the chosen range.
	Products []int
	Entries  events.Range
	// HasEvents says that the shaping is meant for this tree.
	HasEvents bool
	// Group has the indices of the tree and its friends, which have to keep the same entries.
	Group []int

	// Shaping is the job's, and Sample the index of the input's sample in it.
	Shaping Shaping
	Sample  int
	// Totals has the sample's value for each of [Shaping.Totals]. To check a recipe, it may be nil.
	Totals map[string]float64
	// Resolve is nil unless Whole has references that the steps may follow.
	Resolve expr.Resolver
	// Explain, if not nil, adds to an error that a value causes in a step while a view is read.
	Explain func(error) error
}

func (t *Tree) chosen() events.Source { return events.Select(t.Whole, t.Products, t.Entries) }

// Setting says what a job is like beyond the input that is being planned.
type Setting struct {
	// Keep and Drop are the globs for products. Choose applies such globs to whole products of some trees.
	Keep, Drop []string
	Choose     func(trees []*schema.Tree, keep, drop []string) (products [][]int, misses []spelling.NoMatchError)
	// WholeProducts says that Keep and Drop do not reach members.
	WholeProducts bool
	// HasOtherInputs says that a trigger bit which this input lacks may be in another.
	HasOtherInputs bool
	// FillsMissing says that Fill is also for products that some inputs lack.
	FillsMissing bool
	// IsRecorded says that the shaping is repeated from a record, and is taken as it is.
	IsRecorded bool
}

// planner makes the plans of one input.
type planner struct {
	Shaping
	Setting
	trees []*planned
}

// planned is a tree whose plan is being made.
type planned struct {
	*Tree
	plan *Plan
	// checked has no steps if the tree is not shaped.
	*checked
	// outputs are the chosen products of those that the steps leave.
	outputs []int
}

// Plans checks a shaping against the trees of one input, and reads no value. It sets the Products of each tree, and returns
// a plan for each, or nil for one that stays as it is. Where several trees hold events, the steps are meant for those that
// they fit. The misses are globs that match nothing here, but may in another input.
func Plans(trees []Tree, shaping Shaping, setting Setting) (plans []*Plan, misses []spelling.NoMatchError, err error) {
	p := &planner{Shaping: shaping, Setting: setting}
	for i := range trees {
		p.trees = append(p.trees, &planned{Tree: &trees[i], plan: new(Plan)})
	}
	if err := p.checkSteps(); err != nil {
		return nil, nil, err
	}
	if p.ChangesRows() {
		p.followLeaders()
	}
	misses = p.choose()
	padMisses, err := p.planPads()
	if err != nil {
		return nil, nil, err
	}
	plans = make([]*Plan, len(trees))
	for i, t := range p.trees {
		if err := t.finish(); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", t.Path, err)
		}
		if t.plan.Shapes || t.plan.Follows || len(t.plan.Members) > 0 {
			plans[i] = t.plan
		}
	}
	return plans, append(misses, padMisses...), nil
}

// checkSteps finds the trees that the shaping applies to.
func (p *planner) checkSteps() error {
	var misfit error
	for _, t := range p.trees {
		t.withoutSteps()
		if !t.HasEvents || p.isEmpty() {
			continue
		}
		if err := p.checkConstants(t); err != nil {
			return err
		}
		var err error
		if p.HasSteps() || p.ChangesRows() {
			err = t.checkSteps(p.HasOtherInputs)
		}
		// What an input without entries would have had does not matter, if other inputs can tell. It still takes the steps
		// that fit it, in case no input has entries.
		isOptional := p.HasOtherInputs && t.Whole.Schema().Entries == 0
		if isOptional && (err != nil || len(p.Steps)+len(p.Samples) == 0) {
			t.plan.Assumed = nil
			t.plan.Triggers = nil
			t.withoutSteps()
		} else if err != nil {
			misfit = cmp.Or(misfit, fmt.Errorf("%s: %w", t.Path, err))
			t.plan = new(Plan)
			t.withoutSteps()
			continue
		}
		t.plan.Shapes = true
		t.plan.Set = p.storedSet(t.Sample, p.Keep)
	}
	if slices.ContainsFunc(p.trees, func(t *planned) bool { return t.plan.Shapes }) {
		return nil
	}
	return misfit
}

func (p *planner) checkConstants(t *planned) error {
	if p.IsRecorded {
		return nil
	}
	for _, constant := range p.SetOf(t.Sample) {
		if err := shape.CheckSetting(constant, t.Whole.Schema()); err != nil {
			return fmt.Errorf("%s: %w", SetOption, err)
		}
	}
	return nil
}

func (t *planned) withoutSteps() {
	t.plan.RunsSteps = false
	t.checked = &checked{source: t.Whole}
	t.Plan, _ = steps.Check(t.Whole.Schema(), nil, steps.Options{}) // only a step can be wrong
}

func (t *planned) checkSteps(hasOtherInputs bool) (err error) {
	list := t.Shaping.StepsOf(t.Sample)
	// The splits may name trigger bits too.
	for i, step := range append(slices.Clip(list), Step{Text: strings.Join(t.Shaping.Split, " ")}) {
		if err := t.noteTriggers(list[:i], step, hasOtherInputs); err != nil {
			return err
		}
		if step.Kind != Unique {
			continue
		}
		before, err := t.check(list[:i], t.plan.Assumed)
		if err != nil {
			return err
		}
		if _, err := checkKeys(step, before.Tree); err != nil {
			return fmt.Errorf("%s: %w", step.label(i), err)
		}
	}
	t.checked, err = t.check(list, t.plan.Assumed)
	if err != nil {
		return err
	}
	t.plan.RunsSteps = true
	_, err = t.Shaping.splitReads(t.checked.Tree)
	return err
}

// noteTriggers finds the trigger bits that a step names. One that the input lacks is false, if some other input turns out
// to have it.
func (t *planned) noteTriggers(earlier []Step, step Step, hasOtherInputs bool) error {
	whole := t.Whole.Schema()
	for _, name := range step.names() {
		if !isTriggerName(name) {
			continue
		}
		i := indexOf(whole, name)
		if i >= 0 && IsTriggerBit(whole.Products[i]) {
			t.plan.Triggers = append(t.plan.Triggers, name)
		}
		if i >= 0 || !hasOtherInputs {
			continue
		}
		before, err := t.check(earlier, t.plan.Assumed)
		if err != nil {
			return err
		}
		isItsProduct := func(p schema.Product) bool {
			return p.Name == name || expr.MemberName(name, p.Name) != "" && !IsTriggerBit(p)
		}
		if slices.ContainsFunc(before.Tree.Products, isItsProduct) {
			continue
		}
		option := SplitOption
		if step.isCutOption {
			option = CutOption
		} else if step.Kind != "" {
			option = step.label(len(earlier)) + ":"
		}
		t.plan.Assumed = append(t.plan.Assumed, spelling.NoMatch(option, name, namesOf(whole)))
	}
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

// followLeaders makes the friends of a shaped tree keep the same rows.
func (p *planner) followLeaders() {
	for i, t := range p.trees {
		first := slices.IndexFunc(t.Group, func(member int) bool { return p.trees[member].plan.Shapes })
		if first < 0 || i != t.Group[0] {
			continue
		}
		for _, member := range t.Group {
			if member == t.Group[first] {
				continue
			}
			friend := p.trees[member]
			friend.withoutSteps()
			friend.plan.Follows = true
			friend.plan.Leader = t.Group[first]
		}
	}
}

// finish notes what the chosen products need.
func (t *planned) finish() error {
	if !t.plan.RunsSteps {
		return nil
	}
	whole := t.Whole.Schema()
	for _, i := range t.Products {
		if p := whole.Products[i]; p.Entries != whole.Entries {
			return fmt.Errorf("%s has %d entries and its tree %d, so it cannot be cut; Options.Drop leaves it out", p.Name, p.Entries, whole.Entries)
		}
	}
	splitReads, err := t.Shaping.splitReads(t.checked.Tree)
	if err != nil {
		return err
	}
	reads := slices.Concat(t.Measured(), t.Needs(slices.Concat(t.outputs, splitReads)))
	for i, step := range t.list {
		if step.Kind != Unique {
			continue
		}
		keyReads, err := t.keyReads(t.list[:i], step)
		if err != nil {
			return err
		}
		reads = append(reads, keyReads...)
	}
	slices.Sort(reads)
	t.plan.Reads = slices.DeleteFunc(slices.Compact(reads), func(i int) bool { return i >= len(whole.Products) })
	t.noteIndices()
	t.noteSharing()
	return nil
}

// noteIndices lists the indices that are stored or read, and that a step renumbers or may have made wrong.
func (t *planned) noteIndices() {
	whole := t.Whole.Schema()
	for _, index := range t.Indices {
		list := &t.plan.Unresolved
		if index.Renumbered {
			list = &t.plan.Renumbered
		}
		isUsed := slices.Contains(t.plan.Made, index.Product) || slices.Contains(t.plan.Reads, indexOf(whole, index.Product))
		if isUsed && !slices.Contains(*list, index.Product) {
			*list = append(*list, index.Product)
		}
	}
}

// noteSharing lists the chosen products that need more than their own values.
func (t *planned) noteSharing() {
	if !slices.ContainsFunc(t.list, func(s Step) bool { return !s.changesRows() }) {
		return
	}
	for _, output := range t.outputs {
		if t.Origin(output) < 0 || len(t.Needs([]int{output})) > 1 {
			t.plan.Shared = append(t.plan.Shared, t.checked.Tree.Products[output].Name)
		}
	}
}

// checked is some steps that have been checked against a tree with its present types.
type checked struct {
	*steps.Plan
	list []Step
	// source is the whole tree, and after its products the constants that the steps read.
	source events.Source
}

// check checks some steps against the tree, in which the assumed trigger bits are false.
func (t *Tree) check(list []Step, assumed []spelling.NoMatchError) (c *checked, err error) {
	c = &checked{list: list, source: t.Whole}
	var constants []string
	for _, trigger := range assumed {
		constants = append(constants, trigger.Glob+"=false")
	}
	names := t.Shaping.Names()
	for _, setting := range append(constants, t.Shaping.SetOf(t.Sample)...) {
		name := constantName(setting)
		if !slices.Contains(names, name) || indexOf(c.source.Schema(), name) >= 0 {
			continue
		}
		c.source, err = shape.WithConstant(c.source, setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", SetOption, err)
		}
	}
	total := func(name string) (float64, error) {
		if t.Totals == nil {
			return 1, nil
		}
		return t.Totals[name], nil
	}
	c.Plan, err = steps.Check(c.source.Schema(), forEngine(list), steps.Options{Resolve: t.Resolve, Total: total})
	return c, nameStep(list, err)
}

func indexOf(tree *schema.Tree, name string) int {
	return slices.IndexFunc(tree.Products, func(p schema.Product) bool { return p.Name == name })
}

func namesOf(tree *schema.Tree) []string {
	names := make([]string, len(tree.Products))
	for i, p := range tree.Products {
		names[i] = p.Name
	}
	return names
}
