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
	// totalBytes is the uncompressed size of the baskets on disk, and expansion is its ratio to their stored size.
	totalBytes int64
	expansion  float64
	// elsewhere is the name of the file that holds the baskets, if it is not this one.
	elsewhere string

	// The other fields are for branches that hold objects.

	// class is the class of the branch's objects or, if the branch holds a member, the class that has the member.
	class    string
	version  int
	checksum uint32
	// member is the index of the member in the class, and is negative if the branch holds whole objects.
	member int
	role   int
	// parentClass is the class of the object that the branch above holds.
	parentClass string
	// itemClass is the class of the items of a split collection.
	itemClass string
	// code is ROOT's number for the way that the member is written, and counter names the branch that has its lengths.
	code    int
	counter string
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
	if !yield(b) {
		return false
	}
	for _, child := range b.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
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

// estimate returns about how many bytes a basket holds. It sizes batches, so it counts a byte for each entry,
// which keeps a false count from making a batch huge.
func (b *branch) estimate(l *basketLocation) int64 {
	return max(l.Len(), int64(min(float64(l.stored)*b.expansion, math.MaxInt32))+int64(len(l.embedded)))
}

func (b *branch) stream() events.Stream {
	stream := make(events.Stream, len(b.baskets))
	for i := range b.baskets {
		l := &b.baskets[i]
		stream[i] = events.Segment{End: l.End, At: l.at, Stored: int64(l.stored), Bytes: b.estimate(l)}
		if b.elsewhere != "" {
			stream[i].At = 0 // the position may be in another file
		}
	}
	return stream
}
