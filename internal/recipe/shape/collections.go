package shape

import (
	"cmp"
	"slices"

	"example.org/root2h5/schema"
)

// Collection is padded products whose lists have the same lengths, and so share a mask.
type Collection struct {
	// Valid names the mask: a product of Length booleans, which are true where the lists have an item.
	Valid    string   `json:"valid"`
	Products []string `json:"products"`
	Length   int      `json:"length"`
	// CutOff counts the objects that did not fit. One object has an item in each of the products.
	CutOff int64 `json:"cut_off"`
}

// family is shared by the lists that may be one collection.
type family struct {
	counter, prefix string
	length          int
	entries         int64
}

func (l *list) family() family {
	f := family{counter: l.product.Counter, length: l.Length, entries: l.product.Entries}
	if f.counter == "" {
		f.prefix = schema.Prefix(l.product.Name)
	}
	return f
}

// collections divides the families by their lengths. It also returns the list of each that is cheapest to read.
func (p *Padding) collections(tally Tally) (collections []Collection, smallest []*list) {
	type key struct {
		family
		print int64
	}
	places := map[key]int{}
	prefixes := map[string]string{}
	for i, l := range p.lists {
		k := key{l.family(), *tally.print(i)}
		// Some writers give every array a counter of its own, so a counter stands for the prefix of its first list.
		if k.counter != "" {
			prefixes[k.counter] = cmp.Or(prefixes[k.counter], schema.Prefix(l.product.Name))
			k.prefix = prefixes[k.counter]
			k.counter = ""
		}
		place, ok := places[k]
		if !ok {
			place = len(collections)
			places[k] = len(collections)
			collections = append(collections, Collection{Length: l.Length, CutOff: *tally.cutOff(i)})
			smallest = append(smallest, l)
		}
		collections[place].Products = append(collections[place].Products, l.product.Name)
		if l.bytes < smallest[place].bytes {
			smallest[place] = l
		}
	}
	nameMasks(collections, p.tree)
	return collections, smallest
}

// nameMasks names each mask after its collection's prefix. Where that would not tell which products it is for,
// it takes the whole name of the first.
func nameMasks(collections []Collection, tree *schema.Tree) {
	users := map[string]int{}
	for _, c := range collections {
		var prefixes []string
		for _, name := range c.Products {
			prefixes = append(prefixes, schema.Prefix(name))
		}
		slices.Sort(prefixes)
		for _, p := range slices.Compact(prefixes) {
			users[p]++
		}
	}
	var names []string
	for _, p := range tree.Products {
		names = append(names, p.Name)
	}
	for _, c := range collections {
		stem := c.Products[0]
		if users[schema.Prefix(stem)] == 1 {
			stem = schema.Prefix(stem)
		}
		names = append(names, stem+"_valid")
	}
	for i, name := range schema.UniqueNames(names, func(name string) string { return name })[len(tree.Products):] {
		collections[i].Valid = name
	}
}
