package schema

import "slices"

// AsCompound returns a copy of the tree in which all products that are in no compound are in the one with a name.
// A product that has more or fewer entries than the tree cannot be, and stays as it is.
func (t *Tree) AsCompound(name string) *Tree {
	joined := *t
	joined.Products = slices.Clone(t.Products)
	for i, p := range t.Products {
		if p.Compound == "" && p.Entries == t.Entries {
			joined.Products[i].Compound = name
		}
	}
	return &joined
}

// SharesLengths reports whether the product is a list with the lengths of all the others in its group.
func (p *Product) SharesLengths() bool { return p.Counter != "" && p.Compound == "" }

// groupKey is equal for the products of a group, and zero for one that is alone.
type groupKey struct{ kind, name string }

func (p *Product) groupKey() groupKey {
	switch {
	case p.Compound != "":
		return groupKey{"compound", p.Compound}
	case p.Counter != "":
		return groupKey{"counter", p.Counter}
	}
	return groupKey{}
}
