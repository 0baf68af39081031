package edm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/spelling"
	"example.org/root2h5/schema"
)

// targetPrefix starts the name of the product that has the ID and the items of another.
const targetPrefix = "@"

// Reference says how the records of one type point to items of other products. expr.Reference describes the fields.
type Reference struct {
	Process, Product, Key []string
	Targets               []string
}

var (
	// wrappers are the members in which the classes of references nest, and keyNames those that hold positions.
	wrappers = []string{"product_", "core_", "id_", "ref_", "ptr_", "refVector_", "item_"}
	keyNames = []string{"elementIndex_", "key_", "index_", "keys_", "indicies_"}
)

// findMember returns the names that lead through wrappers to an integer, or a list of them, that has one of some names.
func findMember(t *schema.Type, names ...string) []string {
	for _, f := range t.Fields {
		number := cmp.Or(f.Type.Elem, f.Type)
		if slices.Contains(names, f.Name) && number.Kind.IsNumber() && !number.Kind.IsFloat() && len(number.Dims) == 0 {
			return []string{f.Name}
		}
		if !slices.Contains(wrappers, f.Name) {
			continue
		}
		if rest := findMember(f.Type, names...); rest != nil {
			return append([]string{f.Name}, rest...)
		}
	}
	return nil
}

// referenceOf knows Ref, Ptr, RefVector, PtrVector, FwdRef and FwdPtr by their members.
func referenceOf(t *schema.Type) (r Reference, ok bool) {
	r = Reference{Process: findMember(t, "processIndex_"), Product: findMember(t, "productIndex_"), Key: findMember(t, keyNames...)}
	return r, r.Process != nil && r.Product != nil && r.Key != nil
}

// references is what a view knows of the references in its tree.
type references struct {
	file   *File
	tables func() (*idTables, error)

	mu sync.Mutex // guards the fields below
	// origins says where each type of reference is. No two members of a view share such a type.
	origins map[*schema.Type]*origin
	// scanned has the products that the references point to, by their product and route.
	scanned map[string][]string
}

// origin is a member of a product. The route is as in a schema.Hoisted.
type origin struct {
	product int
	route   []int
}

// AddReferences prepares a view for [View.Resolve]. It reads nothing.
func (f *File) AddReferences(v *View) {
	refs := &references{file: f, tables: sync.OnceValues(f.readIDTables), origins: map[*schema.Type]*origin{}, scanned: map[string][]string{}}
	v.references = refs
	for product, p := range v.tree.Schema().Products {
		if fieldIndex(p.Type, "obj") < 0 {
			continue
		}
		v.add(addition{
			product: schema.Product{Name: targetPrefix + p.Name},
			alias:   &alias{product: product, ids: func(tree events.Source) *idReader { return refs.newIDReader(tree, p.Name) }},
		})
	}
}

// withOwnTypes returns a copy of a type, and notes the origin of each reference in it.
func (r *references) withOwnTypes(t *schema.Type, at origin) *schema.Type {
	if t.Kind != schema.List && t.Kind != schema.Record {
		return t
	}
	within := func(step int) origin { return origin{at.product, append(slices.Clip(at.route), step)} }
	own := *t
	own.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		own.Fields[i].Type = r.withOwnTypes(f.Type, within(i))
	}
	if t.Kind == schema.List {
		own.Elem = r.withOwnTypes(t.Elem, within(0))
	}
	if _, isReference := referenceOf(t); isReference {
		r.mu.Lock()
		r.origins[&own] = &at
		r.mu.Unlock()
	}
	return &own
}

// CanResolve reports whether a source is a view that has been given to [File.AddReferences].
func CanResolve(source events.Source) (*View, bool) {
	if p, isPruned := source.(pruned); isPruned {
		source = p.View
	}
	v, isView := source.(*View)
	return v, isView && v.references != nil
}

