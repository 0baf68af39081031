package rootio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/internal/root/wire"
	"example.org/root2h5/schema"
)

// branchParser turns the objects of a decoded TTree into branches.
type branchParser struct {
	file   *File
	seen   map[wire.Value]bool
	leaves map[wire.Value]*leaf

	branchCount, leafCount int
}

func newBranchParser(f *File) *branchParser {
	return &branchParser{file: f, seen: map[wire.Value]bool{}, leaves: map[wire.Value]*leaf{}}
}

// maxBranchDepth is the most branches that one may lie within. Each adds up to four levels to a type.
const maxBranchDepth = schema.MaxDepth / 4

// maxEntry is the greatest entry at which a branch may start. It leaves room to add the entries of its baskets.
const maxEntry = math.MaxInt64 / 2

func (f *File) parseBranches(tree wire.Value) ([]*branch, error) {
	branches, err := newBranchParser(f).children(tree, 0)
	if tree.Err() != nil {
		return nil, tree.Err()
	}
	return branches, err
}

func (p *branchParser) children(parent wire.Value, depth int) ([]*branch, error) {
	var branches []*branch
	for item := range parent.Get("fBranches").Items() {
		if v := item.Deref(); !v.IsNull() {
			b, err := p.branch(v, depth)
			if err != nil {
				return nil, err
			}
			branches = append(branches, b)
		}
	}
	return branches, nil
}

func (p *branchParser) branch(v wire.Value, depth int) (b *branch, err error) {
	p.branchCount++
	switch {
	case p.seen[v]:
		return nil, errors.New("a branch is listed twice, or lies inside itself")
	case depth > maxBranchDepth:
		return nil, rootfile.Limitf("branches are nested deeper than the limit of %d", maxBranchDepth)
	case p.branchCount > wire.MaxBranches:
		return nil, rootfile.Limitf("it has more branches than the limit of %d", wire.MaxBranches)
	}
	p.seen[v] = true
	b = &branch{
		name: v.Get("fName").Text(), title: v.Get("fTitle").Text(), kind: v.Class(), id: p.branchCount,
		member: -1,
	}
	b.parseClass(v)
	if err := wire.CheckNames(b.name, b.class, b.itemClass); err != nil {
		return nil, err
	}
	if b.firstEntry > maxEntry {
		return nil, fmt.Errorf("%s: it cannot start at entry %d", b.name, b.firstEntry)
	}
	if b.kind == "TBranchClones" {
		// A TBranchClones keeps the lengths of its arrays in a separate branch, whose baskets become its own here.
		lengths, err := p.branch(v.Get("fBranchCount").Deref(), depth+1)
		if err != nil {
			return nil, err
		}
		b.baskets = lengths.baskets
		b.expansion = lengths.expansion
		b.role = roleClones
		b.itemClass = b.class
		b.end = lengths.end
	} else if err := cmp.Or(p.parseLeaves(b, v), p.parseBaskets(b, v)); err != nil {
		return nil, fmt.Errorf("%s: %w", b.name, err)
	}
	b.children, err = p.children(v, depth+1)
	return b, err
}

// parseClass reads the members that say what objects a branch holds. Which it has depends on its class and age.
func (b *branch) parseClass(v wire.Value) {
	text := func(name string) string {
		if !v.Has(name) {
			return ""
		}
		return v.Get(name).Text()
	}
	number := func(name string) int64 {
		if !v.Has(name) {
			return 0
		}
		return v.Get(name).Int()
	}
	b.class = text("fClassName")
	b.parentClass = text("fParentName")
	b.itemClass = text("fClonesName")
	b.elsewhere = text("fFileName")
	b.firstEntry = max(0, number("fFirstEntry"))
	version := int(number("fClassVersion"))
	b.version = max(version, -version)
	b.checksum = uint32(number("fCheckSum"))
	b.role = int(number("fType"))
	if b.kind == "TBranchElement" {
		b.member = int(number("fID"))
		b.code = int(number("fStreamerType"))
		// In a split collection, the first counter is the collection and the second is the member's own.
		for _, name := range []string{"fBranchCount", "fBranchCount2"} {
			if v.Has(name) && v.Get(name).Type() == schema.Pointer && v.Get(name).Deref().Has("fName") {
				b.counter = v.Get(name).Deref().Get("fName").Text()
			}
		}
	}
}

