package expr

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/recipe/array"
	"example.org/root2h5/schema"
)

// Reference says how the records of one type point to items of other products.
type Reference struct {
	// Process, Product and Key are the names that lead to three integer members. Process<<16|Product is the ID of a
	// product in the event, and Key is a position in that product, or a list of positions.
	Process, Product, Key []string
	// Targets are products of the tree. Each is a record of an "id" and the list "items".
	Targets []string
}

// Resolver describes the references that have a type, which is part of one of the tree's products.
// The label, if it is not empty, says which product is meant.
type Resolver func(reference *schema.Type, label string) (Reference, error)

// FollowsReferences reports whether a text calls a function that needs a [Resolver]. It passes over mistakes.
func FollowsReferences(text string) bool {
	s := source(text)
	for t := s.scan(0); t.kind != endToken; t = s.scan(t.end) {
		if (t.isWord("follow") || t.isWord("isAvailable")) && s.scan(t.end).isSign("(") {
			return true
		}
	}
	return false
}

// link is a reference that has been checked.
type link struct {
	call                  *term
	process, product, key *node
	// ids and lists have the two members of each target.
	ids, lists []*node
}

// link checks the arguments of follow and isAvailable.
func (c *checker) link(t *term, args []*node) (*link, error) {
	label := ""
	switch {
	case c.Resolve == nil:
		return nil, c.errorAt(t.at, "%s is for the references in the events of a CMS EDM file", t.text)
	case args[0].kind != record || args[0].storedAs == nil:
		return nil, c.errorAt(t.at, "%s takes a reference, not %v", t.text, args[0].typ)
	case len(args) > 1 && t.args[1].form != stringForm:
		return nil, c.errorAt(t.at, "the second argument of %s is a label in quotes", t.text)
	case len(args) > 1:
		label = t.args[1].text
	}
	recordType := args[0].storedAs
	for recordType.Kind == schema.List {
		recordType = recordType.Elem
	}
	reference, err := c.Resolve(recordType, label)
	if err != nil {
		return nil, c.errorAt(t.at, "%s: %v", t.text, err)
	}
	// walk keeps its first error.
	walk := func(n *node, names ...string) *node {
		for i := 0; err == nil && i < len(names); i++ {
			n, err = c.member(n, &term{text: names[i], at: t.at})
		}
		return n
	}
	l := &link{call: t, process: walk(args[0], reference.Process...), product: walk(args[0], reference.Product...), key: walk(args[0], reference.Key...)}
	for _, name := range reference.Targets {
		target, _, missing := c.resolveStart([]*term{{text: name, at: t.at}})
		if missing != nil {
			return nil, missing
		}
		l.ids = append(l.ids, walk(target, "id"))
		l.lists = append(l.lists, walk(target, "items"))
	}
	if err != nil {
		return nil, err
	}
	return l, c.checkTargets(l, reference.Targets)
}

func (c *checker) checkTargets(l *link, names []string) error {
	for i, list := range l.lists {
		if list.storedAs.Kind != schema.List {
			return c.errorAt(l.call.at, "%s: %s is not a list", l.call.text, strings.TrimPrefix(names[i], "@"))
		}
	}
	return nil
}

func (l *link) operands(lists []*node) []*node {
	return slices.Concat(lists, l.ids, []*node{l.process, l.product, l.key})
}

// place is where a reference leads: a target, and a row of its items, which is array.Blank if there is none.
type place struct {
	target int
	row    int64
}

// locate returns the place of each reference in some lists of the targets, and the lists that the references are in.
func (l *link) locate(r *run, targets []array.Array) (places []place, lists [][]int64) {
	values := r.broadcastAll(l.call.at, r.evaluate(l.key), r.evaluate(l.process), r.evaluate(l.product))
	keys := values[0]
	for _, id := range l.ids {
		values = append(values, r.evaluate(id))
	}
	ids := values[3:]
	places = make([]place, len(keys.items))
	for event := range r.Rows {
		for i, last := span(keys.lists, event); i < last; i++ {
			id := values[1].items[i].low<<16 | values[2].items[i].low
			places[i].row = array.Blank
			for target := range targets {
				start, end := targets[target].Bounds(event)
				if key := keys.items[i].low; id != 0 && id == ids[target].items[event].low && key < uint64(end-start) {
					places[i] = place{target, start + int64(key)}
				}
			}
		}
	}
	for _, v := range values {
		itemPool.Put(v.items)
	}
	return places, keys.lists
}

