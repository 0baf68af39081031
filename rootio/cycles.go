package rootio

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"example.org/root2h5/internal/pool"
)

// distinctCycles returns copies of a key, and of those of its older cycles that hold data which no later one does.
func (f *File) distinctCycles(highest *Key) []*Key {
	first := *highest
	first.OlderCycles = nil
	if first.isShadowed {
		first.Unreadable = ""
	}
	keys := []*Key{&first}
	if len(highest.older) == 0 {
		return keys
	}
	later := []*cycle{{key: &first}}
	newestFirst := slices.SortedFunc(slices.Values(highest.older), func(a, b *Key) int {
		return cmp.Or(cmp.Compare(b.cycle, a.cycle), cmp.Compare(b.at, a.at))
	})
	for _, older := range slices.CompactFunc(newestFirst, func(a, b *Key) bool { return a.cycle == b.cycle }) {
		key := *older
		key.Path = withSuffix(highest.Path, fmt.Sprint(";", key.cycle))
		candidate := &cycle{key: &key}
		isCopy, err := f.isHeldByAny(candidate, later)
		if err != nil {
			key.Unreadable = fmt.Sprint("an older cycle that cannot be read: ", err)
		} else if f.Recovered && f.IsTree(&key) {
			key.Unreadable = "an older cycle of a tree, in a file that is incomplete"
		}
		if !isCopy {
			keys = append(keys, &key)
		}
		if !isCopy && err == nil {
			later = append(later, candidate)
		}
	}
	return keys
}

// cycle is one version of an object.
type cycle struct {
	key *Key
	// branches has all the branches of a tree, once they are needed. It is nil for other objects.
	branches map[branchPath]*branch
}

// branchPath has the names that lead to a branch, and tells apart those that share them.
type branchPath struct {
	names  string
	repeat int
}

func (f *File) isHeldByAny(older *cycle, later []*cycle) (bool, error) {
	holds := f.hasSameRecord
	if f.IsTree(older.key) && !older.key.isRNTuple() {
		holds = f.continuesTree
	}
	for _, newer := range later {
		if held, err := holds(newer, older); err != nil || held {
			return held, err
		}
	}
	return false, nil
}

func (f *File) hasSameRecord(newer, older *cycle) (bool, error) {
	if newer.key.size != older.key.size {
		return false, nil
	}
	var records [2][]byte
	for i, key := range []*Key{newer.key, older.key} {
		record, err := f.record(key)
		if err != nil {
			return false, err
		}
		defer pool.Bytes.Put(record)
		records[i] = record
	}
	return bytes.Equal(records[0], records[1]), nil
}

// continuesTree reports whether a tree starts with all the entries of an older one.
func (f *File) continuesTree(newer, older *cycle) (bool, error) {
	if err := cmp.Or(f.indexBranches(older), f.indexBranches(newer)); err != nil {
		return false, err
	}
	for path, old := range older.branches {
		for i := range old.baskets {
			if !f.continuesBasket(newer.branches[path], &old.baskets[i]) {
				return false, nil
			}
		}
	}
	return true, nil
}

func (f *File) indexBranches(c *cycle) error {
	if c.branches != nil {
		return nil
	}
	tree, err := f.decode(c.key)
	if err != nil {
		return err
	}
	top, err := f.parseBranches(tree)
	if err != nil {
		return err
	}
	c.branches = map[branchPath]*branch{}
	c.addBranches("", top)
	return nil
}

func (c *cycle) addBranches(parent string, branches []*branch) {
	repeats := map[string]int{}
	for _, b := range branches {
		path := branchPath{names: parent + "\x00" + b.name, repeat: repeats[b.name]}
		repeats[b.name]++
		c.branches[path] = b
		c.addBranches(fmt.Sprint(path), b.children)
	}
}

// continuesBasket reports whether a branch, which may be nil, has the entries of an older cycle's basket. A basket on disk has
// to be the very same one. A basket that was still being filled is compared with the one that it grew into.
func (f *File) continuesBasket(b *branch, old *basketLocation) bool {
	if b == nil {
		return false
	}
	i, found := slices.BinarySearchFunc(b.baskets, old.Start, func(l basketLocation, start int64) int { return cmp.Compare(l.Start, start) })
	if !found || b.baskets[i].End < old.End {
		return false
	}
	if old.embedded == nil {
		return b.baskets[i].at == old.at
	}
	var before, after basket
	defer before.release()
	defer after.release()
	if before.load(f, old) != nil || after.load(f, &b.baskets[i]) != nil {
		return false
	}
	entries := int(old.Len())
	for entry := range entries + 1 {
		if before.offset(entry) != after.offset(entry) {
			return false
		}
	}
	return bytes.HasPrefix(after.data, before.data[:before.offset(entries)])
}
