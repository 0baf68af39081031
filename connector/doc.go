// Package connector has the connectors that pass events through to others, and that stack in any order:
//
//   - a [Trace] adds up the time and bytes of each stage, in reading and in writing;
//   - a [Cache] keeps what was read within a budget of bytes, and [Buffer] gathers small batches before they are written;
//   - [Mirror] writes everything to two stores.
//
// Each wraps either one tree, as an events.Source or events.Sink, or a whole store, as an events.StoreReader or
// events.StoreWriter. A wrapped source is an events.Settler if the one inside it is.
//
// The connectors that end a stack are package layout, for HDF5, and package npy. Package connectortest has the tests
// that all of them pass, and that yours should.
package connector
