// Package arrowio exchanges events with Apache Arrow. It is a package apart, so that only its users link Arrow.
//
// [Write] turns any events.Source into an Arrow IPC stream, and [WriteParquet] into a Parquet file. Each product is a
// column, and each entry a row. A [Reader] goes the other way: [NewReader] reads the schema of an IPC stream or file,
// and [Reader.Copy] appends its rows to any events.Sink.
//
// What Arrow's types cannot say, such as titles, C++ classes and counters, travels as metadata, so a tree that is
// written and read back is unchanged. docs/connectors.md lists the types and the metadata.
package arrowio
