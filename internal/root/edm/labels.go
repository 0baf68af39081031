package edm

import (
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// labelsOf returns the product that each input tag stands for: LABEL, LABEL:INSTANCE or LABEL:INSTANCE:PROCESS. As in CMSSW,
// the latest process wins. Within one process a list wins, and a tag that still fits two products stands for none.
func (f *File) labelsOf(tree *schema.Tree) (map[string]int, error) {
	steps, err := f.steps()
	if err != nil {
		return nil, err
	}
	labels := map[string]int{}
	best := map[string]int{}
	for product, p := range tree.Products {
		words := strings.Split(strings.TrimSuffix(p.Name, "."), "_") // class, label, instance and process
		if len(words) != 4 || fieldIndex(p.Type, "obj") < 0 {
			continue
		}
		rank := 1 + 2*steps[words[3]]
		if _, t := valueOf(p.Type); t.Kind == schema.List || t.HasCompanions() {
			rank++
		}
		for _, tag := range []string{strings.TrimSuffix(words[1]+":"+words[2], ":"), strings.Join(words[1:], ":")} {
			if rank == best[tag] {
				delete(labels, tag)
			} else if rank > best[tag] {
				labels[tag] = product
				best[tag] = rank
			}
		}
	}
	return labels, nil
}

// valueOf returns the route from a product's wrapper to its value, and the value's type. The value of a SortedCollection
// is its items.
func valueOf(t *schema.Type) (route []int, _ *schema.Type) {
	for step := fieldIndex(t, "obj"); step >= 0 && (route == nil || len(t.Fields) == 1); step = fieldIndex(t, "obj") {
		route = append(route, step)
		t = t.Fields[step].Type
	}
	return route, t
}

// AddLabels lets expressions call the value of a product by its label, if that is among some names.
func (f *File) AddLabels(v *View, names []string) error {
	if len(names) == 0 {
		return nil
	}
	labels, err := f.labelsOf(v.tree.Schema())
	for _, name := range names {
		if product, isLabel := labels[name]; isLabel && productIndex(v, name) < 0 {
			v.add(addition{product: schema.Product{Name: name}, alias: &alias{product: product}})
		}
	}
	return err
}

// alias is the value of one of the tree's products, under another name.
type alias struct {
	product int
	// ids, if not nil, makes the alias a record of the product's ID and its value.
	ids func(tree events.Source) *idReader
}

func (a *alias) typeIn(products []schema.Product) *schema.Type {
	_, t := valueOf(products[a.product].Type)
	if a.ids == nil {
		return t
	}
	return schema.RecordOf("", schema.Field{Name: "id", Type: schema.Of(schema.Uint32)}, schema.Field{Name: "items", Type: t})
}

// newReader reads only some parts of the alias, unless they are nil.
func (a *alias) newReader(tree events.Source, parts events.Parts) events.Reader {
	route, _ := valueOf(tree.Schema().Products[a.product].Type)
	r := &aliasReader{route: route, batch: events.NewBatch(tree.Schema(), []int{a.product})}
	if a.ids != nil {
		r.ids = a.ids(tree)
		parts = parts[1]
	}
	if parts != nil {
		for _, step := range slices.Backward(route) {
			parts = events.Parts{step: parts}
		}
		tree = events.Prune(tree, events.Parts{a.product: parts})
	}
	r.reader = tree.NewReader(r.batch.Products)
	return r
}

type aliasReader struct {
	route  []int
	reader events.Reader
	batch  *events.Batch
	ids    *idReader
}

func (r *aliasReader) Read(b *events.Batch) error {
	out := &b.Columns[0]
	if r.ids != nil {
		if err := r.ids.read(&out.Children[0], b.Range); err != nil {
			return err
		}
		out = &out.Children[1]
	}
	r.batch.Reset(b.Range)
	if err := r.reader.Read(r.batch); err != nil {
		return err
	}
	read := &r.batch.Columns[0]
	for _, step := range r.route {
		read = &read.Children[step]
	}
	if !read.Type.Equal(out.Type) {
		return events.ErrStaleSchema
	}
	*out, *read = *read, *out
	return nil
}

func (r *aliasReader) Close() {
	r.reader.Close()
	r.batch.Release()
	if r.ids != nil {
		r.ids.close()
	}
}
