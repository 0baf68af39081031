package hdf5io

// Specification II.A, "Format Signature and Superblock", version 2.

const (
	fileSignature  = "\x89HDF\r\n\x1a\n"
	superblockSize = 48
	addressSize    = 8
)

type superblock struct {
	extension int64 // the address of an object header with settings for the whole file
	end       int64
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

func decodeSuperblock(b []byte) (superblock, error) {
	c := cursor{rest: b}
	c.signature(fileSignature)
	c.version("superblock", 2, 3)
	if addresses, lengths := c.u8(), c.u8(); addresses != addressSize || lengths != addressSize {
		c.fail(unsupported("addresses of %d bytes and lengths of %d", addresses, lengths))
	}
	c.u8() // consistency flags
	if _, err := stripChecksum(b, lookup3); err != nil {
		c.fail(at("superblock", 0, err))
	}
	if c.i64() != 0 {
		c.fail(unsupported("base address other than 0"))
	}
	s := superblock{extension: c.i64(), end: c.i64(), root: c.i64()}
	return s, c.err
}
