// Package rntuple reads RNTuples of format 1.x as a source of events. It follows ROOT's
// tree/ntuple/doc/BinaryFormatSpecification.md, whose sections the comments name.
//
// An RNTuple is a tree of fields, whose values lie in flat columns. The entries are cut into clusters, and each
// column of a cluster into pages. [Open] reads the description of all these and compiles each top-level field into a
// product: a schema type, and a tree of nodes that copy ranges of elements from pages into an events.Column.
// Nodes work within one cluster, because that is where offsets count from.
//
// Types are those that the same C++ data has in a TTree. A field that this package cannot interpret is opaque, with
// the reason, and leaves the others as they are.
package rntuple