func (r *run) listsOf(nodes []*node, arena *array.Arena) []array.Array {
	guards := r.keepGuards(0)
	defer func() { r.guards = guards }()
	lists := make([]array.Array, len(nodes))
	for i, n := range nodes {
		lists[i] = n.array(r, arena)
	}
	return lists
}

// isAvailable is true for the references that follow can follow.
func isAvailable(c *checker, t *term, args []*node) (*node, error) {
	l, err := c.link(t, args)
	if err != nil {
		return nil, err
	}
	result := typ{kind: boolean, yields: true, depth: l.key.depth, counter: l.key.counter}
	return &node{typ: result, operands: l.operands(l.lists), evaluate: func(r *run) value {
		var scratch array.Arena
		defer scratch.Release()
		places, lists := l.locate(r, r.listsOf(l.lists, &scratch))
		items := itemPool.Get(len(places))
		for i, p := range places {
			items[i] = ofBool(p.row != array.Blank)
		}
		return value{lists: lists, items: items}
	}}, nil
}

// follow gives the items that references point to.
func follow(c *checker, t *term, args []*node) (*node, error) {
	l, err := c.link(t, args)
	if err != nil {
		return nil, err
	}
	if len(l.lists) == 0 {
		return nil, c.errorAt(t.at, `none of these references points to a product of the file; name the product, as in follow(x, "slimmedGenJets")`)
	}
	if slices.ContainsFunc(l.lists, func(list *node) bool { return !list.storedAs.Equal(l.lists[0].storedAs) }) {
		return nil, c.errorAt(t.at, `these references point to products of different types; name one, as in follow(x, "packedPFCandidates")`)
	}
	return l.followed(l.lists), nil
}

// followed returns the node of the items that the references choose from the same member of each target.
func (l *link) followed(lists []*node) *node {
	first := lists[0]
	result := first.typ
	result.depth += l.key.depth - 1
	result.counter = l.key.counter
	n := stored(result, nested(first.storedAs.Elem, l.key.depth), func(r *run, arena *array.Arena) array.Array {
		return l.take(r, r.listsOf(lists, arena), arena)
	})
	n.operands = l.operands(lists)
	if len(lists) > 1 { // the items are copied to one array
		for _, list := range lists {
			whole := list.wholeOfStored()
			n.operands = append(n.operands, &node{use: &whole})
		}
	}
	n.members = first.members
	n.member = func(name *term) (_ *node, err error) {
		members := make([]*node, len(lists))
		for i, list := range lists {
			members[i], err = list.member(name)
			if err != nil {
				return nil, err
			}
		}
		return l.followed(members), nil
	}
	return n
}

func (l *link) take(r *run, targets []array.Array, arena *array.Arena) array.Array {
	places, lists := l.locate(r, targets)
	rows := arena.Int64s(len(places))
	for i, p := range places {
		rows[i] = p.row
		if p.row == array.Blank {
			r.fail(lists, i, l.call.at, func() string { return "a reference is null, or its target is not there; isAvailable tests for that" })
		}
	}
	items := targets[0].Children[0]
	if len(targets) > 1 {
		items = joinItems(targets, places, rows, arena)
	}
	items = items.Take(rows, arena)
	for _, ends := range slices.Backward(lists) {
		items = array.ListOf(append(arena.Int64s(len(ends))[:0], ends...), items)
	}
	return items
}

// joinItems copies the items at some places to one array, and changes their rows to those that they have there.
func joinItems(targets []array.Array, places []place, rows []int64, arena *array.Arena) array.Array {
	joined := events.NewColumn(targets[0].Children[0].Type)
	var count int64
	for target := range targets {
		chosen := arena.Int64s(len(places))[:0]
		for i, p := range places {
			if p.target == target && p.row != array.Blank {
				chosen = append(chosen, p.row)
				rows[i] = count
				count++
			}
		}
		if len(chosen) > 0 {
			targets[target].Children[0].Take(chosen, arena).AppendTo(&joined, nil, arena)
		}
	}
	return array.Of(&joined, int(count))
}
