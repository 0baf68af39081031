package hdf5io

// Specification III.A.1, "Version 1 B-trees", which index chunks and symbol tables,
// and IV.A.2.t, "The B-tree 'K' Values Message".

const (
	groupNodeType  = 0
	chunkNodeType  = 1
	nodePrefixSize = 24

	// A node has room for 2K children.
	defaultK = 32
	// With fewer, libhdf5 would grow a tree too deep when it appends.
	smallestK = 4
)

// chunk is an entry of the index: a stored chunk in a leaf, and above that a node with its first chunk.
type chunk struct {
	index   int64 // counting all the dataset's chunks, stored or not, the last axis varying fastest
	address int64
	size    uint32
	mask    uint32 // the filters that were skipped
}

// A key has a size, a mask, and an offset along each axis and within the element.
func keySize(rank int) int { return 8 + 8*(rank+1) }

func nodeSize(keySize, children int) int {
	return nodePrefixSize + children*(keySize+addressSize) + keySize
}

// treeSize returns the bytes in the index of a dataset.
func treeSize(rank, chunks, k int) int {
	nodes := 0
	for n := chunks; n > 0; {
		n = (n + 2*k - 1) / (2 * k)
		nodes += n
		if n == 1 {
			break
		}
	}
	return nodes * nodeSize(keySize(rank), 2*k)
}

// chooseK returns the K, one for the whole file, that makes the indexes smallest.
func chooseK(datasets []*DatasetWriter) int {
	best := defaultK
	least := -1
	for k := defaultK; k >= smallestK; k /= 2 {
		size := 0
		for _, d := range datasets {
			size += treeSize(d.rank(), len(d.chunks), k)
		}
		if least < 0 || size < least {
			best = k
			least = size
		}
	}
	return best
}

func encodeBTreeK(k int) []byte {
	const groupInternalK, groupLeafK = 16, 4 // libhdf5's defaults
	return append16(append16(append16([]byte{0}, k), groupInternalK), groupLeafK)
}

// decodeBTreeK returns the K of the indexes of chunks, or 0 if the message is cut short.
func decodeBTreeK(body []byte) int {
	c := cursor{rest: body}
	c.u8() // version
	return c.u16()
}

// treeWriter bulk-loads the index of one dataset, level by level.
type treeWriter struct {
	out               *metadataWriter
	rank, k           int
	chunks, chunkRows int64
}

// write returns the address of the root.
func (t treeWriter) write(entries []chunk) int64 {
	if len(entries) == 0 {
		return undefined
	}
	for level := 0; ; level++ {
		entries = t.writeLevel(level, entries)
		if len(entries) == 1 {
			return entries[0].address
		}
	}
}

// writeLevel returns the entries of the level above.
func (t treeWriter) writeLevel(level int, entries []chunk) (parents []chunk) {
	size := nodeSize(keySize(t.rank), 2*t.k)
	left := int64(undefined)
	for len(entries) > 0 {
		children := entries[:min(len(entries), 2*t.k)]
		entries = entries[len(children):]
		parent := children[0]
		parent.address = t.out.address()
		right := int64(undefined)
		limit := chunk{index: t.chunks}
		if len(entries) > 0 {
			right = parent.address + int64(size)
			limit = entries[0]
		}

		b := append16(append(append(t.out.pending, "TREE"...), chunkNodeType, byte(level)), len(children))
		b = append64(append64(b, left), right)
		for _, child := range children {
			b = append64(t.appendKey(b, child), child.address)
		}
		b = t.appendKey(b, limit)
		t.out.advance(append(b, make([]byte, size-nodeSize(keySize(t.rank), len(children)))...))
		parents = append(parents, parent)
		left = parent.address
	}
	return parents
}

func (t treeWriter) appendKey(b []byte, c chunk) []byte {
	b = append64(le.AppendUint32(le.AppendUint32(b, c.size), c.mask), c.index*t.chunkRows)
	return append(b, make([]byte, 8*t.rank)...)
}

const anyLevel = -1

// treeNode is a node that has been read.
type treeNode struct {
	address     int64
	level       int
	left, right int64  // its siblings
	keys        cursor // which have the children between them
}

func (s *structure) readTreeNode(address int64, wantKind, wantLevel, keySize int) (treeNode, error) {
	c := s.cursor(extent{address, nodePrefixSize})
	c.signature("TREE")
	kind := c.u8()
	level := c.u8()
	children := c.u16()
	left := c.i64()
	right := c.i64()
	if kind != wantKind || wantLevel != anyLevel && (level != wantLevel || children == 0) {
		c.fail(malformed("node of type %d and level %d with %d children", kind, level, children))
	}
	if c.err == nil {
		c = s.cursor(extent{address + nodePrefixSize, int64(nodeSize(keySize, children) - nodePrefixSize)})
	}
	return treeNode{address, level, left, right, c}, c.err
}
