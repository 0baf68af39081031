package hdf5io

import (
	"bytes"
	"cmp"
	"errors"
)

// Specification II.A, "Format Signature and Superblock", and II.C, "Superblock Extension". Version 2 is written.

const (
	fileSignature  = "\x89HDF\r\n\x1a\n"
	superblockSize = 48
	addressSize    = 8

	longestSuperblock = 100 // version 1
	smallestUserBlock = 512

	openForWriting = 0x01 | 0x04 // alone, or beside readers
)

var errSeveralFiles = unsupported("file driver that spreads the data over several files")

type superblock struct {
	extension int64 // the address of an object header with settings for the whole file
	end       int64 // the first address that is not in use
	root      int64
	k         int // of the indexes of chunks, in a version 1 superblock; otherwise 0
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
		if err == nil {
			err = f.narrow(start, s)
		}
		return s, err
	}
	return superblock{}, malformed("no %q signature", fileSignature)
}

func (f *File) narrow(start int64, s superblock) error {
	whole := f.size
	f.base = start
	f.size = min(max(s.end, 0), whole-start)
	f.k = cmp.Or(s.k, defaultK)
	// The first of several files looks cut short, and only its extension tells them apart.
	err := f.checkExtension(s.extension)
	if f.size != s.end && !errors.Is(err, errSeveralFiles) {
		return malformed("the file is cut short, at %d of %d bytes", whole, uint64(start+s.end))
	}
	return err
}

// checkExtension refuses the settings that change where things are, and notes the K of the indexes.
func (f *File) checkExtension(address int64) error {
	if address == undefined {
		return nil
	}
	h, err := f.readHeader(address)
	if err != nil {
		return err
	}
	for _, m := range h {
		switch m.kind {
		case msgBTreeK:
			f.k = decodeBTreeK(m.body)
		case msgDriverInfo:
			return errSeveralFiles
		case msgCacheImage:
			// The image has the latest metadata, and what lies at the addresses is older.
			return unsupported("metadata cache image (h5clear -m removes it)")
		}
	}
	return nil
}

func decodeSuperblock(b []byte) (superblock, error) {
	c := cursor{rest: b[len(fileSignature):]}
	version := c.version("superblock", 0, 3)
	if version < 2 {
		s := decodeOldSuperblock(&c, version)
		return s, c.err
	}
	checkWidths(&c)
	flags := c.u8()
	if _, err := stripChecksum(b[:min(len(b), superblockSize)], lookup3); err != nil {
		c.fail(at("superblock", 0, err))
	}
	if version == 3 && flags&openForWriting != 0 {
		c.fail(unsupported("file that is open for writing, or was never closed (h5clear -s clears the mark)"))
	}
	// The end alone counts from the start of the file as it was written, and not from the base.
	base := c.i64()
	s := superblock{extension: c.i64(), end: c.i64() - base, root: c.i64()}
	return s, c.err
}

func decodeOldSuperblock(c *cursor, version int) superblock {
	c.take(4) // the versions of other structures
	checkWidths(c)
	c.take(9) // the sizes of the nodes of groups, and consistency flags
	k := 0
	if version == 1 {
		k = c.u16()
		c.take(2)
	}
	base := c.i64()
	c.i64() // the address of the free-space index
	end := c.i64()
	if c.i64() != undefined {
		c.fail(errSeveralFiles)
	}
	c.i64() // the root's entry in a symbol table begins with its name
	return superblock{extension: undefined, end: end - base, root: c.i64(), k: k}
}

func checkWidths(c *cursor) {
	addresses := c.u8()
	lengths := c.u8()
	if addresses != addressSize || lengths != addressSize {
		c.fail(unsupported("addresses of %d bytes and lengths of %d", addresses, lengths))
	}
}
