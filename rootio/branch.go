package rootio

import (
	"iter"
	"math"
	"slices"

	"example.org/root2h5/events"
)

// branch is a TBranch of any class.
type branch struct {
	name, title string
	kind        string // TBranch, TBranchElement, ...
	// id tells branches of one name apart.
	id int
	// The branch has no values before firstEntry, nor from end on, which may be before or after the end of the tree.
	// All entries are numbered as the tree's.
	firstEntry, end int64
	// baskets are in order. They leave gaps where hadd has joined branches that did not span their trees.
	baskets []basketLocation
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
		return b.firstEntry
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

// basketOf returns the index of the basket that holds an entry, if any does.
func (b *branch) basketOf(entry int64) (index int, found bool) {
	i, _ := slices.BinarySearchFunc(b.baskets, entry, func(l basketLocation, entry int64) int {
		if l.End <= entry {
			return -1
		}
		return 1
	})
	return i, i < len(b.baskets) && b.baskets[i].Start <= entry
}

func (b *branch) stream() events.Stream {
	stream := make(events.Stream, len(b.baskets))
	for i, l := range b.baskets {
		// Batches are sized by this, so a count of entries that is false must not make one large.
		estimate := int64(min(float64(l.stored)*b.expansion, math.MaxInt32)) + int64(len(l.embedded))
		stream[i] = events.Segment{End: l.End, At: l.at, Stored: int64(l.stored), Bytes: max(estimate, l.Len())}
	}
	return stream
}
