// Package write writes ROOT files: TTrees, histograms and other keys, in directories.
//
// A [File] is an [events.StoreWriter]. Give it the streamer infos of the inputs first, with [File.AddStreamers], so
// that it knows their classes. [File.AddTree] then chooses the branches of each product:
//
//   - A product that came from a TTree gets the branches that it had: leaves, or objects of its class, whole or split.
//   - Any other product is flattened: each member becomes a number, a counted array or a nested vector.
//
// The tree's sink encodes and compresses baskets on the goroutines that store the batches, and writes each basket at
// the end of the file. Every basket ends by the end of its cluster. Closing the sink finds or adds the counters of the
// counted arrays, and writes the TTree. Closing the file writes the streamer infos and the directories.
//
// Package wire encodes all objects and entries. This package has the structures around them, which ROOT describes in
// io/doc/TFile. docs/exporting.md says what users get.
package write
