package eventid

import (
	"cmp"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// Reader returns the number of each of some events, and their run and block. It is safe for concurrent use.
type Reader func(rows events.Range) (numbers []uint64, lumi Lumi, err error)

// Products returns the products of a tree that hold the number, the run and the block of its events.
func Products(tree *schema.Tree) (products []int) {
	for _, paths := range [][]string{eventPaths, runPaths, blockPaths} {
		if id := findIdentifier(tree, paths); id.product >= 0 {
			products = append(products, id.product)
		}
	}
	slices.Sort(products)
	return slices.Compact(products)
}

// NewReader takes the number, the run and the block each from the first of some sources that has it for every row.
// The sources have the same rows. Without numbers of their own, the events count from firstRow.
func NewReader(firstRow int64, sources ...events.Source) Reader {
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

// Stored is a tree of an HDF5 file, which may have Event_IDs.
type Stored interface {
	// Lumi returns what the file says of the tree's events, and whether the tree has Event_IDs.
	Lumi() (Lumi, bool)
	// EventIDs reads the Event_IDs of a tree that has them.
	EventIDs() (Reader, error)
}

// LumiOf returns what a packed file says of the events of one of its trees. It reports whether the tree has Event_IDs.
func LumiOf(tree events.Source) (Lumi, bool) {
	stored, ok := tree.(Stored)
	if !ok {
		return Lumi{}, false
	}
	return stored.Lumi()
}

// StoredReader reads the Event_IDs of a tree. If the tree has none, its products identify its events.
func StoredReader(tree events.Source) (Reader, error) {
	if _, ok := LumiOf(tree); !ok {
		return NewReader(0, tree), nil
	}
	return tree.(Stored).EventIDs()
}
