package input

import (
	"bytes"

	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/store/wholefile"
	"example.org/root2h5/layout"
	"example.org/root2h5/serialize/tbuffer"
)

// Conversion is one of our outputs, open for reading.
type Conversion struct {
	events.StoreReader
	// Format is "HDF5", "npy" or [ArrowFormat], and Noun is what a message calls such an output.
	Format, Noun string
	Layout       layout.Layout
	// Serializer is empty unless the layout has serialized rows.
	Serializer  string
	Compression hdf5io.Compression
	// HDF5 is nil for any other format.
	HDF5 *layout.File
	// release frees what the conversion holds besides its storage. It may be nil.
	release func() error
}

// Close leaves the storage open.
func (c *Conversion) Close() error {
	if c.release == nil {
		return nil
	}
	return c.release()
}

// Bounds returns those of a tree's lossy products, by index.
func (c *Conversion) Bounds(tree int) map[int]layout.Bound {
	if c.HDF5 == nil {
		return nil
	}
	return c.HDF5.Bounds(tree)
}

// isConversion reports whether the storage can only be an HDF5 file or an npy directory.
func (s *Storage) isConversion() bool {
	if s.directory != "" {
		return true
	}
	const signature = "\x89HDF\r\n\x1a\n"
	head := make([]byte, len(signature))
	_, _ = s.ReadAt(head, 0) // whatever cannot be read is not the signature
	return bytes.Equal(head, []byte(signature))
}

// OpenConversion reads the description of an HDF5 file or npy directory. Of a directory, it also learns the size.
func (s *Storage) OpenConversion(skipChecksums bool) (*Conversion, error) {
	if s.directory != "" {
		d, err := npy.Open(s.directory, npy.ReadOptions{SkipChecksums: skipChecksums})
		if err != nil {
			return nil, wholefile.About(s.Name, err)
		}
		s.Size = d.Size()
		return &Conversion{StoreReader: d, Format: "npy", Noun: "the npy directory", release: d.Close}, nil
	}
	f, err := layout.Open(s, s.Size, layout.ReadOptions{SkipChecksums: skipChecksums, Serializer: tbuffer.Serializer{}})
	if err != nil {
		return nil, wholefile.About(s.Name, err)
	}
	return &Conversion{
		StoreReader: f, Format: "HDF5", Noun: "the HDF5 file", Layout: f.Layout, Serializer: f.Serializer,
		Compression: f.Compression(), HDF5: f,
	}, nil
}
