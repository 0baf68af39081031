package hdf5io

import "math/bits"

// Specification III.A.2, "Version 2 B-trees".

const (
	tree2HeaderSize   = 38
	tree2NodeOverhead = 10 // signature, version, type and checksum
	// A node above the leaves has two children or more, so no file holds a deeper tree.
	maxTree2Depth = 64
)

// recordType is a kind of tree, as the file numbers it, and the size of its records.
type recordType struct{ id, size int }

// tree2Reader lists the records of a tree.
type tree2Reader struct {
	structure
	recordType
	countSize    int   // the bytes that say how many records a child has
	pointerSizes []int // the bytes for each child of a node, by the node's depth
	records      [][]byte
}

// readRecords returns the records of a tree, in order.
func (f *File) readRecords(address int64, t recordType) ([][]byte, error) {
	r := tree2Reader{structure: f.structure(), recordType: t}
	c := r.readBlock(extent{address, tree2HeaderSize}, "BTHD")
	nodeSize := c.u32()
	recordSize := c.u16()
	depth := c.u16()
	c.take(2) // when to split and when to merge
	root := c.i64()
	count := c.u16()
	if recordSize != t.size || nodeSize < tree2NodeOverhead+t.size || depth > maxTree2Depth {
		c.fail(malformed("depth %d, with nodes of %d bytes and records of %d", depth, nodeSize, recordSize))
	}
	if c.err == nil && root != undefined {
		r.measure(nodeSize, depth)
		c.err = r.readNode(root, depth, count)
	}
	return r.records, at("B-tree", address, c.err)
}

func (r *tree2Reader) readBlock(e extent, signature string) cursor {
	c := r.checked(e, signature)
	c.version("version 2 B-tree", 0, 0)
	id := c.u8()
	if id != r.id {
		c.fail(malformed("records of type %d instead of %d", id, r.id))
	}
	return c
}

// measure works out the widths of the counts, which are the least that a full tree would need.
func (r *tree2Reader) measure(nodeSize, depth int) {
	width := func(n int) int { return (bits.Len(uint(n)) + 7) / 8 }
	room := nodeSize - tree2NodeOverhead
	below := room / r.size // the records in a full subtree
	r.countSize = width(below)
	r.pointerSizes = []int{0}
	for level := range depth {
		pointer := addressSize + r.countSize
		if level > 0 {
			pointer += width(below)
		}
		records := (room - pointer) / (r.size + pointer)
		r.pointerSizes = append(r.pointerSizes, pointer)
		below = records + (records+1)*below
	}
}

func (r *tree2Reader) readNode(address int64, depth, count int) error {
	signature := "BTLF"
	pointerSize := r.pointerSizes[depth]
	if depth > 0 {
		signature = "BTIN"
	}
	c := r.readBlock(extent{address, int64(tree2NodeOverhead + count*r.size + (count+1)*pointerSize)}, signature)
	records := c.take(count * r.size)
	for i := 0; c.err == nil && i <= count; i++ {
		if depth > 0 {
			child := cursor{rest: c.take(pointerSize)}
			c.err = r.readNode(child.i64(), depth-1, int(child.number(r.countSize)))
		}
		if i < count {
			r.records = append(r.records, records[i*r.size:][:r.size])
		}
	}
	return c.err
}
