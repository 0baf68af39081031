package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/job/merge"
	"example.org/root2h5/internal/recipe/expr"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/schema"
)

// Shaping makes a training set of the event trees. The zero value leaves them as they are.
type Shaping struct {
	// Cut keeps the events for which it is true. docs/cuts.md describes the language.
	Cut string `json:"cut,omitempty"`
	// Pad has items GLOB=N, which store lists as arrays of N items.
	Pad []string `json:"pad,omitempty"`
	// Fill has items VALUE or GLOB=VALUE, for the places that padding leaves and, with [MissingFill], for the products
	// that an input lacks. A later one overrides an earlier.
	Fill []string `json:"fill,omitempty"`
	// Set has items NAME=VALUE, which each add a constant product.
	Set []string `json:"set,omitempty"`
}

// sourceEntryName is the product that gives, after a cut, each event's entry in its source.
const sourceEntryName = "source_entry"

// shaped is what it takes to shape one tree of one input.
type shaped struct {
	// Triggers are the trigger bits that the cut names and this file has, and Assumed those that it lacks.
	Triggers []string
	Assumed  []miss
	Pads     []shape.Pad
	// Follows says that the tree takes its mask from the friend that is the input's chosen tree number Leader.
	// OnlyRows says that the cut does not fit it, and that nothing else is done to it.
	Follows, OnlyRows bool
	Leader            int
	// Mask, Tally and Padded are found from the data.
	Mask   *shape.Mask
	Tally  shape.Tally
	Padded []shape.Collection
}

// plan checks the shaping against the event trees of one input, and notes in their origins what it needs.
// Where no tree has an event tree's name, a cut is meant for those that it fits.
func (s Shaping) plan(trees []*tree, origins []origin, hasOtherInputs, fillsMissing bool) (misses []miss, err error) {
	if s.Cut == "" && len(s.Pad)+len(s.Fill)+len(s.Set) == 0 {
		return nil, nil
	}
	var kept productList[*tree]
	var misfit error
	for i, t := range trees {
		o := &origins[i]
		if !t.hasEvents {
			continue
		}
		o.Shaped = &shaped{}
		if s.Cut != "" && (o.AllEntries > 0 || !hasOtherInputs) {
			if err := s.planCut(t, o, hasOtherInputs); err != nil {
				o.Shaped = nil
				misfit = cmp.Or(misfit, fmt.Errorf("%s: --cut: %w", t.path(), err))
				continue
			}
		}
		for product, p := range t.source().Schema().Products {
			if shape.CanPad(p.Type) {
				kept.add(t, product, p.Name)
			}
		}
	}
	if misfit != nil && !slices.ContainsFunc(origins, func(o origin) bool { return o.Shaped != nil }) {
		return nil, misfit
	}
	if s.Cut != "" {
		followLeaders(trees, origins)
	}
	pads, misses, err := s.planPads(kept)
	if err != nil {
		return nil, err
	}
	unmatched, unused := s.fillPads(kept, pads)
	for i, t := range kept.trees {
		if o := origins[slices.Index(trees, t)]; pads[i] != nil {
			o.Shaped.Pads = append(o.Shaped.Pads, *pads[i])
		}
	}
	if fillsMissing { // then the items may be meant for other products, and the merger checks them
		return misses, nil
	}
	return append(misses, unmatched...), unused
}

// checkSettings refuses a formula in the place of a constant. What a record has is repeated as it is.
func (r *run) checkSettings(trees []*tree) error {
	for _, t := range trees {
		for _, setting := range r.Shaping.Set {
			if r.isRecorded || !t.hasEvents {
				continue
			}
			if err := shape.CheckSetting(setting, t.whole.Schema()); err != nil {
				return fmt.Errorf("--set: %w", err)
			}
		}
	}
	return nil
}

