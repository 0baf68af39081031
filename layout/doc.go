// Package layout stores events as HDF5 objects and reads them back. docs/format.md specifies the result.
//
// A [Writer] is an events.StoreWriter, and the [File] that [Open] returns is an events.StoreReader.
// The [Layout] decides what the objects are, and changes nothing else. [Reopen] continues a file in place.
// [OpenTree] and [Encoder] are the two halves of a sink, for a tree that several processes write.
//
// A file describes itself twice: by its objects, for any HDF5 reader, and by a catalog of schemas and checksums.
// This package reads by the catalog, and reports where the objects depart from it.
package layout

import "example.org/root2h5/internal/store/columnar"

var (
	// ErrChecksum marks values that are not those that were written, whether through damage or an edit.
	ErrChecksum = columnar.ErrChecksum
	// ErrAltered marks objects that are not those that were written, or content that no writer could have stored.
	ErrAltered = columnar.ErrAltered
)
