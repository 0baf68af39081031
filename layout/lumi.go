package layout

import (
	"cmp"
	"slices"
	"strings"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/internal/store/columnar"
	"example.org/root2h5/schema"
)

// In the packed layout the event tree is also /Lumi, with the number of each event and the run and block of the first.

// Lumi is the run and the luminosity block of the first of some events. Each is 0 if the tree lacks it.
type Lumi struct {
	Known   bool  `json:"known"`
	Run     int64 `json:"run"`
	Lumisec int64 `json:"lumisec"`
	// Several says that some of the events are of another run or block.
	Several bool `json:"several,omitempty"`
	// MadeUp says that some of the events had no number, no run or no block.
	MadeUp bool `json:"made_up,omitempty"`
}

// then returns the Lumi of l's events followed by others.
func (l Lumi) then(later Lumi) Lumi {
	joined := l
	if !l.Known {
		joined = later
	}
	differs := later.Known && (later.Run != joined.Run || later.Lumisec != joined.Lumisec)
	joined.Several = l.Several || later.Several || differs
	joined.MadeUp = l.MadeUp || later.MadeUp
	return joined
}

// firstValue is the first value of a column that is seen a batch at a time.
type firstValue struct {
	value         int64
	known, varies bool
}

// note takes the next batch of the column, which is nil if the tree lacks it.
func (f *firstValue) note(c *events.Column, rows int64) {
	if c == nil || rows == 0 {
		return
	}
	if !f.known {
		*f = firstValue{value: c.Int(0), known: true}
	}
	for i := 0; i < int(rows) && !f.varies; i++ {
		f.varies = c.Int(i) != f.value
	}
}

func lumiOf(run, block firstValue) Lumi {
	return Lumi{Known: run.known || block.known, Run: run.value, Lumisec: block.value, Several: run.varies || block.varies}
}

func (l Lumi) attrs() []attribute { return []attribute{{runAttr, l.Run}, {lumisecAttr, l.Lumisec}} }

// The places of an event's number, run and block in CMS's EDM files and in NanoAOD.
var (
	eventPaths = []string{"EventAuxiliary/id_/event_", "event"}
	runPaths   = []string{"EventAuxiliary/id_/run_", "run"}
	blockPaths = []string{"EventAuxiliary/id_/luminosityBlock_", "EventAuxiliary/luminosityBlock_", "luminosityBlock"}
)

// identifier is where a tree has one of the numbers that identify an event. Its product is -1 if it has none.
type identifier struct {
	product int
	route   []int
}

// findIdentifier returns the first of some paths, each a product and members within it, that leads to an integer.
func findIdentifier(tree *schema.Tree, paths []string) identifier {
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
		t = t.Fields[i].Type
		route = append(route, i)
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

// idWriter fills Event_IDs, and notes the run and the block.
type idWriter interface {
	// reserve returns a store function that writes any event numbers of a batch, and also calls rest.
	reserve(b *events.Batch, rest func() error) (store func() error)
	// lumi describes all the batches, once every store has returned.
	lumi() Lumi
}

// lumiWriter is the idWriter that takes the numbers from the tree's own products.
type lumiWriter struct {
	event, run, block identifier
	ids               RowWriter
	// counted is the rows so far, if the tree has no event numbers and gets those of its entries.
	// As an item of the tally, it is added to the rows of later ranks.
	counted              *int64
	firstRun, firstBlock firstValue
}

func newLumiWriter(tree *schema.Tree, ids RowWriter, counted *int64) *lumiWriter {
	return &lumiWriter{
		event: findIdentifier(tree, eventPaths),
		run:   findIdentifier(tree, runPaths),
		block: findIdentifier(tree, blockPaths),
		ids:   ids, counted: counted,
	}
}

func (w *lumiWriter) reserve(b *events.Batch, rest func() error) (store func() error) {
	if b.Len() == 0 {
		return rest
	}
	w.firstRun.note(w.run.in(b), b.Len())
	w.firstBlock.note(w.block.in(b), b.Len())
	if !slices.Contains(b.Products, max(w.event.product, 0)) {
		return rest
	}
	start := w.ids.Extend(b.Len())
	base := *w.counted
	numbers := w.event.in(b)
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

func (w *lumiWriter) lumi() Lumi {
	lumi := lumiOf(w.firstRun, w.firstBlock)
	lumi.MadeUp = min(w.event.product, w.run.product, w.block.product) < 0
	return lumi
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
