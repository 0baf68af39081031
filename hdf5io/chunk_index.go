package hdf5io

import (
	"cmp"
	"math"
	"slices"
)

// readIndex checks the shape of a chunk and lists the chunks.
func (d *Dataset) readIndex() error {
	rank := len(d.shape)
	dims := d.layout.chunk
	if rank == 0 || len(dims) != rank+1 || dims[rank] != int64(d.datatype.size) {
		return malformed("chunks of shape %v in a dataset of %v and shape %v", dims, d.datatype, d.shape)
	}
	var ok bool
	d.chunkSize, ok = byteSize(d.datatype.Datatype, dims[:rank])
	if !ok || d.chunkSize == 0 || d.chunkSize > math.MaxUint32 {
		return malformed("chunks of shape %v", dims[:rank])
	}
	if d.layout.place.address == undefined {
		return nil
	}
	tree := indexReader{structure: d.file.structure(), shape: d.shape, steps: dims}
	if err := tree.read(d.layout.place.address); err != nil {
		return err
	}
	d.chunks = tree.chunks
	var err error
	d.storedSize, err = disjointSize(d.chunks)
	return err
}

// disjointSize adds up the sizes of chunks. They must not overlap: a damaged address
// that leads to another chunk would pass that chunk's checksum.
func disjointSize(chunks []chunk) (int64, error) {
	byAddress := slices.Clone(chunks)
	slices.SortFunc(byAddress, func(a, b chunk) int { return cmp.Compare(a.address, b.address) })
	var size, end int64
	for _, c := range byAddress {
		if c.address < end {
			return 0, malformed("chunks overlap at byte %d", c.address)
		}
		size += int64(c.size)
		end = c.address + int64(c.size)
	}
	return size, nil
}

// position is an offset along each axis and within the element. Keys are in the lexical order of these.
type position []int64

func (p position) before(other position) bool { return slices.Compare(p, other) < 0 }

// indexReader lists the chunks of one dataset. The nodes of the index have no checksum, so the reader checks every field.
// That includes the fields that only libhdf5 uses: the keys that lead to no chunk, and the pointers to siblings.
type indexReader struct {
	structure
	shape []int64
	// steps has the shape of a chunk, then the size of an element.
	steps  []int64
	chunks []chunk
	latest []treeNode // the last node read on each level
}

func (r *indexReader) read(root int64) error {
	if err := r.readNode(root, anyLevel, position{0}, position{math.MaxInt64}); err != nil {
		return err
	}
	for _, last := range r.latest {
		if last.right != undefined {
			return at("chunk index", last.address, errSiblings)
		}
	}
	return nil
}

var errSiblings = malformed("a node's sibling is not the node beside it")

// checkSiblings checks that a node and the one before it on its level lead to each other.
func (r *indexReader) checkSiblings(node treeNode) error {
	for len(r.latest) <= node.level {
		r.latest = append(r.latest, treeNode{address: undefined})
	}
	before := r.latest[node.level]
	if node.left != before.address || before.address != undefined && before.right != node.address {
		return errSiblings
	}
	r.latest[node.level] = node
	return nil
}

// readNode adds the chunks under a node, which must start from first on and before limit.
func (r *indexReader) readNode(address int64, level int, first, limit position) error {
	node, err := r.readTreeNode(address, chunkNodeType, level, keySize(len(r.shape)))
	if err == nil {
		err = r.checkSiblings(node)
	}
	if err != nil {
		return at("chunk index", address, err)
	}
	c := &node.keys
	start := make(position, len(r.steps))
	end := make(position, len(r.steps))
	entry := r.decodeKey(c, start)
	for len(c.rest) > 0 {
		entry.address = c.i64()
		next := r.decodeKey(c, end)
		switch {
		case c.err != nil:
		case start.before(first) || !start.before(limit) || !start.before(end):
			err = at("chunk index", address, outOfPlace(start))
		case node.level == 0:
			err = at("chunk index", address, r.add(entry, start))
		case end.before(limit):
			err = r.readNode(entry.address, node.level-1, start, end)
		default:
			err = r.readNode(entry.address, node.level-1, start, limit)
		}
		if err != nil {
			return err
		}
		entry = next
		start, end = end, start
	}
	return at("chunk index", address, c.err)
}

func (r *indexReader) decodeKey(c *cursor, into position) chunk {
	key := chunk{size: uint32(c.u32()), mask: uint32(c.u32())}
	for i, step := range r.steps {
		into[i] = c.i64()
		if into[i] < 0 || into[i]%step != 0 {
			c.fail(malformed("a key at offset %d, where chunks are %d apart", into[i], step))
		}
	}
	return key
}

func (r *indexReader) add(c chunk, start position) error {
	for i, length := range r.shape {
		if start[i] >= length {
			return outOfPlace(start)
		}
		c.index = c.index*chunksAlong(length, r.steps[i]) + start[i]/r.steps[i]
	}
	if start[len(r.shape)] != 0 {
		return outOfPlace(start)
	}
	r.chunks = append(r.chunks, c)
	return r.file.check(extent{c.address, int64(c.size)})
}

func outOfPlace(start position) error {
	return malformed("the chunk at %v is out of place", start[:len(start)-1])
}
