package write

import (
	"fmt"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// Match pairs the products of a tree with the branches that hold them in a ROOT file, which may be an export of the
// tree. Want and Got are views of the two with one schema. They have equal values if the file holds the tree.
type Match struct {
	Want, Got events.Source
	// Products has, for each product of the views, its index in the tree.
	Products []int
	// Missing are the products that the file lacks. Extra are the branches that are neither products nor their counters.
	Missing, Extra []string
}

// side is how one of the two views makes a product's column from the columns of its own source.
type side struct {
	products []int
	// fill is nil if the column is that of the one product.
	fill filler
}

// filler makes some rows of a view's column from columns of its source.
type filler func(dst *events.Column, from []*events.Column, rows int) error

type matcher struct {
	Match
	catalog   *wire.Catalog
	want, got *schema.Tree
	// unclaimed has the indices of the file's branches, by name.
	unclaimed           map[string][]int
	products            []schema.Product
	wantSides, gotSides []side
}

// NewMatch pairs two trees, whose types are settled. The catalog describes the classes of the first.
// It fails if a product and its branch differ in type or length.
func NewMatch(catalog *wire.Catalog, want, got events.Source) (*Match, error) {
	m := &matcher{catalog: catalog, want: want.Schema(), got: got.Schema(), unclaimed: map[string][]int{}}
	for i, p := range m.got.Products {
		m.unclaimed[p.Name] = append(m.unclaimed[p.Name], i)
	}
	plans := make([]plan, len(m.want.Products))
	var flattened []int
	for i, p := range m.want.Products {
		if m.matchWhole(i) {
			plans[i].branches = []*branch{{name: p.Name}}
		} else {
			plans[i].branches = flatten(&p)
			flattened = append(flattened, i)
		}
	}
	nameMembers(plans)
	for _, i := range flattened {
		if err := m.matchMembers(i, plans[i].branches); err != nil {
			return nil, fmt.Errorf("%s: %w", pathOf(m.want, m.want.Products[i].Name), err)
		}
	}
	isCounter := map[string]bool{}
	for _, p := range m.got.Products {
		for _, d := range declarations(p.Class) {
			isCounter[d.firstAxis] = true
		}
	}
	for i, p := range m.got.Products {
		if slices.Contains(m.unclaimed[p.Name], i) && !isCounter[p.Name] {
			m.Extra = append(m.Extra, p.Name)
		}
	}
	for i, s := range m.gotSides {
		for _, index := range s.products {
			if got := m.got.Products[index].Entries; got != m.products[i].Entries {
				return nil, fmt.Errorf("%s: it has %d entries, not %d", pathOf(m.want, m.products[i].Name), got, m.products[i].Entries)
			}
		}
	}
	tree := *m.want
	tree.Products = m.products
	m.Want = &view{want, &tree, m.wantSides}
	m.Got = &view{got, &tree, m.gotSides}
	return &m.Match, nil
}

func (m *matcher) add(p schema.Product, want, got side) {
	m.Products = append(m.Products, want.products[0])
	m.products = append(m.products, p)
	m.wantSides = append(m.wantSides, want)
	m.gotSides = append(m.gotSides, got)
}

// matchWhole pairs a product with the branch of its name, if that holds the same type or objects of the same class.
func (m *matcher) matchWhole(index int) bool {
	p := m.want.Products[index]
	if len(m.unclaimed[p.Name]) == 0 {
		return false
	}
	want := side{products: []int{index}}
	got := side{products: m.unclaimed[p.Name][:1]}
	q := &m.got.Products[got.products[0]]
	isEqual := p.Type.Equal(q.Type)
	// Splitting changes the order in which objects behind pointers are numbered, and which members are present.
	// Such products are compared as ROOT would stream them.
	if !isEqual || hasPointers(p.Type) {
		want.fill, got.fill = m.streamed(&p, q)
	}
	if want.fill != nil {
		p.Type = schema.OpaqueBecause("it is compared as streamed")
		p.Counter = ""
	} else if !isEqual {
		return false
	}
	m.unclaimed[p.Name] = m.unclaimed[p.Name][1:]
	m.add(p, want, got)
	return true
}

func hasPointers(t *schema.Type) bool {
	return len(t.Fields) > 0 && t.Fields[len(t.Fields)-1].Name == schema.TablesName
}

// streamed returns the functions that encode each of two products as the class of the first, or nil if one cannot be.
func (m *matcher) streamed(p, q *schema.Product) (want, got filler) {
	note, err := wire.ParseBranchNote(q.Branch)
	if err != nil {
		return nil, nil
	}
	note.Split = nil
	a, errA := wire.NewObjectBranch(m.catalog, p.Name, p.Class, p.Type, note)
	b, errB := wire.NewObjectBranch(m.catalog, p.Name, p.Class, q.Type, note)
	if errA != nil || errB != nil || q.Class != a.Class && q.Class != p.Class {
		return nil, nil
	}
	return streamer(a.Entries), streamer(b.Entries)
}

// streamer returns the function that fills a column with the bytes of each entry.
func streamer(encoder *wire.Entries) filler {
	return func(dst *events.Column, from []*events.Column, rows int) error {
		var b wire.Basket
		for row := range rows {
			b.Data = b.Data[:0]
			b.Starts = b.Starts[:0]
			if _, err := encoder.Append(&b, from[0], row, row+1, 0); err != nil {
				return err
			}
			dst.AppendBytes(b.Data)
		}
		return nil
	}
}

// matchMembers pairs a product with the branches that it has when it is flattened.
func (m *matcher) matchMembers(index int, branches []*branch) error {
	p := m.want.Products[index]
	var fields []schema.Field
	var got side
	for _, b := range branches {
		found := m.unclaimed[b.name]
		if len(found) == 0 {
			if others := m.unclaimed[p.Name]; len(others) > 0 {
				return fmt.Errorf("it has the type %.200v, not %.200v", m.got.Products[others[0]].Type, p.Type)
			}
			m.Missing = append(m.Missing, p.Name)
			return nil
		}
		if t := m.got.Products[found[0]].Type; !t.Equal(b.t) {
			return fmt.Errorf("the branch %s has the type %.200v, not %.200v", b.name, t, b.t)
		}
		m.unclaimed[b.name] = found[1:]
		got.products = append(got.products, found[0])
		fields = append(fields, schema.Field{Name: b.name, Type: b.t})
	}
	got.fill = func(dst *events.Column, from []*events.Column, _ int) error {
		for i, col := range from {
			dst.Children[i], *col = *col, dst.Children[i]
		}
		return nil
	}
	want := side{[]int{index}, func(dst *events.Column, from []*events.Column, rows int) error {
		for i, b := range branches {
			member := b.view(from[0])
			dst.Children[i].AppendRows(&member, 0, rows)
		}
		return nil
	}}
	p.Type = schema.RecordOf("", fields...)
	p.Counter = ""
	m.add(p, want, got)
	return nil
}

// view is one of the two sources of a [Match].
type view struct {
	source events.Source
	tree   *schema.Tree
	sides  []side
}

func (v *view) Schema() *schema.Tree { return v.tree }

func (v *view) Streams(product int) (streams []events.Stream) {
	for _, p := range v.sides[product].products {
		streams = append(streams, v.source.Streams(p)...)
	}
	return streams
}

func (v *view) NewReader(products []int) events.Reader {
	r := &viewReader{}
	var inner []int
	for _, p := range products {
		r.sides = append(r.sides, v.sides[p])
		inner = append(inner, v.sides[p].products...)
	}
	r.inner = v.source.NewReader(inner)
	r.batch = events.NewBatch(v.source.Schema(), inner)
	return r
}

type viewReader struct {
	sides []side
	inner events.Reader
	batch *events.Batch
}

func (r *viewReader) Read(b *events.Batch) error {
	r.batch.Reset(b.Range)
	if err := r.inner.Read(r.batch); err != nil {
		return err
	}
	rest := r.batch.Columns
	for i, s := range r.sides {
		dst := &b.Columns[i]
		from := make([]*events.Column, len(s.products))
		for j := range from {
			from[j] = &rest[j]
		}
		rest = rest[len(from):]
		if s.fill == nil {
			*dst, *from[0] = *from[0], *dst
		} else if err := s.fill(dst, from, int(b.Len())); err != nil {
			return err
		}
	}
	return nil
}

func (r *viewReader) Close() {
	r.inner.Close()
	r.batch.Release()
}
