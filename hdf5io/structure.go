package hdf5io

// extent is a range of bytes in the file.
type extent struct{ address, size int64 }

// structure reads the blocks of one header, tree or heap. The blocks may not add up to more than the file.
// That limit bounds time and memory when damaged blocks overlap or form a cycle.
type structure struct {
	file *File
	left int64
}

func (f *File) structure() structure { return structure{f, f.size} }

func (s *structure) count(size int64) error {
	s.left -= size
	if s.left < 0 {
		return malformed("blocks overlap")
	}
	return nil
}

func (s *structure) read(e extent) ([]byte, error) {
	if err := s.file.check(e); err != nil {
		return nil, err
	}
	if err := s.count(e.size); err != nil {
		return nil, err
	}
	return s.file.read(e)
}

// cursor reads a block. Any error is the cursor's.
func (s *structure) cursor(e extent) cursor { return newCursor(s.read(e)) }

// checked reads a block that begins with a signature and ends with a checksum, and returns what is between.
func (s *structure) checked(e extent, signature string) cursor {
	b, err := s.read(e)
	if err == nil {
		b, err = stripChecksum(b, lookup3)
	}
	c := newCursor(b, err)
	c.signature(signature)
	return c
}
