package wire

import (
	"sync/atomic"

	"example.org/root2h5/internal/root/rootfile"
	"example.org/root2h5/schema"
)

// Limits on what a file describes, which docs/limits.md states. A file beyond them is refused.
const (
	// maxName leaves room in an HDF5 link for a name whose every byte is percent-encoded.
	maxName = 16 << 10
	// MaxBranches bounds the branches of a tree at all levels, its leaves, and the fields of an RNTuple.
	MaxBranches = 200_000
	// maxTreeMembers keeps many branches from each unfolding one large description.
	maxTreeMembers = 1_000_000
)

// Limits on one product's type. What lies beyond them is kept as opaque bytes.
const (
	// maxNesting counts classes and containers. Each adds at most two levels to a schema type.
	maxNesting = (schema.MaxDepth - 10) / 2
	// MaxMembers counts the members of a class again wherever it is used, by their [Element.Weight].
	MaxMembers = 200_000
)

// Weight is what a member counts as, given the path to it. The work on a member grows with its names.
func (e *Element) Weight(path string) int { return 1 + (len(path)+len(e.TypeName))>>10 }

// CheckNames refuses any name that is too long.
func CheckNames(names ...string) error {
	for _, name := range names {
		if len(name) > maxName {
			return rootfile.Limitf("the name %.40q... has %d bytes, and the limit is %d", name, len(name), maxName)
		}
	}
	return nil
}

// Tally counts the members of all the products of one tree. It is safe for concurrent use.
type Tally struct{ members atomic.Int64 }

// Update replaces the count of one product, which starts at 0, and fails if the tree then has too many.
func (t *Tally) Update(counted *int, members int) error {
	total := t.members.Add(int64(members - *counted))
	*counted = members
	if total > maxTreeMembers {
		return rootfile.Limitf("the classes of its tree unfold to more members than the limit of %d", maxTreeMembers)
	}
	return nil
}