// Resolve describes the references that have a type from the view's schema. Unless the label says which product they
// point to, Resolve reads all of them to find out.
func (v *View) Resolve(t *schema.Type, label string) (Reference, error) {
	r := v.references
	reference, isReference := referenceOf(t)
	r.mu.Lock()
	defer r.mu.Unlock()
	at := r.origins[t]
	switch {
	case !isReference || at == nil:
		return reference, errorf("this is not an edm::Ref, Ptr, RefVector or PtrVector")
	case productIndex(v.tree, listIndexesProduct) < 0:
		return reference, errorf("the events lack the product %s, which says what a reference points to", listIndexesProduct)
	}
	if _, err := r.tables(); err != nil {
		return reference, err
	}
	targets, err := r.targetsOf(v.tree, at, reference, label)
	for _, name := range targets {
		reference.Targets = append(reference.Targets, targetPrefix+name)
	}
	return reference, err
}

func (r *references) targetsOf(tree events.Source, at *origin, reference Reference, label string) ([]string, error) {
	if label != "" {
		labels, err := r.file.labelsOf(tree.Schema())
		product, isKnown := labels[label]
		if err != nil || isKnown {
			return []string{tree.Schema().Products[product].Name}, err
		}
		return nil, errorf("no product has the label %q%s", label, suggest(label, slices.Sorted(maps.Keys(labels))))
	}
	key := fmt.Sprint(*at)
	if _, isScanned := r.scanned[key]; !isScanned {
		var targets []string
		err := settling(r.file.lifetime, tree, at.product, func() (err error) {
			targets, err = r.scan(tree, at, reference)
			return err
		})
		if err != nil {
			return nil, err
		}
		r.scanned[key] = targets
	}
	return r.scanned[key], nil
}

func suggest(wrong string, names []string) string {
	if similar := spelling.Suggest(wrong, names); len(similar) > 0 {
		return "; did you mean " + strings.Join(similar, ", ") + "?"
	}
	return ""
}

// scan returns the names of the tree's products that the references of one member point to.
func (r *references) scan(tree events.Source, at *origin, reference Reference) ([]string, error) {
	const entriesAtOnce = 64 // a product that is not split is decoded whole
	tables, err := r.tables()
	if err != nil {
		return nil, err
	}
	products := []int{at.product, productIndex(tree, listIndexesProduct)}
	parts := events.Parts{products[1]: {0: {}}}
	t := tree.Schema().Products[at.product].Type
	for _, names := range [][]string{reference.Process, reference.Product} {
		if !addPart(parts.Add(at.product), t, at.route, names) {
			return nil, errorf("%s could not be decoded", tree.Schema().Products[at.product].Name)
		}
	}
	r.file.prefetch(tree, products...)
	found := map[int64]bool{}
	err = eachBatch(r.file.lifetime, events.Prune(tree, parts), products, events.All, entriesAtOnce, func(b *events.Batch) error {
		for row := range int(b.Len()) {
			lists, err := tables.listsAt(b.Start + int64(row))
			if err != nil {
				return err
			}
			indexes := value{&b.Columns[1], row}
			value{&b.Columns[0], row}.eachAt(at.route, func(ref value) {
				found[branchID(lists, indexes, ref.member(reference.Process...).int(), ref.member(reference.Product...).int())] = true
			})
		}
		return nil
	})
	var names []string
	for _, p := range tree.Schema().Products {
		if slices.ContainsFunc(tables.ids[p.Name], func(id int64) bool { return found[id] }) {
			names = append(names, p.Name)
		}
	}
	return names, err
}

// addPart chooses the member that a route and then some names lead to. It reports whether the type has that member.
func addPart(parts events.Parts, t *schema.Type, route []int, names []string) bool {
	for _, step := range route {
		switch {
		case t.Kind == schema.List:
			t = t.Elem
		case step < len(t.Fields):
			t = t.Fields[step].Type
		default:
			return false
		}
		parts = parts.Add(step)
	}
	for _, name := range names {
		step := fieldIndex(t, name)
		if step < 0 {
			return false
		}
		t = t.Fields[step].Type
		parts = parts.Add(step)
	}
	return true
}

// eachAt visits the values at the end of a route, through all the items of the lists on the way.
func (v value) eachAt(route []int, visit func(value)) {
	switch {
	case len(route) == 0:
		visit(v)
	case v.is(schema.List):
		for i := range v.len() {
			v.item(i).eachAt(route[1:], visit)
		}
	default:
		value{&v.column.Children[route[0]], v.row}.eachAt(route[1:], visit)
	}
}