func (p *branchParser) parseLeaves(b *branch, v wire.Value) error {
	for item := range v.Get("fLeaves").Items() {
		l := p.leaf(item.Deref())
		if l == nil {
			continue
		}
		p.leafCount++
		if p.leafCount > wire.MaxBranches {
			return rootfile.Limitf("its tree has more leaves than the limit of %d", wire.MaxBranches)
		}
		if err := wire.CheckNames(l.name); err != nil {
			return err
		}
		l.counter = p.leaf(item.Deref().Get("fLeafCount").Deref())
		l.branch = b
		b.leaves = append(b.leaves, l)
	}
	return nil
}

func (p *branchParser) leaf(v wire.Value) *leaf {
	if v.IsNull() {
		return nil
	}
	if l := p.leaves[v]; l != nil {
		return l
	}
	l := &leaf{
		name: v.Get("fName").Text(), title: v.Get("fTitle").Text(), class: v.Class(),
		length: max(1, int(v.Get("fLen").Int())), unsigned: v.Get("fIsUnsigned").Int() != 0,
	}
	l.namesClass = l.class == "TLeafObject" && (!v.Has("fVirtual") || v.Get("fVirtual").Int() != 0)
	p.leaves[v] = l
	return l
}

// parseBaskets reads the table of baskets: those on disk, then the one still being filled when the tree was saved.
func (p *branchParser) parseBaskets(b *branch, v wire.Value) error {
	written := int(v.Get("fWriteBasket").Int())
	starts := v.Get("fBasketEntry").Ints()
	positions := v.Get("fBasketSeek").Ints()
	sizes := v.Get("fBasketBytes").Ints()
	embedded := slices.Collect(v.Get("fBaskets").Items())
	if written < 0 || written > min(len(starts), len(positions), len(sizes)) {
		return errors.New("its table of baskets is too short")
	}
	b.written = written
	b.totalBytes = v.Get("fTotBytes").Int()
	b.expansion = max(1, v.Get("fTotBytes").Float()/max(1, v.Get("fZipBytes").Float()))
	first := b.firstEntry
	if len(starts) > 0 {
		first = starts[0]
	}
	if first < 0 || first > maxEntry {
		return fmt.Errorf("it cannot start at entry %d", first)
	}
	entries := max(0, min(v.Get("fEntries").Int(), maxEntry))
	next := first
	b.baskets = make([]basketLocation, 0, written+1)
	for i := range written + 1 {
		l := basketLocation{Range: events.Range{Start: next, End: first + entries}}
		if i < written {
			l.at = positions[i]
			l.stored = int(sizes[i])
			if i+1 < len(starts) && (i+1 < written || starts[i+1] > starts[i]) {
				l.End = starts[i+1]
			}
		}
		if l.at == 0 && i < len(embedded) && !embedded[i].Deref().IsNull() {
			l.embedded = embedded[i].Deref().Opaque()
			l.End = next + int64(embeddedEntries(l.embedded))
		}
		switch {
		case l.End < l.Start && i < written:
			return errors.New("its baskets are out of order")
		case l.End <= l.Start || i == written && l.embedded == nil:
		case l.Len() > math.MaxInt32 || l.stored < 0:
			return fmt.Errorf("its basket %d cannot have %d entries in %d bytes", i, l.Len(), l.stored)
		default:
			b.baskets = append(b.baskets, l)
			next = l.End
		}
	}
	return p.findGaps(b, next-first-entries)
}

// findGaps sets the end of a branch. Its table of baskets may span an excess of entries, which the branch lacks.
// The table says only where each basket starts, so the baskets' keys have to show which baskets end early.
func (p *branchParser) findGaps(b *branch, excess int64) error {
	const longestKey = 16 << 10
	for i := 0; i < len(b.baskets) && excess > 0; i++ {
		l := &b.baskets[i]
		// Damage is left to show when the basket is read, which spares the other branches.
		if l.embedded != nil || p.file.bytes.Check(l.at, int64(l.stored)) != nil {
			continue
		}
		key, err := p.file.readUpTo(l.at, min(l.stored, longestKey))
		if err != nil {
			return err
		}
		c := wire.NewCursor(key)
		_, header := readBasketKey(c)
		gap := l.Len() - int64(header.entries)
		if c.Err() == nil && 0 < gap && gap <= excess {
			l.End -= gap
			excess -= gap
		}
	}
	b.baskets = slices.DeleteFunc(b.baskets, func(l basketLocation) bool { return l.Len() == 0 })
	b.end = b.basketsEnd() - max(0, excess)
	return nil
}
