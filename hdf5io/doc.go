// Package hdf5io writes and reads HDF5 files in pure Go.
//
// # Writing
//
// A [Writer] holds a tree of groups ([GroupWriter]) and datasets ([DatasetWriter]) with attributes. Start at [Writer.Root].
// Data goes to the file as it comes, and all metadata at Close. A chunked dataset grows in two steps:
// [DatasetWriter.Extend] reserves rows, which is quick and fixes their order, and [DatasetWriter.WriteAt] fills them,
// from any goroutine and in any order. Whichever call completes a chunk compresses it, so calls compress in parallel.
// Until then the chunk's rows stay in memory. A full chunk is never read or rewritten.
//
// [GroupWriter.Seal] writes an object's metadata early and frees it, for a file of very many small objects.
//
// [Reopen] continues a file in place, so that a crash leaves its old content or its new.
//
// Compressed chunks can move between files without being decoded. Copy their bytes to room from [Writer.Claim], and give
// their places, from [DatasetWriter.Chunks], to [DatasetWriter.Adopt]. Several processes write one file in that way.
//
// The files need HDF5 1.8 or later, and a plugin only for zstd, LZ4 or ZFP.
// libhdf5 can edit them and append to them.
//
// # Reading
//
// [OpenFile] and [Open] give a [File]. A [Dataset] is read by rows ([Dataset.ReadAt]), by hyperslab
// ([Dataset.ReadSlab]) or whole ([Dataset.Value]). A read decodes only the chunks that it touches, on the
// caller's goroutine, and caches none. Any number of goroutines may read the same or different objects at once,
// and none waits for another. [File.Close] lets the reads under way finish, and later ones fail.
//
// It reads what a Writer writes, and these parts of what libhdf5 writes, which cover the default settings
// of h5py, h5repack and HighFive:
//
//   - superblocks 0 to 3, with or without a user block, and object headers 1 and 2
//   - links and attributes in symbol tables, object headers or dense storage; hard and soft links
//   - compact, contiguous and chunked data, with chunks of any shape, fill values and the filters in [Filters]
//   - integers of 1, 2, 4 or 8 bytes and floats of 4 or 8 in either byte order, h5py's bool,
//     strings of fixed or variable length, and variable-length sequences of bytes
//   - compounds of little-endian numbers, bools, compounds, and arrays or variable-length sequences of those ([Member])
//
// Anything else is an error that matches [errors.ErrUnsupported] and names the feature, and that concerns only
// the object or attribute that has it. Examples are sequences of sequences, committed datatypes, references, null
// dataspaces, external links, virtual datasets, and the chunk indexes of h5py's libver="latest".
// A whole file is refused if it is one of several parts, has a metadata cache image, or is marked as open for writing.
//
// Damage gives an error that matches [ErrMalformed], as far as the format lets it show. Version 2 object headers
// and dense storage have checksums, and so do chunks with deflate or Fletcher32. Older metadata, other data, the
// chunk index and the bytes of variable-length elements have none: a damaged index can lose a chunk,
// misplace it or skip a filter. Their structure is checked as far as libhdf5 relies on it.
// [DatasetSpec].OnChunk lets a caller keep checksums of its own.
//
// Comments cite the HDF5 File Format Specification, version 3.0.
package hdf5io
