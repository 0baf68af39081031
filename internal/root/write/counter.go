package write

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/parallel"
	"example.org/root2h5/schema"
)

// ROOT takes the length of a counted array from another leaf, its counter. The baskets of an array do not say which
// leaf that is, so it can be chosen last. While the tree is written, each array and each integer that may count one
// keeps a tally. An array then gets a counter whose tally equals its own, or else a new one.

// tally sums up a number for each entry of a leaf: an integer's value, or the length of an array or string.
type tally struct {
	// digest is a sum of hashes, so it does not depend on the order in which the baskets are written.
	digest uint64
	// largest is the largest number. A negative integer counts as larger than any length.
	largest uint64
}

func (t *tally) add(entry, n int64) {
	high, low := bits.Mul64(uint64(entry)*0x9e3779b97f4a7c15^0xa0761d6478bd642f, uint64(n)^0xe7037ed1a0b428db)
	t.digest += high ^ low
	t.largest = max(t.largest, uint64(n))
}

var errNUL = errors.New("a string holds a NUL, where ROOT would end it")

// measure adds some rows, of which the first is an entry, to the tallies of the branch's leaves.
func (b *branch) measure(values *events.Column, from, to int, entry int64) error {
	if b.part != nil {
		largest := b.part.Largest(values, from, to)
		b.mu.Lock()
		b.largest = max(b.largest, largest)
		b.mu.Unlock()
	}
	origin := entry - int64(from)
	for i, l := range b.leaves {
		col := values
		if b.t.Kind == schema.Record {
			col = &values.Children[i]
		}
		var t tally
		switch {
		case l.kind == schema.String && bytes.IndexByte(col.Data[col.Offset(from):col.Offset(to)], 0) >= 0:
			return errNUL
		case l.isCounted, l.kind == schema.String:
			start := col.Offset(from)
			for row, end := range col.Ends[from:to] {
				t.add(entry+int64(row), end-start)
				start = end
			}
		case l.mayCount:
			for row := from; row < to; row++ {
				t.add(origin+int64(row), col.Int(row))
			}
		}
		b.mu.Lock()
		l.digest += t.digest
		l.largest = max(l.largest, t.largest)
		b.mu.Unlock()
	}
	return nil
}

func (l *leaf) canCount() bool {
	return !l.isCounted && len(l.item.Dims) == 0 && l.kind.IsNumber() && !l.kind.IsFloat() && l.kind != schema.Bool
}

// counts reports whether a leaf holds the lengths of an array. ROOT keeps a counter's largest value as a signed number.
func (l *leaf) counts(array *leaf) bool {
	return l.tally == array.tally && l.branch.entries() == array.branch.entries() &&
		l.largest <= math.MaxInt64>>(64-8*l.kind.Size())
}

// prefix returns the name that the arrays of one collection share, such as Jet.
func (l *leaf) prefix() string { return cmp.Or(l.branch.collection, schema.Prefix(l.name)) }

// counterNames returns the names that the counter of an array may have, the likeliest first.
func (l *leaf) counterNames() []string { return []string{l.recorded, "n" + l.name, "n" + l.prefix()} }

func allLeaves(branches []*branch) (leaves []*leaf) {
	for _, b := range branches {
		leaves = append(leaves, b.leaves...)
	}
	return leaves
}

func arraysOf(branches []*branch) []*leaf {
	return slices.DeleteFunc(allLeaves(branches), func(l *leaf) bool { return !l.isCounted })
}

// watchCounters marks the integers that may count an array.
func watchCounters(branches []*branch) {
	wanted := map[string]bool{}
	for _, array := range arraysOf(branches) {
		for _, name := range array.counterNames() {
			wanted[name] = true
		}
	}
	for _, l := range allLeaves(branches) {
		l.mayCount = wanted[l.name] && l.canCount()
	}
}

// collection is arrays of one prefix whose lengths agree.
type collection struct {
	arrays  []*leaf
	counter *leaf
}

// recorded returns the name of the counter that the arrays had, unless they had several.
func (c *collection) recorded() (name string) {
	for _, array := range c.arrays {
		if name != "" && array.recorded != "" && array.recorded != name {
			return ""
		}
		name = cmp.Or(name, array.recorded)
	}
	return name
}

type collectionKey struct {
	prefix  string
	entries int64
	tally
}

