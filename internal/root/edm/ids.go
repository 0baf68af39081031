package edm

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sort"

	"example.org/root2h5/events"
)

// A reference has a ProductID and a position in that product. The ID is two numbers, counted from 1. The first chooses
// among the event's BranchListIndexes, which chooses one of the file's BranchIDLists. The second chooses a BranchID in that
// list, and the ProductRegistry has the name of each BranchID.

const listIndexesProduct = "BranchListIndexes"

// branchIDLists has a list of BranchIDs for each configuration of each process.
type branchIDLists [][]int64

// listOf returns the list that an event has for a process, which is counted from 0.
func (l branchIDLists) listOf(indexes value, process int) []int64 {
	if process < 0 || process >= indexes.len() {
		return nil
	}
	if index := indexes.item(process).int(); 0 <= index && index < int64(len(l)) {
		return l[index]
	}
	return nil
}

// branchID returns 0 for a null reference.
func branchID(lists branchIDLists, indexes value, process, product int64) int64 {
	list := lists.listOf(indexes, int(process)-1)
	if product < 1 || product > int64(len(list)) {
		return 0
	}
	return list[product-1]
}

// idTables has what it takes to find a product from its ID.
type idTables struct {
	// ids has the BranchIDs of each product, by its name. An alias also has that of the product that it stands for.
	ids map[string][]int64
	// inputs has the lists of each input of a conversion, in order, or just one if all have the same.
	inputs []inputTables
}

type inputTables struct {
	events.Range
	lists branchIDLists
}

func (f *File) readIDTables() (*idTables, error) {
	registries, err := f.readRegistry()
	if err != nil {
		return nil, err
	}
	t := &idTables{ids: map[string][]int64{}}
	for _, entry := range distinct(slices.Concat(registries...)) {
		t.ids[entry.Name] = slices.DeleteFunc(append(t.ids[entry.Name], entry.id, entry.aliasOf), func(id int64) bool { return id == 0 })
	}
	all, err := table(f, "BranchIDLists", func(lists value) (own branchIDLists) {
		for list := range lists.items() {
			ids := make([]int64, list.len())
			for i := range ids {
				ids[i] = list.item(i).int()
			}
			own = append(own, ids)
		}
		return own
	})
	if err != nil {
		return nil, err
	}
	if len(all) == 0 || len(t.ids) == 0 {
		return nil, errorf("it lacks BranchIDLists or ProductRegistry in the tree %s, which say what a reference points to", MetaData)
	}
	if !slices.ContainsFunc(all, func(lists branchIDLists) bool { return !slices.EqualFunc(lists, all[0], slices.Equal) }) {
		t.inputs = []inputTables{{events.All, all[0]}}
		return t, nil
	}
	t.inputs, err = f.withRanges(all)
	return t, err
}

var errNoInputs = errorf("its inputs number their products differently, and its IndexIntoFile does not say which events are whose")

// withRanges finds the events that each row of MetaData is about.
func (f *File) withRanges(all []branchIDLists) (inputs []inputTables, err error) {
	ranges, err := table(f, "IndexIntoFile", func(index value) events.Range {
		whole := events.Range{Start: events.All.End}
		for item := range index.member("runOrLumiEntries_").items() {
			if begin := item.member("beginEvents_").int(); begin >= 0 {
				whole.Start = min(whole.Start, begin)
				whole.End = max(whole.End, item.member("endEvents_").int())
			}
		}
		return whole
	})
	if err != nil || len(ranges) != len(all) {
		return nil, cmp.Or(err, errNoInputs)
	}
	for i, r := range ranges {
		if r.End <= r.Start {
			continue
		}
		if len(inputs) > 0 && r.Start < inputs[len(inputs)-1].End {
			return nil, errNoInputs
		}
		inputs = append(inputs, inputTables{r, all[i]})
	}
	return inputs, nil
}

func (t *idTables) listsAt(entry int64) (branchIDLists, error) {
	i := sort.Search(len(t.inputs), func(i int) bool { return t.inputs[i].End > entry })
	if i == len(t.inputs) || entry < t.inputs[i].Start {
		return nil, errNoInputs
	}
	return t.inputs[i].lists, nil
}

// idReader gives the ID that one product has in each event, as process<<16|product, or 0.
type idReader struct {
	references *references
	name       string
	reader     events.Reader
	batch      *events.Batch
	// positions has the product's number in each list that has been searched, by the list's first item.
	positions map[*int64]uint32
}

func (r *references) newIDReader(tree events.Source, name string) *idReader {
	products := []int{productIndex(tree, listIndexesProduct)}
	return &idReader{r, name, tree.NewReader(products), events.NewBatch(tree.Schema(), products), map[*int64]uint32{}}
}

func (r *idReader) read(ids *events.Column, entries events.Range) error {
	tables, err := r.references.tables()
	if err != nil {
		return err
	}
	r.batch.Reset(entries)
	if err := r.reader.Read(r.batch); err != nil {
		return err
	}
	for row := range int(entries.Len()) {
		lists, err := tables.listsAt(entries.Start + int64(row))
		if err != nil {
			return err
		}
		indexes := value{&r.batch.Columns[0], row}
		var id uint32
		for process := range indexes.len() {
			if position := r.positionIn(lists.listOf(indexes, process), tables.ids[r.name]); position > 0 {
				id = uint32(process+1)<<16 | position
			}
		}
		binary.LittleEndian.PutUint32(ids.Grow(4), id)
	}
	return nil
}

// positionIn counts from 1, and returns 0 if the list has none of the IDs.
func (r *idReader) positionIn(list, ids []int64) uint32 {
	if len(list) == 0 {
		return 0
	}
	position, isSearched := r.positions[&list[0]]
	if !isSearched {
		position = uint32(1 + slices.IndexFunc(list, func(id int64) bool { return slices.Contains(ids, id) }))
		r.positions[&list[0]] = position
	}
	return position
}

func (r *idReader) close() {
	r.reader.Close()
	r.batch.Release()
}
