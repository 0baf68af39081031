// Package batch moves events from sources to sinks on all cores, in order, within a memory budget.
//
// The unit of work is a piece: one group of products, over a run of entries that starts and ends where its baskets do.
// One goroutine takes a piece all the way from the source to the sink, a batch at a time, so its bytes stay in one
// core's cache and no whole event is ever in memory. Pieces of one group wait for each other only to be given their
// place in the output, which takes no time.
//
// [Copy] takes every piece of a source to a sink, and [Scan] shows every piece to a function. [Options] bound both.
//
// A caller that works event by event needs all products at once, in a [Window]. [Ordered] reads windows ahead of the
// caller, a [Seeker] reads a window anywhere, and an [Accumulator] stores windows behind the caller.
//
// The types of some sources are known only once their data has been read. [Settle] makes those types final before a
// job, and [Retry] starts a job over when its schema turns out to be stale.
package batch
