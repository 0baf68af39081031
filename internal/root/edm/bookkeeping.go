package edm

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"example.org/root2h5/events"
	"example.org/root2h5/schema"
)

// RowKey stands for the content of a row of ParameterSets or Parentage, whichever release wrote it.
type RowKey [16]byte

// keyedProduct returns the index of the product that decides a row's key, or -1 if the tree is not such a table.
func keyedProduct(tree *schema.Tree) int {
	return slices.IndexFunc(tree.Products, func(p schema.Product) bool {
		switch {
		case isTree(tree, ParameterSets):
			return p.Name == blobsProduct && hasPart(p.Type, "first", "hash_") && hasPart(p.Type, "second", "pset_")
		case isTree(tree, Parentage):
			return p.Class == "edm::Parentage" && hasPart(p.Type, "parents_", "id_")
		}
		return false
	})
}

func isTree(tree *schema.Tree, name string) bool { return slices.Equal(tree.Path, []string{name}) }

// hasPart reports whether some names lead through records and lists to a value that has been decoded.
func hasPart(t *schema.Type, names ...string) bool {
	for path, part := range t.All() {
		if slices.Equal(path, names) {
			return part.Kind != schema.Opaque
		}
	}
	return false
}

// IsSet reports whether a tree is one in which a row that repeats another says nothing more.
func IsSet(tree *schema.Tree) bool { return keyedProduct(tree) >= 0 }

// RowKeys returns the key of each row of a tree for which [IsSet] is true.
func RowKeys(ctx context.Context, tree events.Source) (keys []RowKey, err error) {
	var content []byte
	err = eachRow(ctx, tree, keyedProduct(tree.Schema()), func(row value) {
		content = append(content[:0], hashOf(row.member("first"))...)
		content = append(content, row.member("second", "pset_").text()...)
		for parent := range row.member("parents_").items() {
			content = binary.AppendVarint(content, parent.member("id_").int())
		}
		keys = append(keys, xxh3.Hash128(content).Bytes())
	})
	return keys, err
}

// RowMap says where some entries of an input's tree are in an output. The range is empty if none of them are there.
// A nil RowMap stands for a tree that the output lacks, and leaves the numbers as they are.
type RowMap func(entries events.Range) events.Range

// noEntry is what CMSSW has in the place of an entry that does not exist.
const noEntry = -1

// row returns the row of one entry.
func (m RowMap) row(entry int64) int64 {
	if m == nil || entry < 0 {
		return entry
	}
	if rows := m(events.Range{Start: entry, End: entry + 1}); rows.Len() > 0 {
		return rows.Start
	}
	return noEntry
}

// Rows has the RowMap of each tree that an index points into.
type Rows struct{ Events, LuminosityBlocks, Runs RowMap }

const (
	indexClass = "edm::IndexIntoFile"
	// oldIndexClass is the index before CMSSW 3_8.
	oldIndexClass = "edm::FileIndex"
)

// HasIndex reports whether a tree has a product that [RenumberIndex] changes.
func HasIndex(tree *schema.Tree) bool {
	return isTree(tree, MetaData) &&
		slices.ContainsFunc(tree.Products, func(p schema.Product) bool { return p.Class == indexClass || p.Class == oldIndexClass })
}

// RenumberIndex returns a view of the tree MetaData whose index points to the rows of an output.
func RenumberIndex(metaData events.Source, rows Rows) events.Source {
	return edited{metaData, func(p *schema.Product, c *events.Column) {
		switch p.Class {
		case indexClass:
			rows.renumberRanges(memberColumn(c, "runOrLumiEntries_"))
		case oldIndexClass:
			rows.renumberEntries(memberColumn(c, "entries_"))
		}
	}}
}

// eachItem calls visit with the items of all the lists in a column, which may be nil.
func eachItem(lists *events.Column, visit func(value)) {
	if lists == nil || lists.Type.Kind != schema.List {
		return
	}
	for i := range int(lists.Total()) {
		visit(value{lists.Items(), i})
	}
}