// assignCounters gives each array its counter, and moves each counter before its arrays.
func (t *tree) assignCounters() error {
	arrays := arraysOf(t.branches)
	keepCounters(arrays, allLeaves(t.branches))
	var collections []*collection
	byKey := map[collectionKey]*collection{}
	largest := map[string]*collection{}
	for _, array := range arrays {
		if array.branch.t.Kind == schema.Record {
			if array.counter == nil {
				return fmt.Errorf("%s: %s does not hold the lengths of its leaf %s", t.pathOf(array.branch.name), array.recorded, array.name)
			}
			continue
		}
		key := collectionKey{array.prefix(), array.branch.entries(), array.tally}
		c := byKey[key]
		if c == nil {
			c = &collection{}
			byKey[key] = c
			collections = append(collections, c)
		}
		c.arrays = append(c.arrays, array)
		c.counter = cmp.Or(c.counter, array.counter)
		if other := largest[key.prefix]; other == nil || len(c.arrays) > len(other.arrays) {
			largest[key.prefix] = c
		}
	}
	if err := t.addCounters(collections, largest); err != nil {
		return err
	}
	for _, c := range collections {
		for _, array := range c.arrays {
			array.counter = cmp.Or(array.counter, c.counter)
		}
	}
	t.placeCounters()
	return nil
}

// keepCounters gives each array the leaf that holds its lengths, if there is one.
func keepCounters(arrays, leaves []*leaf) {
	named := map[string][]*leaf{}
	for _, l := range leaves {
		if l.mayCount {
			named[l.name] = append(named[l.name], l)
		}
	}
	for _, array := range arrays {
		for _, name := range array.counterNames() {
			for _, l := range named[name] {
				isBetter := array.counter == nil || l.branch == array.branch && name == array.recorded
				if isBetter && l.counts(array) {
					array.counter = l
				}
			}
		}
	}
}

// addCounters writes a counter for each collection that has none. Of those with one prefix, the largest is named after it.
func (t *tree) addCounters(collections []*collection, largest map[string]*collection) error {
	taken := map[string]bool{}
	isArray := map[string]bool{}
	for _, b := range t.branches {
		taken[b.name] = true
		for _, l := range b.leaves {
			taken[l.name] = true
			isArray[l.name] = l.isCounted
		}
	}
	var needy []*collection
	byRecorded := map[collectionKey]*leaf{}
	for _, c := range collections {
		first := c.arrays[0]
		recorded := c.recorded()
		key := collectionKey{recorded, first.branch.entries(), first.tally}
		if c.counter == nil && recorded != "" {
			c.counter = byRecorded[key]
		}
		if c.counter != nil {
			continue
		}
		name := "n" + first.name
		switch {
		// The lists of an RNTuple that has no field for their lengths name one of themselves as their counter.
		case recorded != "" && !isArray[recorded]:
			name = recorded
		case c == largest[first.prefix()]:
			name = "n" + first.prefix()
		}
		b := flatBranch(&branch{name: claim(leafName(name), taken), t: schema.Of(schema.Int32)})
		c.counter = b.leaves[0]
		c.counter.mayCount = true
		byRecorded[key] = c.counter
		needy = append(needy, c)
		t.file.Counters = append(t.file.Counters, t.pathOf(b.name))
	}
	return parallel.Each(t.file.options.Threads, len(needy), func(i int) error { return t.writeCounter(needy[i]) })
}

// writeCounter reads the lengths back from the baskets of the collection's smallest array.
func (t *tree) writeCounter(c *collection) error {
	array := slices.MinFunc(c.arrays, func(a, b *leaf) int { return cmp.Compare(a.item.Width(), b.item.Width()) })
	baskets := array.branch.baskets
	w := t.newBasketWriter(c.counter.branch, 0)
	defer w.release()
	lengths := events.NewColumn(c.counter.item)
	defer lengths.Release()
	for i := range baskets {
		lengths.Reset()
		err := t.file.readLengths(&lengths, &baskets[i], array.plan().Width)
		if err == nil {
			err = w.add(&lengths, 0, int(baskets[i].Len()))
		}
		if err == nil && (baskets[i].End%t.cluster == 0 || i == len(baskets)-1) {
			err = w.flush()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t.pathOf(c.counter.name), err)
		}
	}
	return nil
}

// placeCounters puts the branch of each counter before the first array that it counts, where readers expect it.
func (t *tree) placeCounters() {
	var ordered []*branch
	placed := map[*branch]bool{}
	var place func(b *branch)
	place = func(b *branch) {
		if placed[b] {
			return
		}
		placed[b] = true
		for _, l := range b.leaves {
			if l.counter != nil {
				l.counter.isCounter = true
				place(l.counter.branch)
			}
		}
		ordered = append(ordered, b)
	}
	for _, b := range t.branches {
		place(b)
	}
	t.branches = ordered
}
