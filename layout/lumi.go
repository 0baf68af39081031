package layout

import (
	"cmp"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// In the packed layout the event tree is also /Lumi, with the number of each event and the run and block of the first.

// Lumi is the run and the luminosity block of a tree's first event. Each is 0 if the tree lacks it.
type Lumi struct {
	Known   bool  `json:"known"`
	Run     int64 `json:"run"`
	Lumisec int64 `json:"lumisec"`
}

func (l Lumi) attrs() []attribute { return []attribute{{runAttr, l.Run}, {lumisecAttr, l.Lumisec}} }

// identifier is where a tree has one of the numbers that identify an event. Its product is -1 if it has none.
type identifier struct {
	product int
	route   []int
}

// findIdentifier returns the first of some paths, each a product and members within it, that leads to an integer.
func findIdentifier(tree *schema.Tree, paths ...string) identifier {
	for _, path := range paths {
		names := strings.Split(path, "/")
		p := slices.IndexFunc(tree.Products, func(p schema.Product) bool { return strings.TrimSuffix(p.Name, ".") == names[0] })
		if p < 0 {
			continue
		}
		if route, ok := routeToInteger(tree.Products[p].Type, names[1:]); ok {
			return identifier{p, route}
		}
	}
	return identifier{product: -1}
}

func routeToInteger(t *schema.Type, members []string) (route []int, ok bool) {
	for _, name := range members {
		i := slices.IndexFunc(t.Fields, func(f schema.Field) bool { return f.Name == name })
		if i < 0 {
			return nil, false
		}
		t, route = t.Fields[i].Type, append(route, i)
	}
	return route, schema.Int8 <= t.Kind && t.Kind <= schema.Uint64 && len(t.Dims) == 0
}

// in returns the identifier's column, or nil if a batch does not have it.
func (id identifier) in(b *events.Batch) *events.Column {
	i := slices.Index(b.Products, id.product)
	if i < 0 {
		return nil
	}
	c := &b.Columns[i]
	for _, member := range id.route {
		c = &c.Children[member]
	}
	return c
}

// lumiWriter fills Event_IDs, and notes the first run and block.
type lumiWriter struct {
	event, run, block identifier
	ids               RowWriter
	// counted is the rows so far, if the tree has no event numbers and gets those of its entries.
	// As an item of the tally, it is added to the rows of later ranks.
	counted              *int64
	firstRun, firstBlock *int64
}

func newLumiWriter(tree *schema.Tree, ids RowWriter, counted *int64) *lumiWriter {
	const aux = "EventAuxiliary/"
	return &lumiWriter{
		event: findIdentifier(tree, aux+"id_/event_", "event"),
		run:   findIdentifier(tree, aux+"id_/run_", "run"),
		block: findIdentifier(tree, aux+"id_/luminosityBlock_", aux+"luminosityBlock_", "luminosityBlock"),
		ids:   ids, counted: counted,
	}
}

// reserve returns a store function that writes any event numbers of a batch, and then calls rest.
func (w *lumiWriter) reserve(b *events.Batch, rest func() error) (store func() error) {
	if b.Len() == 0 {
		return rest
	}
	noteFirst(&w.firstRun, w.run.in(b))
	noteFirst(&w.firstBlock, w.block.in(b))
	if !slices.Contains(b.Products, max(w.event.product, 0)) {
		return rest
	}
	start, base, numbers := w.ids.Extend(b.Len()), *w.counted, w.event.in(b)
	if numbers == nil {
		*w.counted += b.Len()
	}
	return func() error {
		ids := pool.Bytes.Get(int(b.Len()) * packedEnd.Width())[:0]
		defer pool.Bytes.Put(ids)
		for i := range b.Len() {
			id := base + i
			if numbers != nil {
				id = numbers.Int(int(i))
			}
			ids = le.AppendUint64(ids, uint64(id))
		}
		return cmp.Or(w.ids.WriteAt(start, ids), rest())
	}
}

func (w *lumiWriter) first() Lumi {
	if w.firstRun == nil && w.firstBlock == nil {
		return Lumi{}
	}
	return Lumi{true, *cmp.Or(w.firstRun, new(int64)), *cmp.Or(w.firstBlock, new(int64))}
}

func noteFirst(first **int64, c *events.Column) {
	if c != nil && *first == nil {
		*first = new(c.Int(0))
	}
}

// checkLumi looks at the link /Lumi, and reads the event numbers, which no product's reader does.
func (t *source) checkLumi(group *hdf5io.Group, ids *hdf5io.Dataset, entry datasetEntry) error {
	lumi, err := openAs[*hdf5io.Group](t.file.root, lumiName)
	if err != nil {
		return err
	}
	if lumi.Address() != group.Address() {
		return columnar.Altered(lumi.Path(), "it is no longer the same group as %s", group.Path())
	}
	stored, err := t.stored(ids, entry, t.blockSums)
	if err != nil {
		return err
	}
	for rows := range stored.blocks().All {
		data, err := stored.load(nil, rows)
		if err != nil {
			return err
		}
		pool.Bytes.Put(data)
	}
	return nil
}
