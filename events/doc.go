// Package events defines the columns that carry event data, and the interfaces of all that reads or stores them.
//
// A [Column] holds many values of one type, and a [Batch] has one for each of some products. To read, make a batch
// with [NewBatch], give it a range with [Batch.Reset], and pass it to a [Reader]. [Select] narrows a source.
// docs/connectors.md says how to write a source or a store of your own.
package events
