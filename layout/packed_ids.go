package layout

import (
	"cmp"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/pool"
	"example.org/root2h5/schema"
)

// IDReader returns the number of each of some events, and their run and block. It is safe for concurrent use.
type IDReader func(rows events.Range) (numbers []uint64, lumi Lumi, err error)

// IDProducts returns the products of a tree that hold the number, the run and the block of its events.
func IDProducts(tree *schema.Tree) (products []int) {
	for _, paths := range [][]string{eventPaths, runPaths, blockPaths} {
		if id := findIdentifier(tree, paths); id.product >= 0 {
			products = append(products, id.product)
		}
	}
	slices.Sort(products)
	return slices.Compact(products)
}

// NewIDReader takes the number, the run and the block each from the first of some sources that has it for every row.
// The sources have the same rows. Without numbers of their own, the events count from firstRow.
func NewIDReader(firstRow int64, sources ...events.Source) IDReader {
	event := findIDColumn(sources, eventPaths)
	run := findIDColumn(sources, runPaths)
	block := findIDColumn(sources, blockPaths)
	return func(rows events.Range) ([]uint64, Lumi, error) {
		numbers := make([]uint64, rows.Len())
		for i := range numbers {
			numbers[i] = uint64(firstRow + rows.Start + int64(i))
		}
		var firstRun, firstBlock firstValue
		err := cmp.Or(
			run.visit(rows, firstRun.note),
			block.visit(rows, firstBlock.note),
			event.visit(rows, func(c *events.Column, n int64) {
				for i := range int(n) {
					numbers[i] = uint64(c.Int(i))
				}
			}))
		lumi := lumiOf(firstRun, firstBlock)
		lumi.MadeUp = event == nil || run == nil || block == nil
		return numbers, lumi, err
	}
}

// idColumn is an identifier in a source.
type idColumn struct {
	identifier
	source events.Source
}

// findIDColumn returns nil if no source has the identifier.
func findIDColumn(sources []events.Source, paths []string) *idColumn {
	for _, source := range sources {
		tree := source.Schema()
		if id := findIdentifier(tree, paths); id.product >= 0 && tree.Products[id.product].Entries >= tree.Entries {
			return &idColumn{id, source}
		}
	}
	return nil
}

// visit reads those of some rows that are within the tree. A nil idColumn has none.
func (id *idColumn) visit(rows events.Range, use func(c *events.Column, rows int64)) error {
	if id == nil {
		return nil
	}
	tree := id.source.Schema()
	rows.End = min(rows.End, tree.Entries)
	if rows.Len() <= 0 {
		return nil
	}
	b := events.NewBatch(tree, []int{id.product})
	defer b.Release()
	reader := id.source.NewReader(b.Products)
	defer reader.Close()
	b.Reset(rows)
	if err := reader.Read(b); err != nil {
		return err
	}
	use(id.in(b), rows.Len())
	return nil
}

// LumiOf returns what a file says of the events of one of its [File.Trees]. It reports whether that tree is /Lumi.
func LumiOf(tree events.Source) (Lumi, bool) {
	t, ok := tree.(*source)
	if !ok || t.entry.Lumi == nil {
		return Lumi{}, false
	}
	lumi := *t.entry.Lumi
	// A file may have counted its events without saying so.
	lumi.MadeUp = lumi.MadeUp || slices.ContainsFunc(t.entry.Datasets, func(d datasetEntry) bool {
		return d.Path == eventIDsName && d.Items > 0
	})
	return lumi, true
}

// StoredIDs reads the Event_IDs of one of a file's [File.Trees]. If it has none, the tree's products identify its events.
func StoredIDs(tree events.Source) (IDReader, error) {
	lumi, isLumi := LumiOf(tree)
	if !isLumi {
		return NewIDReader(0, tree), nil
	}
	t := tree.(*source)
	p, err := t.plan()
	if err != nil {
		return nil, err
	}
	group, err := t.group()
	if err != nil {
		return nil, err
	}
	dataset, err := openAs[*hdf5io.Dataset](group, eventIDsName)
	if err != nil {
		return nil, err
	}
	ids, err := t.stored(dataset, t.entry.Datasets[p.ids.Index], t.blockSums)
	if err != nil {
		return nil, err
	}
	return func(rows events.Range) ([]uint64, Lumi, error) {
		numbers, err := readNumbers(ids, rows)
		return numbers, lumi, err
	}, nil
}

// readNumbers reads rows of uint64 from a copy of an array, in whole blocks, since those have the checksums.
func readNumbers(array storedArray, rows events.Range) ([]uint64, error) {
	numbers := make([]uint64, rows.Len())
	step := array.entry.BlockRows
	for start := rows.Start - rows.Start%step; start < min(rows.End, array.entry.Rows); start += step {
		block := events.Range{Start: start, End: min(start+step, array.entry.Rows)}
		data, err := array.load(nil, block)
		if err != nil {
			return nil, err
		}
		for row := max(rows.Start, block.Start); row < min(rows.End, block.End); row++ {
			numbers[row-rows.Start] = le.Uint64(data[(row-start)*int64(packedEnd.Width()):])
		}
		pool.Bytes.Put(data)
	}
	return numbers, nil
}

// givenIDWriter is the idWriter for [Options.EventIDs]. It follows the batches of the tree's first product.
type givenIDWriter struct {
	read IDReader
	ids  RowWriter
	// batches has what is known of each batch, in order. Each item belongs to the store of its batch.
	batches []*Lumi
}

func (w *givenIDWriter) reserve(b *events.Batch, rest func() error) (store func() error) {
	if b.Len() == 0 || !slices.Contains(b.Products, 0) {
		return rest
	}
	start := w.ids.Extend(b.Len())
	lumi := new(Lumi)
	w.batches = append(w.batches, lumi)
	return func() (err error) {
		*lumi, err = w.write(start, b.Range)
		return cmp.Or(err, rest())
	}
}

// write stores the numbers of some rows from a place in the dataset on.
func (w *givenIDWriter) write(start int64, rows events.Range) (all Lumi, err error) {
	const mostAtOnce = 1 << 15 // since a batch is sized for its own products alone
	var data []byte
	for from := rows.Start; from < rows.End; from += mostAtOnce {
		numbers, lumi, err := w.read(events.Range{Start: from, End: min(from+mostAtOnce, rows.End)})
		if err != nil {
			return Lumi{}, err
		}
		all = all.then(lumi)
		data = data[:0]
		for _, number := range numbers {
			data = le.AppendUint64(data, number)
		}
		if err := w.ids.WriteAt(start+from-rows.Start, data); err != nil {
			return Lumi{}, err
		}
	}
	return all, nil
}

func (w *givenIDWriter) lumi() (all Lumi) {
	for _, lumi := range w.batches {
		all = all.then(*lumi)
	}
	return all
}