// renumberRanges renumbers an IndexIntoFile, which has an item for each entry of Runs and of LuminosityBlocks.
func (r Rows) renumberRanges(lists *events.Column) {
	eachItem(lists, func(item value) {
		own := r.LuminosityBlocks
		if item.member("lumi_").int() == 0 {
			own = r.Runs
		}
		item.member("entry_").change(own.row)
		item.member("orderPHIDRun_").change(r.Runs.row)
		item.member("orderPHIDRunLumi_").change(r.LuminosityBlocks.row)

		begin := item.member("beginEvents_")
		end := item.member("endEvents_")
		if r.Events == nil || begin.int() < 0 || end.int() <= begin.int() {
			return
		}
		rows := r.Events(events.Range{Start: begin.int(), End: end.int()})
		if rows.Len() == 0 {
			rows = events.Range{Start: noEntry, End: noEntry}
		}
		begin.set(rows.Start)
		end.set(rows.End)
	})
}

// renumberEntries renumbers a FileIndex, which has an item for each run, luminosity block and event.
func (r Rows) renumberEntries(lists *events.Column) {
	eachItem(lists, func(item value) {
		own := r.Events
		if item.member("lumi_").int() == 0 {
			own = r.Runs
		} else if item.member("event_").int() == 0 {
			own = r.LuminosityBlocks
		}
		item.member("entry_").change(own.row)
	})
}

// parentageMember is the row of Parentage in the provenance of one product of one event.
const parentageMember = "parentageIDIndex_"

// PointsToParentage reports whether [RenumberParentage] changes a product.
func PointsToParentage(p schema.Product) bool {
	return p.Type.Kind == schema.List && fieldIndex(p.Type.Elem, parentageMember) >= 0
}

// HidesParentage reports whether a product has rows of Parentage among bytes that could not be decoded.
func HidesParentage(p schema.Product) bool {
	return p.Name == "EventProductProvenance" && !PointsToParentage(p)
}

// RenumberParentage returns a view of an input's events that point to the rows which its Parentage has in an output.
func RenumberParentage(tree events.Source, rows []int64) events.Source {
	renumber := func(entry int64) int64 {
		if entry < 0 || entry >= int64(len(rows)) {
			return entry
		}
		return rows[entry]
	}
	return edited{tree, func(p *schema.Product, c *events.Column) {
		if PointsToParentage(*p) {
			eachItem(c, func(item value) { item.member(parentageMember).change(renumber) })
		}
	}}
}

// set overwrites an integer. It passes over a member that is absent, or that pruning has left empty.
func (v value) set(n int64) {
	if v.isStoredInteger() {
		size := v.column.Type.Kind.Size()
		copy(v.column.Data[v.row*size:][:size], binary.LittleEndian.AppendUint64(make([]byte, 0, 8), uint64(n)))
	}
}

func (v value) change(f func(int64) int64) {
	if v.isStoredInteger() {
		v.set(f(v.int()))
	}
}

func (v value) isStoredInteger() bool {
	return v.column != nil && v.column.Type.Kind.IsNumber() && !v.column.Type.Kind.IsFloat() && len(v.column.Data) > 0
}

// edited is a source whose columns are changed in place as they are read.
type edited struct {
	events.Source
	edit func(*schema.Product, *events.Column)
}

func (e edited) NewReader(products []int) events.Reader {
	return editedReader{e.Source.NewReader(products), e, products}
}

type editedReader struct {
	events.Reader
	source   edited
	products []int
}

func (r editedReader) Read(b *events.Batch) error {
	if err := r.Reader.Read(b); err != nil {
		return err
	}
	tree := r.source.Schema()
	for i, product := range r.products {
		r.source.edit(&tree.Products[product], &b.Columns[i])
	}
	return nil
}
