package hdf5io

import "bytes"

// Specification II.A, "Format Signature and Superblock". Version 2 is written.

const (
	fileSignature  = "\x89HDF\r\n\x1a\n"
	superblockSize = 48
	addressSize    = 8

	longestSuperblock = 100 // version 1
	smallestUserBlock = 512
)

type superblock struct {
	extension int64 // the address of an object header with settings for the whole file
	end       int64 // the first address that is not in use
	root      int64
}

func (s superblock) encode() []byte {
	b := append([]byte(fileSignature), 2, addressSize, addressSize, 0)
	b = append64(b, 0) // base address
	b = append64(b, s.extension)
	b = append64(b, s.end)
	b = append64(b, s.root)
	return appendChecksum(b, 0)
}

// readSuperblock finds the superblock, and narrows the file to the addresses that are in use.
func (f *File) readSuperblock() (superblock, error) {
	for start := int64(0); 0 <= start && start < f.size; start = max(2*start, smallestUserBlock) {
		b, err := f.readUpTo(start, longestSuperblock)
		if err != nil {
			return superblock{}, err
		}
		if !bytes.HasPrefix(b, []byte(fileSignature)) {
			continue
		}
		s, err := decodeSuperblock(b)
		if err == nil && (s.end < 0 || s.end > f.size-start) {
			err = malformed("the file is cut short, at %d of %d bytes", f.size, uint64(start+s.end))
		}
		f.base, f.size = start, s.end
		return s, err
	}
	return superblock{}, malformed("no %q signature", fileSignature)
}

func decodeSuperblock(b []byte) (superblock, error) {
	c := cursor{rest: b[len(fileSignature):]}
	version := c.version("superblock", 0, 3)
	if version < 2 {
		s := decodeOldSuperblock(&c, version)
		return s, c.err
	}
	checkWidths(&c)
	c.u8() // consistency flags
	if _, err := stripChecksum(b[:min(len(b), superblockSize)], lookup3); err != nil {
		c.fail(at("superblock", 0, err))
	}
	// The end alone counts from the start of the file as it was written, and not from the base.
	base := c.i64()
	s := superblock{extension: c.i64(), end: c.i64() - base, root: c.i64()}
	return s, c.err
}

func decodeOldSuperblock(c *cursor, version int) superblock {
	c.take(4) // the versions of other structures
	checkWidths(c)
	c.take(9 + 4*version) // the sizes of nodes, and consistency flags
	base, _, end := c.i64(), c.i64(), c.i64()
	if c.i64() != undefined {
		c.fail(unsupported("file driver that spreads the data over several files"))
	}
	c.i64() // the root's entry in a symbol table begins with its name
	return superblock{extension: undefined, end: end - base, root: c.i64()}
}

func checkWidths(c *cursor) {
	if addresses, lengths := c.u8(), c.u8(); addresses != addressSize || lengths != addressSize {
		c.fail(unsupported("addresses of %d bytes and lengths of %d", addresses, lengths))
	}
}
