// Package collective lets the ranks of a parallel job write one ordinary, compressed HDF5 file.
//
// Each rank holds a [Writer], which is an events.StoreWriter. All add the same trees in the same order, and each appends
// its own entries, perhaps none. The file has those of rank 0, then those of rank 1, and so on, and its datasets are
// those that a layout.Writer would have made of them. AddTree, a sink's Close and the writer's Close are collective.
// A failure on any rank aborts the mpi.Comm, and so fails them all.
//
// # How a tree is written
//
// Chunks have a fixed number of rows and events do not, so no rank knows where its chunks begin until those before it
// have all their rows. A rank therefore spools its rows, uncompressed, to a temporary file. When the sink is closed:
//
//  1. Rank 0 gathers the ranks' counts, and tells each where its rows go.
//  2. A chunk belongs to the rank that has its first row. The others send that rank their fragments of it.
//  3. Each rank compresses its chunks, learns their place from a prefix sum of sizes, copies them there and syncs.
//  4. Rank 0 gathers the addresses and checksums of the chunks, for the metadata that it writes in the end.
//
// A rank sends less than one chunk of each dataset and receives less than one, however many entries it has.
// Its spool takes the size of its entries of one tree, plus their compressed size. To bound that, and to have a
// checkpoint, close the writer and [Reopen] the file. A job of one rank has no spool.
//
// # File systems
//
// Close-to-open consistency, as in NFS, is enough. No two ranks write to the same page of the file,
// and each syncs before rank 0 goes on. On such a file system, open the file anew before Reopen.
package collective
