package schema

import "strconv"

// Hoisted is a type seen with its records outside its lists, which is how values are stored:
// list<{a: A, b: list<{c: C}>}> becomes {a: list<A>, b: {c: list<list<C>>}}.
//
// It is either a record with Members, or a leaf: Lists levels of list around a number, a string, opaque bytes or a
// record without members.
type Hoisted struct {
	// Name is the member's name, and is empty for the whole.
	Name string
	// Type is the record, or what the leaf's innermost list holds. It is never a list.
	Type *Type
	// Lists counts the lists that enclose Type.
	Lists int
	// Route leads from the whole to Type: the index of the field for each record on the way, and 0 for each list.
	Route []int
	// Members are the record's members. An Inline field is replaced by its own members.
	Members []Hoisted
}

// Hoist returns t with its records outside its lists.
func (t *Type) Hoist() Hoisted { return hoist("", t, 0, nil) }

func hoist(name string, t *Type, lists int, route []int) Hoisted {
	for t.Kind == List {
		t = t.Elem
		lists++
		route = extended(route, 0)
	}
	h := Hoisted{Name: name, Type: t, Lists: lists, Route: route}
	for i, f := range t.Fields {
		member := hoist(f.Name, f.Type, lists, extended(route, i))
		// An inline list without members keeps its name, for its lengths would have no other place.
		if f.Inline && !member.IsLeaf() {
			h.Members = append(h.Members, member.Members...)
		} else {
			h.Members = append(h.Members, member)
		}
	}
	return h
}

func extended(route []int, step int) []int { return append(route[:len(route):len(route)], step) }

// IsLeaf reports whether h has no members.
func (h *Hoisted) IsLeaf() bool { return len(h.Members) == 0 }

// UniqueNames returns the names of items, with ~2, ~3 and so on after those that repeat.
// A suffix is passed over when another item has the result as its own name.
func UniqueNames[T any](items []T, name func(T) string) []string {
	names := make([]string, len(items))
	last := make(map[string]int, len(items)) // for each name, the number of its latest use
	for i, item := range items {
		names[i] = name(item)
		last[names[i]] = 0
	}
	for i, base := range names {
		last[base]++
		for last[base] > 1 {
			names[i] = base + "~" + strconv.Itoa(last[base])
			if _, taken := last[names[i]]; !taken {
				break
			}
			last[base]++
		}
	}
	return names
}
