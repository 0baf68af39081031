// Package events is the one in-memory form of event data: batches of flat, typed columns.
//
// A [Source] yields batches, a [Sink] takes them, and verifying is comparing two sources.
// A [StoreWriter] and a [StoreReader] hold several trees, with the objects beside them, as a file does.
//
// A [Column] holds many values of one type, and a [Batch] has one for each of some products. To read, make a batch
// with [NewBatch], give it a range with [Batch.Reset], and pass it to a [Reader]. [Select] narrows a source.
// docs/connectors.md says how to write a source or a store of your own.
package events
