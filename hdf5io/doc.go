// Package hdf5io writes and reads HDF5 files in pure Go.
//
// # Writing
//
// A [Writer] holds a tree of groups and datasets with attributes. Data goes to the file as it comes,
// and all metadata at Close. A chunked dataset grows in two steps: [DatasetWriter.Extend] reserves rows,
// which is quick and fixes their order, and [DatasetWriter.WriteAt] fills them, from any goroutine and in
// any order. Whichever call completes a chunk compresses it, so concurrent calls compress in parallel.
// Until then the chunk's rows stay in memory. A full chunk is never read or rewritten.
//
// The files need HDF5 1.8 or later and no plugin, and libhdf5 can edit them and append to them.
//
// # Reading
//
// [Open] gives a [File], whose objects any number of goroutines may read at once. It reads what a Writer
// writes, also after libhdf5 has edited it: superblock 2 or 3, version 2 object headers, links and attributes
// in the header, and compact, contiguous or chunked data of the types that [Datatype] lists. Chunks hold whole
// rows, are indexed by a version 1 B-tree, and may have the filters in [Filters]. Anything else is an error
// that matches [errors.ErrUnsupported] and names the feature.
//
// Damage gives an error that matches [ErrMalformed], as far as the format lets it show. Object headers have
// checksums, and so do chunks with deflate or Fletcher32. Other data, the chunk index and the bytes of
// variable-length elements have none: a damaged index can lose a chunk, misplace it or skip a filter.
// [DatasetSpec].OnChunk lets a caller keep checksums of its own.
//
// Comments cite the HDF5 File Format Specification, version 3.0.
package hdf5io
