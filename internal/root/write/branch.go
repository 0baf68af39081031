package write

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// branch holds a product, one member of a flattened product, or a part of a split product.
type branch struct {
	name, title string
	// t is the type of the branch's values.
	t *schema.Type
	// route leads from the product to the member, as in [schema.Hoisted]. It counts only if isMember is set.
	route    []int
	isMember bool
	// collection is the name of the list that a member of a flattened product lies in, if any.
	collection string

	// encoder is nil for a branch that only groups others.
	encoder *wire.Entries
	// A top-level branch has either leaves or an object.
	leaves []*leaf
	object *wire.ObjectBranch
	// part and children are set in a split product.
	part     *wire.Part
	children []*branch

	mu      sync.Mutex // guards baskets, largest, and the tallies of the leaves
	baskets []basket
	// largest is the largest length that a part has held.
	largest int64
}

// view returns the branch's values, given those of its product. The two share their memory.
func (b *branch) view(product *events.Column) events.Column {
	if b.isMember {
		return project(product, b.route, b.t)
	}
	return *product
}

func (b *branch) addBasket(written basket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.baskets = append(b.baskets, written)
}

func (b *branch) sortBaskets() {
	slices.SortFunc(b.baskets, func(x, y basket) int { return cmp.Compare(x.Start, y.Start) })
}

// entries returns the number of entries, once the baskets are sorted.
func (b *branch) entries() int64 {
	if b.encoder == nil && len(b.children) > 0 {
		return b.children[0].entries()
	}
	if len(b.baskets) == 0 {
		return 0
	}
	return b.baskets[len(b.baskets)-1].End
}

// plan is how one product is written.
type plan struct {
	branches []*branch
	// whyFlattened is set if the product has a class, and cannot be written as objects of it.
	whyFlattened error
}

// plans chooses the branches of each product of a tree.
func (f *File) plans(s *schema.Tree) ([]plan, error) {
	plans := make([]plan, len(s.Products))
	err := parallel.Each(f.options.Threads, len(plans), func(i int) (err error) {
		plans[i], err = f.planProduct(&s.Products[i])
		if err != nil {
			return fmt.Errorf("%s: %w", s.Products[i].Name, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	flattenOrphans(s, plans)
	nameMembers(plans)
	return plans, nil
}

// planTree returns the branches of each product, and reports those that do not go back as they were.
func (f *File) planTree(s *schema.Tree) ([][]*branch, error) {
	plans, err := f.plans(s)
	branches := make([][]*branch, len(plans))
	for i, p := range plans {
		product := &s.Products[i]
		branches[i] = p.branches
		if p.whyFlattened != nil {
			f.Flattened = append(f.Flattened, Remark{append(slices.Clip(s.Path), product.Name), product.Class, p.whyFlattened.Error()})
		} else if len(p.branches) == 1 && p.branches[0].object != nil && p.branches[0].object.LacksMembers && p.branches[0].part == nil {
			f.Zeroed = append(f.Zeroed, pathOf(s, product.Name))
		}
	}
	return branches, err
}

func (f *File) planProduct(p *schema.Product) (plan, error) {
	note, err := wire.ParseBranchNote(p.Branch)
	if err != nil {
		return plan{}, err
	}
	if f.options.Flat {
		return plan{branches: flatten(p)}, nil
	}
	if b := leafBranch(p, cmp.Or(note.Leaves, p.Title)); b != nil {
		return plan{branches: []*branch{b}}, nil
	}
	if !f.isClassOfTTree(p.Class) {
		return plan{branches: flatten(p)}, nil
	}
	object, whyNot := wire.NewObjectBranch(f.catalog, p.Name, p.Class, p.Type, note)
	if object == nil {
		return plan{branches: flatten(p), whyFlattened: whyNot}, nil
	}
	b := &branch{name: p.Name, title: p.Title, t: p.Type, object: object, encoder: object.Entries}
	if object.Top != nil {
		b.addParts(object.Top)
	} else if b.title == strings.TrimSuffix(p.Name, ".")+"_" {
		b.title = p.Name // the title of a split collection names its counter
	}
	return plan{branches: []*branch{b}}, nil
}

// isClassOfTTree tells the class of a TTree's objects from other C++ types: those of leaves and of RNTuple fields.
func (f *File) isClassOfTTree(class string) bool {
	if class == "" || strings.HasPrefix(class, "std::") || declarations(class) != nil || strings.HasPrefix(class, leafListStart) {
		return false
	}
	// Some writers of TTrees describe no class at all.
	return f.catalog.Describes("TTree") || strings.HasPrefix(class, "vector<") || class == "string"
}

// flattenOrphans flattens each leaf list whose counter is not in the tree. Only a lone array can be given a new one.
func flattenOrphans(s *schema.Tree, plans []plan) {
	integers := map[string]bool{}
	for _, p := range plans {
		for _, b := range p.branches {
			for _, l := range b.leaves {
				integers[l.name] = integers[l.name] || l.canCount()
			}
		}
	}
	for i, p := range plans {
		if len(p.branches) != 1 || p.branches[0].t.Kind != schema.Record {
			continue
		}
		for _, l := range p.branches[0].leaves {
			if l.isCounted && !integers[l.recorded] {
				plans[i] = plan{flatten(&s.Products[i]), fmt.Errorf("its counter %s is not exported", l.recorded)}
			}
		}
	}
}
