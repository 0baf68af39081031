package recipe

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/shape"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// list is a chosen product that can be padded, as a whole or in some of its members.
type list struct {
	tree    *planned
	product *schema.Product
	// pad has a Length of 0 until a glob asks for it.
	pad shape.Pad
}

// padder matches globs against the lists of an input.
type padder struct {
	// whole has the products that can be padded as a whole, and all has those and the ones with members that can.
	whole, all spelling.Products[*list]
}

func (p *planner) newPadder() *padder {
	lists := new(padder)
	for _, t := range p.trees {
		if !t.plan.Shapes {
			continue
		}
		chosen := t.plan.narrow(events.Select(Described{t.checked.Tree}, t.outputs, events.All)).Schema()
		for i := range chosen.Products {
			l := &list{tree: t, product: &chosen.Products[i]}
			if shape.CanPad(l.product.Type) {
				lists.whole.Add(t.Path, l.product.Name, l)
			}
			if shape.CanPad(l.product.Type) || !p.WholeProducts && len(shape.MembersToPad(l.product)) > 0 {
				lists.all.Add(t.Path, l.product.Name, l)
			}
		}
	}
	return lists
}

func (p *planner) planPads() (misses []spelling.NoMatchError, err error) {
	if len(p.Pad)+len(p.Fill) == 0 {
		return nil, nil
	}
	lists := p.newPadder()
	for _, item := range p.Pad {
		pattern, digits := SplitItem(item)
		length, err := strconv.Atoi(digits)
		if pattern == "" || err != nil || length < 1 {
			return nil, fmt.Errorf("%s %q: want GLOB=N, with N at least 1", PadOption, item)
		}
		try := func(pattern string) bool {
			return lists.padWhole(pattern, length) || !p.WholeProducts && lists.padMembers(pattern, length)
		}
		for _, miss := range spelling.MatchAll(PadOption, []string{pattern}, lists.all.Names, try) {
			miss.Among = "that is kept and is a list of numbers"
			misses = append(misses, miss)
		}
	}
	unmatched, unused := p.fillPads(lists)
	for _, l := range lists.all.Items {
		if l.pad.Length == 0 {
			continue
		}
		if err := shape.CheckPad(l.product, l.pad); err != nil {
			return nil, fmt.Errorf("%s: cannot pad %q: %w", PadOption, l.product.Name, err)
		}
		if l.tree.plan.Pads == nil {
			l.tree.plan.Pads = map[string]shape.Pad{}
		}
		l.tree.plan.Pads[l.product.Name] = l.pad
	}
	if p.FillsMissing { // the items may be meant for other products, and the dataset checks them
		return misses, nil
	}
	return append(misses, unmatched...), unused
}

// padWhole pads the products that match a glob, and reports whether there are any.
func (p *padder) padWhole(pattern string, length int) bool {
	found := p.whole.Match(pattern)
	for _, i := range found {
		p.whole.Items[i].pad = shape.Pad{Length: length}
	}
	return len(found) > 0
}

// padMembers pads the members that match a glob, or whose product does. The members of one product get one length.
func (p *padder) padMembers(pattern string, length int) (matched bool) {
	for _, l := range p.all.Items {
		members := l.matchMembers(pattern)
		if len(members) == 0 {
			continue
		}
		if l.pad.Length == 0 || l.pad.Members != nil {
			l.pad.Members = append(l.pad.Members, members...)
		}
		l.pad.Length = length
		matched = true
	}
	return matched
}

// matchMembers returns those of the members that can be padded which a glob reaches.
func (l *list) matchMembers(pattern string) []string {
	matches := memberMatcher(pattern, l.tree.Path)
	members := shape.MembersToPad(l.product)
	if matches(l.product.Name) {
		return members
	}
	matched := shape.MatchMembers(l.product, matches)
	return slices.DeleteFunc(members, func(name string) bool { return !slices.Contains(matched, name) })
}

// fillPads gives the pads their values. The error is about the first item that no pad has a use for.
func (p *planner) fillPads(lists *padder) (misses []spelling.NoMatchError, unused error) {
	for _, item := range p.Fill {
		if len(p.Pad) == 0 {
			return nil, fmt.Errorf("%s %q has no use without %s or Options.Missing fill", FillOption, item, PadOption)
		}
		pattern, value := SplitItem(item)
		fits := !slices.ContainsFunc(lists.all.Items, func(l *list) bool { return l.pad.Length > 0 })
		misses = append(misses, spelling.MatchAll(FillOption, []string{cmp.Or(pattern, "*")}, lists.all.Names, func(glob string) bool {
			found := lists.toFill(glob)
			for _, l := range found {
				// A value for all, such as -999, passes over the products that cannot hold it.
				if l.pad.Length > 0 && (pattern != "" || l.canHold(value)) {
					l.pad.Fill = value
					fits = true
				}
			}
			return len(found) > 0
		})...)
		if !fits && pattern == "" {
			unused = cmp.Or(unused, fmt.Errorf("%s %q is not a number that any padded product can hold", FillOption, item))
		}
	}
	return misses, unused
}

// toFill returns the products that match a glob or, failing that, those whose padded members all do.
func (p *padder) toFill(pattern string) (found []*list) {
	for _, i := range p.all.Match(pattern) {
		found = append(found, p.all.Items[i])
	}
	if len(found) > 0 {
		return found
	}
	for _, l := range p.all.Items {
		padded := l.pad.Members
		if padded == nil {
			padded = shape.MembersToPad(l.product)
		}
		matched := l.matchMembers(pattern)
		if len(padded) > 0 && !slices.ContainsFunc(padded, func(name string) bool { return !slices.Contains(matched, name) }) {
			found = append(found, l)
		}
	}
	return found
}

func (l *list) canHold(value string) bool {
	pad := l.pad
	pad.Fill = value
	return shape.CheckPad(l.product, pad) == nil
}

// padding returns how the chosen products are padded.
func (p *Plan) padding(rows events.Source) (*shape.Padding, error) {
	var pads []shape.Pad
	for i, product := range rows.Schema().Products {
		if pad, isPadded := p.Pads[product.Name]; isPadded {
			pad.Product = i
			pads = append(pads, pad)
		}
	}
	padding, err := shape.NewPadding(rows, pads)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", PadOption, err)
	}
	return padding, nil
}
