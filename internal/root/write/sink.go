package write

import (
	"fmt"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// tree is the sink of one TTree.
type tree struct {
	file      *File
	directory *directory
	key       *key
	schema    *schema.Tree
	// branches are the top-level ones, in the order of their products, until the counters are put among them.
	branches []*branch
	// groups has the group of each product.
	groups []*group
	// cluster is the number of entries in each cluster but the last.
	cluster int64
	// smallBasket is the size below which a branch's rows wait for the next batch.
	smallBasket int
}

// group is the products that come in one batch.
type group struct {
	products []int
	// branches has the branches of each product.
	branches [][]*branch
	// entries counts the rows that have been appended. The last of them may still be waiting.
	entries int64
	waiting rows
}

// Clusters are as large as ROOT's, which aims at 30 MB in the file.
const (
	clusterBytes          = 96 << 20
	defaultClusterEntries = 10_000
)

// clusterEntries returns the number of entries in each cluster of a tree.
func (f *File) clusterEntries(path []string) int64 {
	for _, t := range f.options.Trees {
		if slices.Equal(t.Path, path) && t.Entries > 0 {
			clusters := max(0, t.Bytes)/clusterBytes + 1
			return (t.Entries + clusters - 1) / clusters
		}
	}
	return defaultClusterEntries
}

// AddTree implements [events.StoreWriter]. It fails, and writes nothing of the tree, if a product cannot be written.
func (f *File) AddTree(s *schema.Tree) (events.Sink, error) {
	if f.open != nil {
		return nil, errOpenTree
	}
	t := &tree{file: f, schema: s, cluster: f.clusterEntries(s.Path), groups: make([]*group, len(s.Products))}
	ofProducts, err := f.planTree(s)
	if err == nil {
		t.directory, t.key, err = f.newKey(s.Path, "TTree", s.Title)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", strings.Join(s.Path, "/"), err)
	}
	for _, branches := range ofProducts {
		t.branches = append(t.branches, branches...)
	}
	for _, products := range s.Groups() {
		g := &group{products: products}
		for _, p := range products {
			t.groups[p] = g
			g.branches = append(g.branches, withBaskets(ofProducts[p]))
		}
	}
	const usualBasket, mostWaiting = 32 << 10, 16 << 20
	t.smallBasket = min(usualBasket, mostWaiting/max(1, len(withBaskets(t.branches))))
	watchCounters(t.branches)
	f.open = t
	return t, nil
}

// run is consecutive rows within one cluster, which start and end baskets.
type run struct {
	first int64
	parts []rows
}

// Append implements [events.Sink]. It cuts the batch into runs where the clusters end. Rows at the batch's end that
// would make small baskets are copied, and wait for the next batch.
func (t *tree) Append(b *events.Batch) (func() error, error) {
	g := t.groups[b.Products[0]]
	var runs []run
	var waited []events.Column
	for from := 0; from < int(b.Len()); {
		leftInCluster := t.cluster - g.entries%t.cluster
		part := rows{b.Columns, from, from + int(min(leftInCluster, b.Len()-int64(from)))}
		r := run{first: g.entries - int64(g.waiting.to)}
		g.entries += int64(part.to - from)
		from = part.to
		if g.entries%t.cluster != 0 && g.waiting.bytes()+part.bytes() < t.smallBasket*g.countBranches() {
			g.wait(t.schema, part)
			break
		}
		if g.waiting.to > 0 {
			waited = g.waiting.columns
			r.parts = append(r.parts, g.waiting)
			g.waiting = rows{}
		}
		r.parts = append(r.parts, part)
		runs = append(runs, r)
	}
	return func() error {
		defer (&events.Batch{Columns: waited}).Release()
		return t.writeRuns(g, runs...)
	}, nil
}

func (g *group) countBranches() (n int) {
	for _, branches := range g.branches {
		n += len(branches)
	}
	return n
}

func (g *group) wait(s *schema.Tree, part rows) {
	if g.waiting.columns == nil {
		g.waiting.columns = events.NewBatch(s, g.products).Columns
	}
	for i := range part.columns {
		g.waiting.columns[i].AppendRows(&part.columns[i], part.from, part.to)
	}
	g.waiting.to += part.to - part.from
}

// bytes returns the size of the rows in memory.
func (r rows) bytes() (n int) {
	for i := range r.columns {
		n += sizeOf(&r.columns[i], r.from, r.to)
	}
	return n
}

func sizeOf(c *events.Column, from, to int) (n int) {
	switch kind := c.Type.Kind; {
	case kind.IsNumber():
		return (to - from) * c.Type.Width()
	case kind.IsBytes():
		return 8*(to-from) + int(c.Offset(to)-c.Offset(from))
	case kind == schema.List:
		return 8*(to-from) + sizeOf(c.Items(), int(c.Offset(from)), int(c.Offset(to)))
	}
	return rows{c.Children, from, to}.bytes()
}

func (t *tree) writeRuns(g *group, runs ...run) error {
	for _, r := range runs {
		for i, branches := range g.branches {
			for _, b := range branches {
				if err := t.writeRun(b, i, r); err != nil {
					return fmt.Errorf("%s: %w", t.pathOf(b.name), err)
				}
			}
		}
	}
	return nil
}

// writeRun writes the baskets of a branch, whose product has an index among the columns of the run.
func (t *tree) writeRun(b *branch, column int, r run) error {
	w := t.newBasketWriter(b, r.first)
	defer w.release()
	for _, part := range r.parts {
		view := b.view(&part.columns[column])
		if err := w.add(&view, part.from, part.to); err != nil {
			return err
		}
	}
	return w.flush()
}

func (t *tree) pathOf(name string) string { return pathOf(t.schema, name) }

func pathOf(s *schema.Tree, name string) string { return strings.Join(s.Path, "/") + "/" + name }

// Close implements [events.Sink].
func (t *tree) Close(entries int64) error {
	for _, g := range t.groups {
		if g.waiting.to == 0 {
			continue
		}
		err := t.writeRuns(g, run{g.entries - int64(g.waiting.to), []rows{g.waiting}})
		(&events.Batch{Columns: g.waiting.columns}).Release()
		g.waiting = rows{}
		if err != nil {
			return err
		}
	}
	for _, b := range withBaskets(t.branches) {
		b.sortBaskets()
	}
	if err := t.assignCounters(); err != nil {
		return err
	}
	f := t.file
	t.key.isWide = f.end.Load() >= wideFrom
	if err := f.writeInstance(t.key, t.instance(entries)); err != nil {
		return fmt.Errorf("%s: %w", strings.Join(t.schema.Path, "/"), err)
	}
	t.directory.keys = append(t.directory.keys, t.key)
	f.open = nil
	return nil
}
