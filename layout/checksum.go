package layout

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"example.org/root2h5/hdf5io"
	"example.org/root2h5/internal/columnar"
)

// HDF5 has no checksum for the index of chunks or for the heap, so the content has its own.

const (
	checksumSize = 4
	// checksumChunk is small, since a reader decodes a chunk for each checksum or run of them that it needs.
	checksumChunk = 4 << 10
)

var le = binary.LittleEndian

// blockChecksumsName returns the name of the dataset that has the checksums of a tree's blocks.
func blockChecksumsName(tree int) string { return strconv.Itoa(tree) }

// rowChecksumsName is the same for an array of serialized rows. That has a checksum for each row,
// which is too many to hold until its length is known, so they have a dataset to themselves.
func rowChecksumsName(tree int, a *columnar.Array) string { return fmt.Sprintf("%d_%d", tree, a.Index) }

// writeBlob stores bytes as a compressed dataset that carries their checksum, in place of any before it.
func writeBlob(group *hdf5io.GroupWriter, name string, data []byte) error {
	if err := vacate(group, name); err != nil {
		return err
	}
	d, err := group.CreateDataset(name, hdf5io.DatasetSpec{
		Type: hdf5io.Uint8, ChunkRows: 1 << 20, Filters: hdf5io.Filters{Compression: hdf5io.Compression{Codec: hdf5io.Deflate, Level: 5}},
	})
	if err != nil {
		return err
	}
	if err := d.SetAttr(checksumAttr, columnar.Checksum(data)); err != nil {
		return err
	}
	return d.Append(data)
}

func readBlob(group *hdf5io.Group, path string) ([]byte, error) {
	d, err := group.Dataset(path)
	if err != nil {
		return nil, err
	}
	want, err := d.Attr(checksumAttr)
	if err != nil {
		return nil, err
	}
	value, err := d.Value()
	if err != nil {
		return nil, err
	}
	data, ok := value.([]byte)
	if !ok || want != columnar.Checksum(data) {
		return nil, fmt.Errorf("%s: %w", d.Path(), ErrChecksum)
	}
	return data, nil
}
