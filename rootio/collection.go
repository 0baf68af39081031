package rootio

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"example.org/root2h5/internal/root/kept"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// listClasses are the collections whose streamers give a plain list of pointers.
var listClasses = []string{"TList", "THashList", "TObjArray", "TOrdCollection", "THashTable"}

// maxLooseItems is the most items that a collection is taken apart into, unless it has histograms, trees or other
// collections. A longer one is a table, which is better kept as one record.
const maxLooseItems = 1000

// selfContained are opaque classes that have no references, so that their bytes mean the same anywhere.
var selfContained = []string{"TBasket", "TTreeIndex"}

// item is an object in a collection, at any depth.
type item struct {
	path  []string
	value wire.Value
}

// collectionItems is a key's collection, taken apart.
type collectionItems struct {
	items []item
	// isPartial says that the items do not hold all that the collection does.
	isPartial bool
}

// lastCollection spares decoding a collection once for each item. The items are read in order, so one is enough.
type lastCollection struct {
	mu  sync.Mutex // guards the fields below
	key *Key
	*collectionItems
}

// expand returns the keys of the items of a collection, or else the key itself. An error shows when that is read.
func (f *File) expand(key *Key) []*Key {
	catalog, err := f.catalog()
	if err != nil || !isCollection(catalog, key.Class) {
		return []*Key{key}
	}
	u, err := f.unpack(key)
	if err != nil || len(u.items) == 0 {
		return []*Key{key}
	}
	var keys []*Key
	isPartial := u.isPartial
	for i, it := range u.items {
		v := it.value.Borrow()
		inner := &Key{Path: it.path, Class: v.Class(), Title: optionalText(v, "fTitle"), keepsAll: true, collection: key, item: i}
		inner.name = it.path[len(it.path)-1]
		if !f.IsTree(inner) {
			inner.size, err = sizeOfItem(v, inner)
			if err != nil {
				isPartial = true
				continue
			}
		}
		keys = append(keys, inner)
	}
	if isPartial {
		keys = append(keys, f.wholeOf(key, append(slices.Clone(key.Path), kept.Whole)))
	}
	return keys
}

// sizeOfItem returns about how many bytes an item takes, or why it cannot be streamed on its own.
func sizeOfItem(v wire.Value, key *Key) (int, error) {
	// A list may have thousands of histograms, and their arrays show their size.
	if histogramAxes(key.Class) > 0 && v.Has("fSumw2") && !v.Has("fBinEntries") && v.Has(contentsMember(v)) {
		const otherMembers = 1 << 10
		size := otherMembers
		for _, member := range []string{contentsMember(v), "fSumw2"} {
			numbers, start, end := v.Get(member).Numbers()
			size += (end - start) * numbers.Type.Kind.Size()
		}
		return size, nil
	}
	bytes, err := v.Excerpt(key.usualLength())
	return len(bytes), err
}

func isCollection(catalog *wire.Catalog, class string) bool {
	isBase := func(base string) bool { return catalog.Derives(class, base) }
	return class == "TFolder" || class == "TMap" || class != "TClonesArray" && slices.ContainsFunc(listClasses, isBase)
}

func (f *File) unpack(key *Key) (*collectionItems, error) {
	last := f.lastCollection
	last.mu.Lock()
	defer last.mu.Unlock()
	if last.key == key {
		return last.collectionItems, nil
	}
	last.key = nil
	last.collectionItems = nil
	v, err := f.decode(key)
	if err != nil {
		return nil, err
	}
	catalog, _ := f.catalog() // decode has succeeded with it
	u := &unpacker{catalog: catalog, seen: map[wire.Value]bool{}}
	u.isPartial = v.HasOpaque(selfContained...)
	u.add(key.Path, v)
	if v.Err() != nil {
		return nil, v.Err()
	}
	last.key = key
	last.collectionItems = &u.collectionItems
	return last.collectionItems, nil
}

// decodeItem returns the object of a key that is in a collection.
func (f *File) decodeItem(key *Key) (wire.Value, error) {
	u, err := f.unpack(key.collection)
	if err != nil {
		return wire.Value{}, err
	}
	if key.item >= len(u.items) {
		return wire.Value{}, fmt.Errorf("%s has changed", key.collection)
	}
	return u.items[key.item].value.Borrow(), nil
}

type unpacker struct {
	collectionItems
	catalog *wire.Catalog
	// seen has the collections that were met, since one may be in several others, or in itself.
	seen map[wire.Value]bool
}

// named is an object, and the name that its collection has for it, if any.
type named struct {
	name  string
	value wire.Value
}

// add adds the items of a collection, and reports whether it could be taken apart.
func (u *unpacker) add(path []string, collection wire.Value) bool {
	if u.seen[collection] || len(path) >= schema.MaxDepth/2 {
		return false
	}
	u.seen[collection] = true
	children := u.children(collection)
	if len(children) == 0 || len(children) > maxLooseItems && !slices.ContainsFunc(children, u.needsPath) {
		return false
	}
	taken := map[string]bool{kept.Whole: true}
	for i, child := range children {
		if child.value.IsNull() {
			continue
		}
		name := child.name
		if name == "" || wire.CheckNames(name) != nil {
			name = strconv.Itoa(i)
		}
		for taken[name] {
			name += "#" + strconv.Itoa(i)
		}
		taken[name] = true
		inner := append(slices.Clip(path), name)
		if !isCollection(u.catalog, child.value.Class()) || !u.add(inner, child.value) {
			u.items = append(u.items, item{inner, child.value})
		}
	}
	return true
}

func (u *unpacker) needsPath(child named) bool {
	class := child.value.Class()
	return histogramAxes(class) > 0 || summedClass(class) != "" || u.catalog.Derives(class, "TTree") || isCollection(u.catalog, class)
}

// children returns what a collection holds, with a null value for each empty slot. It returns none if that is not known.
func (u *unpacker) children(collection wire.Value) (children []named) {
	switch class := collection.Class(); {
	case collection.IsNull() || collection.Type().Kind == schema.Opaque:
		return nil
	case class == "TMap":
		return mapEntries(collection)
	case class == "TFolder":
		if !collection.Has("fFolders") || !slices.Contains(listClasses, collection.Get("fFolders").Deref().Class()) {
			return nil
		}
		return u.children(collection.Get("fFolders").Deref())
	case !slices.Contains(listClasses, class):
		base := slices.IndexFunc(listClasses, collection.Has)
		if base < 0 || collection.Get(listClasses[base]).Type().Kind == schema.Opaque {
			return nil
		}
		u.isPartial = true // a derived class has members of its own
		collection = collection.Get(listClasses[base])
	}
	for pointer := range collection.Items() {
		children = append(children, named{nameOf(pointer.Deref()), pointer.Deref()})
	}
	return children
}

// mapEntries names the values of a TMap after their keys. It returns none unless all keys are strings that fit.
func mapEntries(collection wire.Value) (entries []named) {
	for pair := range collection.Items() {
		key := pair.Get("first").Deref()
		entry := named{optionalText(key, "fString"), pair.Get("second").Deref()}
		if key.Class() != "TObjString" || entry.name == "" || wire.CheckNames(entry.name) != nil || entry.value.IsNull() {
			return nil
		}
		entries = append(entries, entry)
	}
	return entries
}

// nameOf returns the name of an object, which for a named collection is a companion of its list.
func nameOf(v wire.Value) string { return optionalText(v, "fName") }

// optionalText returns nothing for an object that has no such string.
func optionalText(v wire.Value, member string) string {
	if !v.Has(member) || v.Get(member).Type().Kind != schema.String {
		return ""
	}
	return v.Get(member).Text()
}
