package hdf5io

import "bytes"

// Specification IV.A.2.r, "The Symbol Table Message", III.B, "Group Symbol Table Nodes",
// III.C, "Symbol Table Entry", and III.D, "Local Heaps": the first form of groups.

const (
	symbolNodePrefixSize = 8
	symbolSize           = 40
	localHeapPrefixSize  = 32

	symbolIsSoftLink = 2
)

// symbolReader lists the links of one group.
type symbolReader struct {
	structure
	heap  []byte // names and the targets of soft links
	links named[link]
}

func (f *File) readSymbolTable(c *cursor) (named[link], error) {
	tree := c.i64()
	heap := c.i64()
	if c.err != nil {
		return named[link]{}, c.err
	}
	r := symbolReader{structure: f.structure()}
	if err := r.readHeap(heap); err != nil {
		return r.links, at("local heap", heap, err)
	}
	// The heap's bytes are counted again as names are read from it, so the count starts over.
	r.structure = f.structure()
	err := r.readNode(tree, anyLevel)
	return r.links, err
}

func (r *symbolReader) readHeap(address int64) (err error) {
	c := r.cursor(extent{address, localHeapPrefixSize})
	c.signature("HEAP")
	c.version("local heap", 0, 0)
	c.take(3)
	size := c.i64()
	c.i64() // the head of the free list
	data := c.i64()
	if c.err != nil {
		return c.err
	}
	r.heap, err = r.read(extent{data, size})
	return err
}

func (r *symbolReader) readNode(address int64, level int) error {
	const keySize = 8
	node, err := r.readTreeNode(address, groupNodeType, level, keySize)
	if err != nil {
		return at("group index", address, err)
	}
	c := &node.keys
	c.take(keySize)
	for err == nil && len(c.rest) > 0 {
		child := c.i64()
		c.take(keySize)
		if node.level > 0 {
			err = r.readNode(child, node.level-1)
		} else {
			err = at("symbol table", child, r.readSymbols(child))
		}
	}
	return err
}

func (r *symbolReader) readSymbols(address int64) error {
	c := r.cursor(extent{address, symbolNodePrefixSize})
	c.signature("SNOD")
	c.version("symbol table node", 1, 1)
	c.u8()
	count := c.u16()
	if c.err != nil {
		return c.err
	}
	c = r.cursor(extent{address + symbolNodePrefixSize, int64(count) * symbolSize})
	for len(c.rest) > 0 {
		l := r.decodeSymbol(&c)
		addDistinct(&c, &r.links, l.name, l)
	}
	return c.err
}

func (r *symbolReader) decodeSymbol(c *cursor) link {
	l := link{name: r.text(c, c.i64()), address: c.i64()}
	cached := c.u32()
	c.u32() // reserved
	target := c.u32()
	c.take(12)
	if cached == symbolIsSoftLink {
		l.kind = softLink
		l.target = r.text(c, int64(target))
	}
	l.check(c)
	return l
}

// text returns a string of the heap, or else fails c.
func (r *symbolReader) text(c *cursor, offset int64) string {
	text, _, ended := bytes.Cut(r.heap[min(uint64(offset), uint64(len(r.heap))):], []byte{0})
	if !ended {
		c.fail(malformed("no name at offset %d of the local heap", offset))
	} else if err := r.count(int64(len(text))); err != nil {
		c.fail(err)
	}
	return string(text)
}
