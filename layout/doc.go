// Package layout stores events as HDF5 objects and reads them back. docs/format.md specifies the result.
//
// # Writing
//
// A [Writer] is an events.StoreWriter. [NewWriter] starts a file, and [Reopen] continues one in place.
// [Writer.AddTree] returns the sink of one tree: append batches to the sink, close it, and then add the next tree.
// [Writer.AddObject] stores a histogram or a parameter. [Writer.Close] completes the file.
//
// [Options] choose the compression, any [Loss] of precision, and the [Layout]. The layout decides which datasets hold a
// product, and changes nothing else. The products and packed layouts turn each value into bytes with a [Serializer].
//
// # Reading
//
// [Open] returns a [File], which is an events.StoreReader. Each of [File.Trees] is an events.Source.
//
// A file describes itself twice: by its objects, for any HDF5 reader, and by a catalog of schemas and checksums.
// This package reads by the catalog. [File.Check] reports where the objects differ from the catalog.
//
// # Inside
//
// AddTree asks the layout for a plan: the groups, datasets and attributes of the tree. The writer creates the objects of the
// plan, and an encoder turns each batch into their rows. A reader makes the same plan from the catalog, and opens or checks
// those objects. All that differs between layouts is behind one interface, in layout.go.
package layout

import "example.org/root2h5/internal/store/columnar"

var (
	// ErrChecksum marks values that are not those that were written, whether through damage or an edit.
	ErrChecksum = columnar.ErrChecksum
	// ErrAltered marks objects that are not those that were written, or content that no writer could have stored.
	ErrAltered = columnar.ErrAltered
)
