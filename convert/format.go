package convert

import (
	"cmp"
	"fmt"
	"slices"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/layout"
)

// fileFormat has the [Options] that hold for a whole output, and that only its record can give back.
type fileFormat struct {
	Compression hdf5io.Compression `json:"compression,omitzero"`
	Chunk       int64              `json:"chunk,omitempty"`
	Compounds   []string           `json:"compounds,omitempty"`
	Lossy       []string           `json:"lossy,omitempty"`
}

func (o Options) format() fileFormat { return fileFormat{o.Compression, o.Chunk, o.Compounds, o.Lossy} }

func (f fileFormat) equal(other fileFormat) bool {
	return f.Compression == other.Compression && f.Chunk == other.Chunk &&
		slices.Equal(f.Compounds, other.Compounds) && slices.Equal(f.Lossy, other.Lossy)
}

// inheritFormat gives an append the format of its output, and refuses options that ask for another.
func (c *converter) inheritFormat() error {
	has := c.history.fileFormat
	hasLayout := c.existing.stored.layout
	switch codec := cmp.Or(has.Compression, layout.DefaultCompression); {
	case c.Layout != layout.Columns && c.Layout != hasLayout:
		return fmt.Errorf("%s has the %v layout, so what is appended cannot have --layout %v", c.output, hasLayout, c.Layout)
	case cmp.Or(c.Compression, codec) != codec:
		return fmt.Errorf("%s is compressed with %v, so what is appended cannot have --compress %v", c.output, codec, c.Compression)
	case len(c.Compounds) > 0 && !slices.Equal(c.Compounds, has.Compounds):
		return fmt.Errorf("%s has the compounds %q, so what is appended cannot have others", c.output, has.Compounds)
	case len(c.Lossy) > 0 && !slices.Equal(c.Lossy, has.Lossy):
		return fmt.Errorf("what is appended to %s gets the %s that it was made with, which is %q; leave the flag out", c.output, lossyFlag, has.Lossy)
	}
	c.Layout = hasLayout
	c.Compression = has.Compression
	c.Chunk = has.Chunk
	c.Compounds = has.Compounds
	c.Lossy = has.Lossy
	return nil
}

// fileOptions returns how the HDF5 file is written, once the inputs have been surveyed.
func (c *converter) fileOptions() layout.Options {
	options := c.layout()
	options.EventTree = c.eventTree
	options.Lossy = c.lossy
	options.EventIDs = c.eventIDs()
	// A tree that is being closed may get more rows. Who appends once is likely to again.
	options.WillContinue = func() bool { return c.Append || c.midTree }
	return options
}
