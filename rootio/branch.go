package rootio

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/rootfile"
	"example.org/root2h5/internal/rootwire"
	"example.org/root2h5/schema"
)

// branch is a TBranch of any class.
type branch struct {
	name, title string
	kind        string // TBranch, TBranchElement, ...
	// id tells branches of one name apart.
	id int
	// entries counts those in the branch's own baskets, which may be more or fewer than the tree's.
	entries int64
	// firstEntry is the entry of the tree that is this branch's entry 0.
	firstEntry int64
	baskets    []basketLocation
	// written counts the baskets on disk, empty ones included.
	written  int
	leaves   []*leaf
	children []*branch
	// expansion is the ratio of uncompressed to stored bytes.
	expansion float64
	// elsewhere is the name of the file that holds the baskets, if it is not this one.
	elsewhere string

	// The rest is for branches that hold objects: the class that the branch is, or is a member of,
	class    string
	version  int
	checksum uint32
	// the member's index in the class, or a negative number for a whole object,
	member int
	role   int
	// and, for a split collection, the class of its items.
	itemClass string
}

// Roles of a TBranchElement, its fType.
const (
	roleOwnStreamer = -1
	roleBase        = 1
	roleClones      = 3
	roleContainer   = 4
)

// basketLocation says where some entries of a branch are.
type basketLocation struct {
	events.Range
	at     int64
	stored int
	// embedded is the basket itself, if it is inside the tree's record.
	embedded []byte
}

type leaf struct {
	name, title, class string
	// length is the number of values in an entry or, with a counter, for each count.
	length   int
	unsigned bool
	// namesClass marks a TLeafObject whose entries start with the name of their class.
	namesClass bool
	counter    *leaf
	branch     *branch
}

func (b *branch) isCollection() bool { return b.role == roleClones || b.role == roleContainer }

// holdsData tells a branch that has entries of its own from one that only groups others.
func (b *branch) holdsData() bool {
	return len(b.baskets) > 0 || len(b.children) == 0 || b.isCollection()
}

// basketsEnd returns the entry after the last one that is in a basket.
func (b *branch) basketsEnd() int64 {
	if len(b.baskets) == 0 {
		return 0
	}
	return b.baskets[len(b.baskets)-1].End
}

// all yields b and every branch below it.
func (b *branch) all() iter.Seq[*branch] {
	return func(yield func(*branch) bool) { b.walk(yield) }
}

func (b *branch) walk(yield func(*branch) bool) bool {
	return yield(b) && !slices.ContainsFunc(b.children, func(child *branch) bool { return !child.walk(yield) })
}

// basketOf returns the index of the basket that holds an entry, which is less than b.entries.
func (b *branch) basketOf(entry int64) int {
	i, _ := slices.BinarySearchFunc(b.baskets, entry, func(l basketLocation, entry int64) int {
		if l.End <= entry {
			return -1
		}
		return 1
	})
	return i
}

func (b *branch) stream() events.Stream {
	stream := make(events.Stream, len(b.baskets))
	for i, l := range b.baskets {
		// Batches are sized by this, so a count of entries that is false must not make one large.
		estimate := int64(min(float64(l.stored)*b.expansion, math.MaxInt32)) + int64(len(l.embedded))
		stream[i] = events.Segment{End: b.firstEntry + l.End, At: l.at, Stored: int64(l.stored), Bytes: max(estimate, l.Len())}
	}
	return stream
}

// branchParser turns the objects of a decoded TTree into branches.
type branchParser struct {
	seen   map[rootwire.Value]bool
	leaves map[rootwire.Value]*leaf
	// listed counts the leaves of all branches.
	listed int
}

// maxBranchDepth is the most branches that one may lie within. Each adds up to four levels to a type.
const maxBranchDepth = schema.MaxDepth / 4

func parseBranches(tree rootwire.Value) ([]*branch, error) {
	p := branchParser{seen: map[rootwire.Value]bool{}, leaves: map[rootwire.Value]*leaf{}}
	branches, err := p.children(tree, 0)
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
	switch {
	case p.seen[v]:
		return nil, errors.New("a branch is listed twice, or lies inside itself")
	case depth > maxBranchDepth:
		return nil, rootfile.Limitf("branches are nested deeper than the limit of %d", maxBranchDepth)
	case len(p.seen) == rootwire.MaxBranches:
		return nil, rootfile.Limitf("it has more branches than the limit of %d", rootwire.MaxBranches)
	}
	p.seen[v] = true
	b = &branch{
		name: v.Get("fName").Text(), title: v.Get("fTitle").Text(), kind: v.Class(), id: len(p.seen),
		entries: max(0, v.Get("fEntries").Int()), member: -1,
	}
	b.parseClass(v)
	if err := rootwire.CheckNames(b.name, b.class, b.itemClass); err != nil {
		return nil, err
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
		if p.listed++; p.listed > rootwire.MaxBranches {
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
