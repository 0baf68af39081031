package rootio

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/rootfile"
	"example.org/root2h5/internal/rootwire"
	"example.org/root2h5/schema"
)

// branchParser turns the objects of a decoded TTree into branches.
type branchParser struct {
	seen   map[rootwire.Value]bool
	leaves map[rootwire.Value]*leaf

	branchCount, leafCount int
}

func newBranchParser() *branchParser {
	return &branchParser{seen: map[rootwire.Value]bool{}, leaves: map[rootwire.Value]*leaf{}}
}

// maxBranchDepth is the most branches that one may lie within. Each adds up to four levels to a type.
const maxBranchDepth = schema.MaxDepth / 4

func parseBranches(tree rootwire.Value) ([]*branch, error) {
	branches, err := newBranchParser().children(tree, 0)
	if tree.Err() != nil {
		return nil, tree.Err()
	}
	return branches, err
}

func (p *branchParser) children(parent rootwire.Value, depth int) ([]*branch, error) {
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

func (p *branchParser) branch(v rootwire.Value, depth int) (b *branch, err error) {
	switch p.branchCount++; {
	case p.seen[v]:
		return nil, errors.New("a branch is listed twice, or lies inside itself")
	case depth > maxBranchDepth:
		return nil, rootfile.Limitf("branches are nested deeper than the limit of %d", maxBranchDepth)
	case p.branchCount > rootwire.MaxBranches:
		return nil, rootfile.Limitf("it has more branches than the limit of %d", rootwire.MaxBranches)
	}
	p.seen[v] = true
	b = &branch{
		name: v.Get("fName").Text(), title: v.Get("fTitle").Text(), kind: v.Class(), id: p.branchCount,
		entries: max(0, v.Get("fEntries").Int()), member: -1,
	}
	b.parseClass(v)
	if err := rootwire.CheckNames(b.name, b.class, b.itemClass); err != nil {
		return nil, err
	}
	if b.firstEntry > math.MaxInt64/2 { // which leaves room to add the entries of its baskets
		return nil, fmt.Errorf("%s: it cannot start at entry %d", b.name, b.firstEntry)
	}
	if b.kind == "TBranchClones" {
		// Its lengths are in a branch that it keeps apart, and that stands for it here.
		lengths, err := p.branch(v.Get("fBranchCount").Deref(), depth+1)
		if err != nil {
			return nil, err
		}
		b.baskets, b.expansion, b.role, b.itemClass = lengths.baskets, lengths.expansion, roleClones, b.class
	} else {
		if err := cmp.Or(p.parseLeaves(b, v), b.parseBaskets(v)); err != nil {
			return nil, fmt.Errorf("%s: %w", b.name, err)
		}
	}
	b.entries = min(b.entries, b.basketsEnd())
	b.children, err = p.children(v, depth+1)
	return b, err
}

// parseClass reads the members that say what objects a branch holds. Which it has depends on its class and age.
func (b *branch) parseClass(v rootwire.Value) {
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
	b.class, b.itemClass, b.elsewhere = text("fClassName"), text("fClonesName"), text("fFileName")
	b.firstEntry = max(0, number("fFirstEntry"))
	version := int(number("fClassVersion"))
	b.version, b.checksum, b.role = max(version, -version), uint32(number("fCheckSum")), int(number("fType"))
	if b.kind == "TBranchElement" {
		b.member = int(number("fID"))
	}
}

func (p *branchParser) parseLeaves(b *branch, v rootwire.Value) error {
	for item := range v.Get("fLeaves").Items() {
		l := p.leaf(item.Deref())
		if l == nil {
			continue
		}
		if p.leafCount++; p.leafCount > rootwire.MaxBranches {
			return rootfile.Limitf("its tree has more leaves than the limit of %d", rootwire.MaxBranches)
		}
		if err := rootwire.CheckNames(l.name); err != nil {
			return err
		}
		l.counter = p.leaf(item.Deref().Get("fLeafCount").Deref())
		l.branch, b.leaves = b, append(b.leaves, l)
	}
	return nil
}

func (p *branchParser) leaf(v rootwire.Value) *leaf {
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
func (b *branch) parseBaskets(v rootwire.Value) error {
	written := int(v.Get("fWriteBasket").Int())
	starts, positions, sizes := v.Get("fBasketEntry").Ints(), v.Get("fBasketSeek").Ints(), v.Get("fBasketBytes").Ints()
	embedded := slices.Collect(v.Get("fBaskets").Items())
	if written < 0 || written > min(len(starts), len(positions), len(sizes)) {
		return errors.New("its table of baskets is too short")
	}
	b.written = written
	b.expansion = max(1, v.Get("fTotBytes").Float()/max(1, v.Get("fZipBytes").Float()))
	next := int64(0)
	for i := range written + 1 {
		l := basketLocation{Range: events.Range{Start: next, End: b.entries}}
		if i < written {
			l.at, l.stored = positions[i], int(sizes[i])
			if i+1 < len(starts) && (i+1 < written || starts[i+1] > starts[i]) {
				l.End = starts[i+1] - starts[0]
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
			b.baskets, next = append(b.baskets, l), l.End
		}
	}
	return nil
}
