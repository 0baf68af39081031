package layout

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"sync"

	"example.org/root2h5/events"
	"example.org/root2h5/internal/store/columnar"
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

// rowChecksumsName returns the name of the dataset that has the checksums of an array of serialized rows.
// One for each row is too many to keep in memory until the tree is closed, so each such array has a dataset of its own.
func rowChecksumsName(tree int, a *columnar.Array) string { return fmt.Sprintf("%d_%d", tree, a.Index) }

// byteChecksums has the checksum of each row of one byte, as bools, small integers and empty lists are.
var byteChecksums = sync.OnceValue(func() *[256]uint32 {
	var sums [256]uint32
	for b := range sums {
		sums[b] = columnar.Checksum([]byte{byte(b)})
	}
	return &sums
})

// putRowChecksums fills sums with the checksum of each row.
func putRowChecksums(sums []byte, rows *events.Column) {
	known := byteChecksums()
	start := int64(0)
	for i, end := range rows.Ends {
		if end-start == 1 {
			le.PutUint32(sums[i*checksumSize:], known[rows.Data[start]])
		} else {
			le.PutUint32(sums[i*checksumSize:], columnar.Checksum(rows.Data[start:end]))
		}
		start = end
	}
}
