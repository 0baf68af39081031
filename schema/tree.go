package schema

// Tree describes a table of events: a TTree or an RNTuple.
type Tree struct {
	// Path is the tree's directories and then its name. Each may hold any byte, "/" included.
	Path     []string  `json:"path"`
	Title    string    `json:"title,omitempty"`
	Entries  int64     `json:"entries"`
	Products []Product `json:"products"`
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
}

// Groups partitions the indices of the products into those that are read and written together:
// products that share a counter form one group, and every other product is alone.
func (t *Tree) Groups() [][]int {
	var groups [][]int
	byCounter := map[string]int{}
	for i, p := range t.Products {
		if g, ok := byCounter[p.Counter]; ok {
			groups[g] = append(groups[g], i)
			continue
		}
		if p.Counter != "" {
			byCounter[p.Counter] = len(groups)
		}
		groups = append(groups, []int{i})
	}
	return groups
}
