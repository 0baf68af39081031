package mpi

import "slices"

// fanOut trades rounds, which are slow on a file system, against the traffic of one rank.
const fanOut = 32

// A span is a subtree: the ranks from its root up to end. Subtrees are runs of ranks so that Scan and Gather keep their order.
type span struct{ root, end int }

// children divides the ranks below the root evenly.
func (s span) children() []span {
	first := s.root + 1
	below := s.end - s.root - 1
	spans := make([]span, min(below, fanOut))
	for i := range spans {
		spans[i] = span{first + below*i/len(spans), first + below*(i+1)/len(spans)}
	}
	return spans
}

// A node is a rank's position in the tree.
type node struct {
	parent   int // not used by rank 0
	children []span
}

func locate(rank, size int) node {
	var parent int
	s := span{0, size}
	for s.root != rank {
		children := s.children()
		parent = s.root
		s = children[slices.IndexFunc(children, func(c span) bool { return rank < c.end })]
	}
	return node{parent, s.children()}
}

// neighbours returns the parent, if any, and the children.
func (c *comm) neighbours() (ranks []int) {
	if c.rank != 0 {
		ranks = append(ranks, c.tree.parent)
	}
	for _, child := range c.tree.children {
		ranks = append(ranks, child.root)
	}
	return ranks
}
