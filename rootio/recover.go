package rootio

import (
	"errors"
	"maps"
	"math"
	"slices"

	"example.org/root2h5/internal/root/wire"
)

// strayBasket is a basket that was found by walking the file, not through its branch.
type strayBasket struct {
	branch string
	// number counts the baskets of a branch from 0, in the 16 bits that a key has for a cycle.
	number   int
	location basketLocation
	entries  int64
}

// recover finds the keys of an incomplete file by walking its records, as far as they are whole.
func (f *File) recover(h header) error {
	f.Recovered = true
	f.Keys = nil
	f.streamers = nil
	f.strayBaskets = map[string][]strayBasket{}
	directories := map[int64][]*Key{}
	// The file's own records have its class, which may be any that derives from TFile.
	fileClass := "TFile"
	for at := h.begin; ; {
		if gap := f.gapAt(at); gap > 0 {
			at += gap
			continue
		}
		key, rest, err := f.keyAt(at)
		if err != nil || key.at != at || at+int64(key.stored) > f.bytes.Size {
			break
		}
		switch {
		case at == h.begin:
			fileClass = key.Class
		case key.Class == "TBasket":
			f.strayBaskets[key.Title] = append(f.strayBaskets[key.Title], strayBasket{
				branch: key.name, number: key.cycle,
				location: basketLocation{at: at, stored: key.stored}, entries: int64(readBasketHeader(rest).entries),
			})
		case key.Class == "TList" && key.name == "StreamerInfo":
			f.streamers = key
		case key.Class == fileClass, key.Class == "", key.Class == "RBlob", key.isDirectory() && !f.isDirectoryRecord(key):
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
	return -int64(wire.NewCursor(buf).I32())
}

// isDirectoryRecord tells a directory from its list of keys, which has the same name and class.
func (f *File) isDirectoryRecord(key *Key) bool {
	self, _, err := f.directoryAt(key.at + int64(key.keyLen))
	return err == nil && self == key.at
}

// listLostTrees lists the trees of which only baskets are left.
func (f *File) listLostTrees() {
	lost := maps.Clone(f.strayBaskets)
	for _, key := range f.Keys {
		delete(lost, key.name)
	}
	for _, name := range slices.Sorted(maps.Keys(lost)) {
		f.Keys = append(f.Keys, &Key{Path: []string{name}, Class: "TTree", Unreadable: "only its baskets were saved"})
	}
}

// recoverTree gives a tree's branches the baskets that were written after the tree was saved with some entries,
// drops those that are cut off, and returns the number of entries that are then complete.
func (f *File) recoverTree(key *Key, branches []*branch, saved int64) int64 {
	var data []*branch
	for _, top := range branches {
		for b := range top.all() {
			if b.holdsData() {
				data = append(data, b)
			}
		}
	}
	strays := f.straysOf(key, data)
	complete := int64(math.MaxInt64)
	changed := false
	for _, b := range data {
		before := b.end
		isCut := b.dropBasketsPast(f.bytes.Size)
		if !isCut {
			b.adopt(strays[b.name], key.at)
		}
		changed = changed || b.end != before
		// A branch that had already fallen behind does not hold the others back.
		if isCut || before >= saved {
			complete = min(complete, b.end)
		}
	}
	if !changed || complete == math.MaxInt64 {
		return saved
	}
	for _, b := range data {
		b.end = min(b.end, complete)
	}
	return complete
}

// straysOf returns a tree's baskets by branch.
// A basket has only the names of its branch and its tree, so those of namesakes cannot be told apart.
func (f *File) straysOf(key *Key, branches []*branch) map[string][]strayBasket {
	if f.hasNamesake(key) {
		return nil
	}
	owners := map[string]int{}
	for _, b := range branches {
		owners[b.name]++
	}
	strays := map[string][]strayBasket{}
	for _, stray := range f.strayBaskets[key.name] {
		if owners[stray.branch] == 1 {
			strays[stray.branch] = append(strays[stray.branch], stray)
		}
	}
	return strays
}

func (f *File) hasNamesake(tree *Key) bool {
	return slices.ContainsFunc(f.Keys, func(other *Key) bool { return other.at != tree.at && other.name == tree.name && f.IsTree(other) })
}

// lostBranches lists the branches that were added to a tree after it was last saved.
func (f *File) lostBranches(tree *Key, branches []*branch) (lost []*Key) {
	if f.hasNamesake(tree) {
		return nil
	}
	// A tree keeps its table of references, and a TBranchClones its lengths, apart from the other branches.
	seen := map[string]bool{"TRefTable": true}
	for _, top := range branches {
		for b := range top.all() {
			seen[b.name] = true
			if b.kind == "TBranchClones" {
				seen[b.name+"_"] = true
			}
		}
	}
	for _, stray := range f.strayBaskets[tree.name] {
		if !seen[stray.branch] {
			seen[stray.branch] = true
			path := append(slices.Clip(tree.Path), stray.branch)
			lost = append(lost, &Key{Path: path, Class: "TBranch", Unreadable: "only its baskets were saved"})
		}
	}
	return lost
}

func (b *branch) dropBasketsPast(size int64) (dropped bool) {
	i := slices.IndexFunc(b.baskets, func(l basketLocation) bool { return l.at+int64(l.stored) > size })
	if i >= 0 {
		b.end = b.baskets[i].Start
		b.baskets = b.baskets[:i]
	}
	return i >= 0
}

// adopt appends the baskets that follow those which the branch knows, from a tree whose record is at treeAt.
func (b *branch) adopt(strays []strayBasket, treeAt int64) {
	byNumber := map[int]strayBasket{}
	for _, stray := range strays {
		byNumber[stray.number] = stray
	}
	// A basket may lie anywhere, as ROOT reuses the space of earlier saves. But if numbers repeat, because they have
	// wrapped or another tree had this name, only an unbroken run after the tree's record can be trusted.
	if len(byNumber) < len(strays) {
		for _, stray := range strays {
			if stray.location.at <= treeAt {
				continue
			}
			if !b.extend(stray) {
				return
			}
		}
		return
	}
	for {
		stray, found := byNumber[b.written]
		if !found || !b.extend(stray) {
			return
		}
	}
}

// extend adds a basket, if it is the branch's next.
// A basket that the tree's record holds was still being filled, so the stray one replaces it.
func (b *branch) extend(stray strayBasket) bool {
	if next := int(int16(b.written)); stray.number != max(next, -next) {
		return false
	}
	b.written++
	start := b.basketsEnd()
	if last := len(b.baskets) - 1; last >= 0 && b.baskets[last].embedded != nil {
		start = b.baskets[last].Start
		b.baskets = b.baskets[:last]
	}
	if stray.entries > 0 {
		stray.location.Start = start
		stray.location.End = start + stray.entries
		b.baskets = append(b.baskets, stray.location)
	}
	b.end = b.basketsEnd()
	return true
}