// followLeaders makes the friends of a tree that is cut keep the same entries.
func followLeaders(trees []*tree, origins []origin) {
	place := map[*tree]int{}
	for i, t := range trees {
		place[t] = i
	}
	for _, t := range trees {
		first := slices.IndexFunc(t.group, func(member *tree) bool { return origins[place[member]].Shaped != nil })
		if t != t.group[0] || first < 0 {
			continue
		}
		for _, member := range t.group {
			o := &origins[place[member]]
			if member == t.group[first] {
				continue
			}
			if o.Shaped == nil {
				o.Shaped = &shaped{OnlyRows: true}
			}
			o.Shaped.Follows = true
			o.Shaped.Leader = place[t.group[first]]
		}
	}
}

// cutWords returns whatever in a cut may be a name.
func cutWords(cut string) []string {
	return slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`[\w.]+`).FindAllString(cut, -1))))
}

// planCut finds what a cut reads. A trigger bit that the file lacks is false, if some other input turns out to have it.
func (s Shaping) planCut(t *tree, o *origin, hasOtherInputs bool) error {
	products := t.whole.Schema().Products
	names := mapped(products, func(p schema.Product) string { return p.Name })
	for _, word := range cutWords(s.Cut) {
		switch i := slices.Index(names, word); {
		case i >= 0 && isTriggerBit(products[i]):
			o.Shaped.Triggers = append(o.Shaped.Triggers, word)
		case i < 0 && hasOtherInputs && isTriggerName(word) && !strings.Contains(word, ".") && !strings.Contains(s.Cut, word+`"`) &&
			!strings.Contains(s.Cut, word+"'"):
			o.Shaped.Assumed = append(o.Shaped.Assumed, newMiss("--cut", word, names))
		}
	}
	_, condition, err := s.condition(t.whole, o)
	if err != nil {
		return err
	}
	for _, i := range o.Products {
		if products[i].Entries != o.AllEntries {
			return fmt.Errorf("%s has %d entries and its tree %d, so it cannot be cut; --drop leaves it out", names[i], products[i].Entries, o.AllEntries)
		}
	}
	used := slices.DeleteFunc(slices.Clone(condition.Products), func(p int) bool { return p >= o.AllProducts })
	o.Needed = union(o.Products, used)
	return nil
}

func (s Shaping) condition(whole events.Source, o *origin) (source events.Source, condition *expr.Condition, err error) {
	source = whole
	if len(o.Shaped.Assumed) > 0 {
		products := slices.Clone(whole.Schema().Products)
		for _, assumed := range o.Shaped.Assumed {
			products = append(products, schema.Product{Name: assumed.Glob, Type: schema.Of(schema.Bool)})
		}
		source, err = merge.Adapt(whole, products, nil)
		if err != nil {
			return nil, nil, err
		}
	}
	condition, err = expr.NewCondition(s.Cut, source.Schema())
	return source, condition, err
}

// planPads returns the pads by their place among the lists.
func (s Shaping) planPads(lists productList[*tree]) (pads map[int]*shape.Pad, misses []miss, err error) {
	pads = map[int]*shape.Pad{}
	for _, item := range s.Pad {
		pattern, digits := cutLast(item)
		length, err := strconv.Atoi(digits)
		if pattern == "" || err != nil || length < 1 {
			return nil, nil, fmt.Errorf("--pad %q: want GLOB=N, with N at least 1", item)
		}
		misses = append(misses, lists.each("--pad", []string{pattern}, func(i int) {
			pads[i] = &shape.Pad{Product: lists.indices[i], Length: length}
		})...)
	}
	return pads, misses, nil
}

