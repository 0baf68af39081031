package hdf5io

import "slices"

// Specification III.A.1, "Version 1 B-trees", of the type that indexes chunks,
// and IV.A.2.t, "The B-tree 'K' Values Message".

const (
	chunkNodeType  = 1
	nodePrefixSize = 24

	// A node has room for 2K children.
	defaultK = 32
	// With fewer, libhdf5 would grow a tree too deep when it appends.
	smallestK = 4
)

// chunk is an entry of the index: a stored chunk in a leaf, and above that a node with its first chunk.
type chunk struct {
	row     int64
	address int64
	size    uint32
	mask    uint32 // the filters that were skipped
}

// A key has a size, a mask, and an offset along each axis and within the element.
func keySize(rank int) int { return 8 + 8*(rank+1) }

func nodeSize(rank, children int) int {
	return nodePrefixSize + children*(keySize(rank)+addressSize) + keySize(rank)
}

// treeSize returns the bytes in the index of a dataset.
func treeSize(rank, chunks, k int) int {
	nodes := 0
	for n := chunks; n > 0; {
		n = (n + 2*k - 1) / (2 * k)
		if nodes += n; n == 1 {
			break
		}
	}
	return nodes * nodeSize(rank, 2*k)
}

// chooseK returns the K, one for the whole file, that makes the indexes smallest.
func chooseK(datasets []*DatasetWriter) int {
	best, least := defaultK, -1
	for k := defaultK; k >= smallestK; k /= 2 {
		size := 0
		for _, d := range datasets {
			size += treeSize(d.rank(), len(d.chunks), k)
		}
		if least < 0 || size < least {
			best, least = k, size
		}
	}
	return best
}

func encodeBTreeK(k int) []byte {
	const groupInternalK, groupLeafK = 16, 4 // libhdf5's defaults
	return append16(append16(append16([]byte{0}, k), groupInternalK), groupLeafK)
}

// treeWriter bulk-loads the index of one dataset, level by level.
type treeWriter struct {
	out     *metadataWriter
	rank, k int
	endRow  int64 // where the last chunk ends
}

// write returns the address of the root.
func (t treeWriter) write(entries []chunk) int64 {
	if len(entries) == 0 {
		return undefined
	}
	for level := 0; ; level++ {
		if entries = t.writeLevel(level, entries); len(entries) == 1 {
			return entries[0].address
		}
	}
}

// writeLevel returns the entries of the level above.
func (t treeWriter) writeLevel(level int, entries []chunk) (parents []chunk) {
	size := nodeSize(t.rank, 2*t.k)
	left := int64(undefined)
	for len(entries) > 0 {
		children := entries[:min(len(entries), 2*t.k)]
		entries = entries[len(children):]
		parent := children[0]
		parent.address = t.out.address()
		right, limit := int64(undefined), chunk{row: t.endRow}
		if len(entries) > 0 {
			right, limit = parent.address+int64(size), entries[0]
		}

		b := append16(append(append(t.out.pending, "TREE"...), chunkNodeType, byte(level)), len(children))
		b = append64(append64(b, left), right)
		for _, child := range children {
			b = append64(t.appendKey(b, child), child.address)
		}
		b = t.appendKey(b, limit)
		t.out.advance(append(b, make([]byte, size-nodeSize(t.rank, len(children)))...))
		parents, left = append(parents, parent), parent.address
	}
	return parents
}

func (t treeWriter) appendKey(b []byte, c chunk) []byte {
	b = append64(le.AppendUint32(le.AppendUint32(b, c.size), c.mask), c.row)
	return append(b, make([]byte, 8*t.rank)...)
}

// treeReader lists the chunks of one dataset. These nodes have no checksum, so it checks all that it can.
// Levels must fall and rows must rise, which also rules out visiting a node twice.
type treeReader struct {
	file      *File
	rank      int
	chunkRows int64
	chunks    []chunk
}

const anyLevel = -1

// read adds the chunks under a node, which must start in rows [first, limit).
func (t *treeReader) read(address int64, level int, first, limit int64) error {
	level, c, err := t.readNode(address, level)
	if err != nil {
		return at("chunk index", address, err)
	}
	entry, aligned := t.decodeKey(&c)
	for len(c.rest) > 0 {
		entry.address = c.i64()
		next, nextAligned := t.decodeKey(&c)
		end := next.row
		if !nextAligned {
			end++ // libhdf5 may close a node with a key inside the last chunk
		}
		if level > 0 {
			err = t.read(entry.address, level-1, max(first, entry.row), min(limit, end))
		} else {
			err = at("chunk index", address, t.add(entry, aligned && first <= entry.row && entry.row < min(limit, end)))
		}
		if err != nil {
			return err
		}
		entry, aligned = next, nextAligned
	}
	return nil
}

// readNode returns a node's level, and a cursor on its keys and children.
func (t *treeReader) readNode(address int64, wantLevel int) (int, cursor, error) {
	prefix, err := t.file.read(extent{address, nodePrefixSize})
	c := cursor{rest: prefix, err: err}
	c.signature("TREE")
	kind, level, children := c.u8(), c.u8(), c.u16()
	if kind != chunkNodeType || wantLevel != anyLevel && (level != wantLevel || children == 0) {
		c.fail(malformed("node of type %d and level %d with %d children", kind, level, children))
	}
	if c.err != nil {
		return 0, c, c.err
	}
	body, err := t.file.read(extent{address + nodePrefixSize, int64(nodeSize(t.rank, children) - nodePrefixSize)})
	return level, cursor{rest: body}, err
}

// decodeKey also reports whether the key lies at the start of a row.
func (t *treeReader) decodeKey(c *cursor) (chunk, bool) {
	key := chunk{size: uint32(c.u32()), mask: uint32(c.u32()), row: c.i64()}
	return key, !slices.ContainsFunc(c.take(8*t.rank), func(b byte) bool { return b != 0 })
}

func (t *treeReader) add(c chunk, withinKeys bool) error {
	if n := len(t.chunks); !withinKeys || c.row%t.chunkRows != 0 || n > 0 && c.row <= t.chunks[n-1].row {
		return malformed("the chunk at row %d is out of place", c.row)
	}
	t.chunks = append(t.chunks, c)
	return t.file.check(extent{c.address, int64(c.size)})
}
