package rootio

import (
	"cmp"
	"errors"
	"slices"

	"example.org/root2h5/internal/rootwire"
)

// strayBasket is a basket that was found by walking the file, not through its branch.
type strayBasket struct {
	tree, branch string
	// number counts the baskets of a branch from 0, in the 16 bits that a key has for a cycle.
	number   int
	location basketLocation
	entries  int64
}

// recover finds the keys of an incomplete file by walking its records, as far as they are whole.
func (f *File) recover(h header) error {
	f.Recovered, f.Keys, f.streamers = true, nil, nil
	directories := map[int64][]*Key{}
	for at := h.begin; ; {
		if gap := f.gapAt(at); gap > 0 {
			at += gap
			continue
		}
		key, rest, err := f.keyAt(at)
		if err != nil || key.at != at || at+int64(key.stored) > f.size {
			break
		}
		switch {
		case key.Class == "TBasket":
			f.strayBaskets = append(f.strayBaskets, strayBasket{
				tree: key.Title, branch: key.name, number: key.cycle,
				location: basketLocation{at: at, stored: key.stored}, entries: int64(readBasketHeader(rest).entries),
			})
		case key.Class == "TList" && key.name == "StreamerInfo":
			f.streamers = key
		case key.Class == "TFile", key.Class == "", key.Class == "RBlob", key.isDirectory() && !f.isDirectoryRecord(key):
		default:
			directories[key.directory] = append(directories[key.directory], key)
		}
		at += int64(max(key.stored, 1))
	}
	err := f.addKeys(nil, h.begin, func(directory int64) ([]*Key, error) {
		defer delete(directories, directory)
		return directories[directory], nil
	}, func(key *Key) (int64, error) { return key.at, nil })
	if err == nil && len(f.Keys) == 0 {
		return errors.New("nothing can be recovered: no tree's description was saved before the file ends")
	}
	f.listLostTrees()
	return err
}

// gapAt returns the size of the free space at a position, which is marked by a negative record size.
func (f *File) gapAt(at int64) int64 {
	buf, _ := f.readUpTo(at, 4) // a failure shows again when the key is read
	return -int64(rootwire.NewCursor(buf).I32())
}

// isDirectoryRecord tells a directory from its list of keys, which has the same class but belongs to the directory.
func (f *File) isDirectoryRecord(key *Key) bool {
	owner, _, err := f.keyAt(key.directory)
	if err != nil || owner.name != key.name {
		return true
	}
	const recordSize = 60
	return key.size == recordSize
}

// listLostTrees lists, as keys of class TBasket, the trees of which only baskets are left, so that the loss shows.
func (f *File) listLostTrees() {
	known := map[string]bool{}
	for _, key := range f.Keys {
		known[key.name] = true
	}
	for _, b := range f.strayBaskets {
		if !known[b.tree] {
			known[b.tree] = true
			f.Keys = append(f.Keys, &Key{Path: []string{b.tree}, Class: "TBasket"})
		}
	}
}

// recoverTree gives a tree's branches the baskets that were written after the tree was last saved,
// drops those that are cut off, and returns the number of entries that every branch then has.
func (f *File) recoverTree(key *Key, branches []*branch) int64 {
	byName := map[string][]*branch{}
	var data []*branch
	for _, top := range branches {
		for b := range top.all() {
			if b.entries > 0 && len(b.baskets) > 0 {
				data = append(data, b)
				byName[b.name] = append(byName[b.name], b)
				b.dropBasketsPast(f.size)
			}
		}
	}
	// A basket has only the names of its branch and its tree, so those of namesakes cannot be told apart.
	hasNamesake := slices.ContainsFunc(f.Keys, func(other *Key) bool { return other != key && other.name == key.name })
	for _, stray := range f.strayBaskets {
		if owners := byName[stray.branch]; stray.tree == key.name && stray.location.at > key.at && len(owners) == 1 && !hasNamesake {
			owners[0].adopt(stray)
		}
	}
	if len(data) == 0 {
		return 0
	}
	entries := slices.MinFunc(data, func(a, b *branch) int { return cmp.Compare(a.entries, b.entries) }).entries
	for _, top := range branches {
		for b := range top.all() {
			if len(b.baskets) > 0 || len(b.children) > 0 {
				b.entries = entries
			}
		}
	}
	return entries
}

func (b *branch) dropBasketsPast(size int64) {
	if i := slices.IndexFunc(b.baskets, func(l basketLocation) bool { return l.at+int64(l.stored) > size }); i >= 0 {
		b.entries, b.baskets, b.written = b.baskets[i].Start, b.baskets[:i], -1
	}
}

// adopt appends a basket, if it is the branch's next and not one of a later tree of the same name.
// A basket that the tree's record holds was still being filled, so the stray one replaces it.
func (b *branch) adopt(stray strayBasket) {
	if next := int(int16(b.written)); b.written < 0 || stray.number != max(next, -next) {
		b.written = -1
		return
	}
	b.written++
	if last := len(b.baskets) - 1; last >= 0 && b.baskets[last].embedded != nil {
		b.entries, b.baskets = b.baskets[last].Start, b.baskets[:last]
	}
	if stray.entries > 0 {
		stray.location.Start, stray.location.End = b.entries, b.entries+stray.entries
		b.entries, b.baskets = stray.location.End, append(b.baskets, stray.location)
	}
}