// fillPads gives the pads their values. The error is about the first item that none has a use for.
func (s Shaping) fillPads(lists productList[*tree], pads map[int]*shape.Pad) (misses []miss, unused error) {
	for _, item := range s.Fill {
		if len(s.Pad) == 0 {
			return nil, fmt.Errorf("--fill %q has no use without --pad or --missing fill", item)
		}
		pattern, value := cutLast(item)
		fits := len(pads) == 0
		misses = append(misses, lists.each("--fill", []string{cmp.Or(pattern, "*")}, func(i int) {
			if pads[i] == nil {
				return
			}
			pad := *pads[i]
			pad.Fill = value
			// A value for all, such as -999, passes over the products that cannot hold it.
			if _, misfit := shape.NewPadding(lists.trees[i].source(), []shape.Pad{pad}); misfit == nil || pattern != "" {
				*pads[i], fits = pad, true
			}
		})...)
		if !fits && pattern == "" {
			unused = cmp.Or(unused, fmt.Errorf("--fill %q is not a number that any padded product can hold", item))
		}
	}
	return misses, unused
}

// cutLast splits at the last "=". Without one, all is after.
func cutLast(item string) (before, after string) {
	i := strings.LastIndexByte(item, '=')
	return item[:max(i, 0)], item[i+1:]
}

// measure reads what shaping has to know of the data, and then returns the view.
func (s Shaping) measure(ctx context.Context, in *input, whole events.Source, o *origin, r Resources) (events.Source, error) {
	if o.Shaped != nil && !o.Shaped.Follows && s.Cut != "" && o.AllEntries > 0 {
		source, condition, err := s.condition(whole, o)
		if err != nil {
			return nil, optionError{aboutFile(in.name, err)}
		}
		in.prefetch(events.Select(source, condition.Products, o.Read))
		mask, err := shape.Evaluate(ctx, blamed{Source: source}, condition, o.Read, r.pipeline())
		if unreadable, ok := errors.AsType[inputError](err); ok {
			return nil, unreadable.error
		} else if err != nil {
			return nil, optionError{fmt.Errorf("%s: %s: --cut: %w", in.name, pathOf(whole.Schema().Path), err)}
		}
		o.Shaped.Mask = mask
	}
	return s.view(in, whole, o, func(filtered events.Source, padding *shape.Padding) (err error) {
		in.prefetch(filtered)
		o.Shaped.Tally, err = padding.Survey(ctx, events.All, r.pipeline())
		return err
	})
}

// view returns what a tree gives: its chosen part, cut, padded and with constants. The first time, tally
// has to survey the padding; later it is nil.
func (s Shaping) view(in *input, whole events.Source, o *origin, tally func(events.Source, *shape.Padding) error) (events.Source, error) {
	if o.Shaped == nil {
		return events.Select(whole, o.Products, o.Read), nil
	}
	mistake := func(flag string, err error) error { return optionError{fmt.Errorf("%s: %s: %w", in.name, flag, err)} }
	view, err := s.filtered(whole, o)
	if err != nil {
		return nil, mistake("--cut", err)
	}
	if o.Shaped.OnlyRows {
		return view, nil
	}
	if len(o.Shaped.Pads) > 0 {
		padding, err := shape.NewPadding(view, o.Shaped.Pads)
		if err != nil {
			return nil, mistake("--pad", err)
		}
		if tally != nil {
			if err := tally(view, padding); err != nil {
				return nil, err
			}
		}
		view, o.Shaped.Padded = padding.Apply(o.Shaped.Tally)
	}
	for _, setting := range s.Set {
		view, err = shape.WithConstant(view, setting)
		if err != nil {
			return nil, mistake("--set", err)
		}
	}
	return view, nil
}

func (s Shaping) filtered(whole events.Source, o *origin) (events.Source, error) {
	if s.Cut == "" {
		return events.Select(whole, o.Products, o.Read), nil
	}
	mask := cmp.Or(o.Shaped.Mask, new(shape.Mask)) // a tree without entries has none
	// The mask counts entries as the whole tree does, and keeps none outside those that are read.
	filtered := shape.Filter(events.Select(whole, o.Products, events.All), mask)
	if o.Shaped.OnlyRows {
		return filtered, nil
	}
	return shape.WithSourceEntry(filtered, mask, sourceEntryName)
}
