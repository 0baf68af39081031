package schema

import "strings"

// Tree describes a table of events: a TTree or an RNTuple.
type Tree struct {
	// Path is the tree's directories and then its name. Each may hold any byte, "/" included.
	Path     []string  `json:"path"`
	Title    string    `json:"title,omitempty"`
	Entries  int64     `json:"entries"`
	Products []Product `json:"products"`
	// Attributes are stored with the tree, and do not decide how it is stored.
	Attributes Attributes `json:"attributes,omitempty"`
}

// Product describes one top-level branch or field. Names may repeat within a tree.
type Product struct {
	Name  string `json:"name"`
	Title string `json:"title,omitempty"`
	// Class is the C++ type.
	Class string `json:"class,omitempty"`
	Type  *Type  `json:"type"`
	// Entries is the tree's count, unless the product was filled less or more often than its tree.
	Entries int64 `json:"entries"`
	// Counter, when not empty, is shared by list products whose lengths agree in every entry.
	// They also have the same Entries.
	Counter string `json:"counter,omitempty"`
	// Form describes the product's class to a serializer that needs more than the type. To all else it is just text.
	Form string `json:"form,omitempty"`
	// Branch notes what a ROOT writer cannot tell from the other fields, such as how an object was split.
	// To all else it is just text, and two products are equal whatever their notes.
	Branch string `json:"branch,omitempty"`
	// Compound, when not empty, is shared by products that are read and written together, so that a store can keep
	// them in one row under that name. They have the same Entries.
	Compound string `json:"compound,omitempty"`
	// Attributes are stored with the product, such as its "units".
	Attributes Attributes `json:"attributes,omitempty"`
}

// Groups partitions the indices of the products into those that are read and written together:
// each compound is one, as are the other products that share a counter, and every other product is alone.
func (t *Tree) Groups() [][]int {
	var groups [][]int
	byKey := map[groupKey]int{}
	for i := range t.Products {
		key := t.Products[i].groupKey()
		if g, ok := byKey[key]; ok {
			groups[g] = append(groups[g], i)
			continue
		}
		if key != (groupKey{}) {
			byKey[key] = len(groups)
		}
		groups = append(groups, []int{i})
	}
	return groups
}

// Prefix returns a product's name up to its first underscore or dot, not counting one at the start.
// The lists of one collection, such as Jet_pt and Jet_eta, have the same.
func Prefix(name string) string {
	skipped := len(name) - len(strings.TrimLeft(name, "_."))
	if i := strings.IndexAny(name[skipped:], "_."); i >= 0 {
		return name[:skipped+i]
	}
	return name
}
