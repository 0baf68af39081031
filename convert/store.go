package convert

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"example.org/root2h5/connector/npy"
	"example.org/root2h5/events"
	"example.org/root2h5/layout"
)

// Store is a kind of output.
type Store uint8

const (
	// HDF5 is one file.
	HDF5 Store = iota
	// NPY is a directory of .npy files.
	NPY
)

// storeWords are what flags, file names and messages call each store.
type storeWords struct{ flag, extension, format, noun string }

var stores = []storeWords{HDF5: {"hdf5", ".h5", "HDF5", "the HDF5 file"}, NPY: {"npy", ".npy", "npy", "the npy directory"}}

// MarshalText returns the store's name.
func (s Store) MarshalText() ([]byte, error) { return []byte(stores[s].flag), nil }

// UnmarshalText sets the store from its name.
func (s *Store) UnmarshalText(name []byte) error {
	i := slices.IndexFunc(stores, func(w storeWords) bool { return w.flag == string(name) })
	if i < 0 {
		return fmt.Errorf("unknown store %q: use hdf5 or npy", name)
	}
	*s = Store(i)
	return nil
}

// checkStore refuses options that the store has no use for.
func (o Options) checkStore() error {
	switch {
	case o.Store == HDF5:
	case o.Store != NPY:
		return fmt.Errorf("unknown store %d", o.Store)
	case o.Layout != layout.Columns:
		return errors.New("--store npy holds only columns, so it cannot have --layout " + o.Layout.String())
	case o.Compression.Compresses():
		return errors.New("--store npy cannot have --compress: numpy maps only files that are not compressed")
	case o.Append || o.Resume || o.Ranks > 1 || o.Comm != nil && o.Comm.Size() > 1:
		return errors.New("--store npy is written in one go by one rank, so it cannot have --append, --resume or ranks")
	case o.Chunk != 0:
		return errors.New("--store npy cannot have --chunk: an .npy file is one run of values")
	}
	return nil
}

// conversion is an output that is open for reading.
type conversion struct {
	events.StoreReader
	io.Closer
	storeWords
	layout     layout.Layout
	serializer Serializer
}

// openConversion reads the description of an HDF5 file or npy directory. Of a directory, it also learns the size.
func (s *storage) openConversion(skipChecksums bool) (*conversion, error) {
	if s.directory != "" {
		d, err := npy.Open(s.directory, npy.ReadOptions{SkipChecksums: skipChecksums})
		if err != nil {
			return nil, aboutFile(s.name, err)
		}
		s.size = d.Size()
		return &conversion{d, d, stores[NPY], layout.Columns, ""}, nil
	}
	f, err := layout.Open(s, s.size, layout.ReadOptions{SkipChecksums: skipChecksums, Serializer: ROOT.option()})
	if err != nil {
		return nil, aboutFile(s.name, err)
	}
	return &conversion{f, nothingToClose, stores[HDF5], f.Layout, Serializer(f.Serializer)}, nil
}

// checkContinuable fails if an append would lose or build on something that another program has done to an HDF5 file.
func (c *conversion) checkContinuable() error { return c.StoreReader.(*layout.File).CheckContinuable() }

// exactProducts returns the products of a tree that are not lossy.
func (c *conversion) exactProducts(tree int) []int {
	products := allProducts(c.Trees()[tree])
	if f, isHDF5 := c.StoreReader.(*layout.File); isHDF5 {
		bounds := f.Bounds(tree)
		return slices.DeleteFunc(products, func(product int) bool {
			_, isLossy := bounds[product]
			return isLossy
		})
	}
	return products
}

var nothingToClose = io.NopCloser(nil)
